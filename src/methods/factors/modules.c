#include "methods/factors/modules.h"

#include "base/multimap.h"
#include "base/sort.h"

static void clear_module(gpointer item)
{
    ml_module *module = item;
    g_array_unref(module->mirnas);
    g_array_unref(module->genes);
}

GArray *ml_modules_of(const ml_factors *factors, double mirna_threshold, double gene_threshold)
{
    const size_t count = factors->problem.modules;
    GArray *list = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ml_module)), (guint)count);
    g_array_set_clear_func(list, clear_module);
    ml_module *modules = &g_array_index(list, ml_module, 0);
    for (size_t k = 0; k < count; k++) {
        modules[k] =
            (ml_module){g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(FALSE, FALSE, sizeof(uint32_t)), 0};
        for (size_t mirna = 0; mirna < factors->u.rows; mirna++) {
            modules[k].scale = MAX(modules[k].scale, ml_row(&factors->u, mirna)[k]);
        }
        for (uint32_t mirna = 0; mirna < factors->u.rows; mirna++) {
            if (ml_row(&factors->u, mirna)[k] > mirna_threshold * modules[k].scale) {
                g_array_append_val(modules[k].mirnas, mirna);
            }
        }
    }
    for (uint32_t gene = 0; gene < factors->v.rows; gene++) {
        for (size_t k = 0; k < count; k++) {
            if (ml_row(&factors->v, gene)[k] * modules[k].scale > gene_threshold) {
                g_array_append_val(modules[k].genes, gene);
            }
        }
    }
    for (size_t k = 0; k < count; k++) {
        if (modules[k].mirnas->len < factors->problem.least_mirnas ||
            modules[k].genes->len < factors->problem.least_genes) {
            g_array_set_size(modules[k].mirnas, 0);
            g_array_set_size(modules[k].genes, 0);
        }
    }
    return list;
}

void ml_module_pairs(const ml_module *module, const ml_sparse *pairs, GArray *positions)
{
    g_autofree bool *member = g_new0(bool, pairs->columns);
    for (size_t n = 0; n < module->mirnas->len; n++) {
        member[ml_number_at(module->mirnas, n)] = true;
    }
    for (size_t n = 0; n < module->genes->len; n++) {
        const size_t gene = ml_number_at(module->genes, n);
        for (uint32_t at = (uint32_t)pairs->starts[gene]; at < pairs->starts[gene + 1]; at++) {
            if (member[pairs->indices[at]]) {
                g_array_append_val(positions, at);
            }
        }
    }
}

static bool list_members(ml_job *job, const ml_matrix *factor, size_t column, double scale, const GArray *members,
                         const char *const *names, const char *kind, size_t number, mirloom_table *table)
{
    g_autofree double *weights = g_new(double, members->len);
    for (size_t n = 0; n < members->len; n++) {
        weights[n] = (float)(ml_row(factor, ml_number_at(members, n))[column] * scale);
    }
    g_autofree uint32_t *order = ml_order(job, weights, members->len, ML_DESCENDING);
    for (size_t n = 0; order && n < members->len; n++) {
        ml_table_add_row(table, (double)number, kind, names[ml_number_at(members, order[n])], weights[order[n]]);
    }
    return order != NULL;
}

bool ml_module_list(ml_job *job, const ml_factors *factors, const GArray *modules, size_t column, size_t number,
                    const mirloom_study *study, mirloom_table *table)
{
    const ml_module *module = ml_module_at(modules, column);
    return list_members(job, &factors->u, column, 1 / module->scale, module->mirnas, study->mirna.names, "mirna",
                        number, table) &&
           list_members(job, &factors->v, column, module->scale, module->genes, study->mrna.names, "gene", number,
                        table);
}
