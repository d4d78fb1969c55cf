#include "methods/all_pairs.h"

#include "base/sort.h"

enum { TILE = 128 };

/* Ties at the cut go to the earlier genes. */
static void keep_best(const float *products, const float *scores, size_t genes, size_t top, float *scratch,
                      uint32_t *kept_genes, float *kept_products)
{
    const float cut = ml_select(memcpy(scratch, scores, genes * sizeof *scores), genes, genes - top);
    size_t ties = top;
    for (size_t gene = 0; gene < genes; gene++) {
        ties -= scores[gene] > cut;
    }
    for (size_t gene = 0, kept = 0; kept < top; gene++) {
        if (scores[gene] > cut || (scores[gene] == cut && ties > 0)) {
            ties -= scores[gene] == cut;
            kept_genes[kept] = (uint32_t)gene;
            kept_products[kept++] = products[gene];
        }
    }
}

bool ml_best_pairs(ml_job *job, const ml_matrix *x, const ml_matrix *y, size_t top, ml_row_scorer *score, void *user,
                   ml_sparse *best)
{
    const size_t genes = y->rows;
    top = MIN(top, genes);
    g_auto(ml_sparse) by_mirna = {x->rows, genes, g_new(size_t, x->rows + 1), ml_new(job, uint32_t, x->rows * top),
                                  ml_new(job, float, x->rows *top)};
    for (size_t mirna = 0; mirna <= x->rows; mirna++) {
        by_mirna.starts[mirna] = mirna * top;
    }
    ml_job_stage(job, "Correlating", x->rows);
    if (!ml_job_ok(job)) {
        return false;
    }
#pragma omp parallel num_threads((int)MIN((size_t)job->threads, x->rows / TILE + 1))
    {
        g_autofree float *products = ml_new(job, float, (TILE + 2) * genes);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < x->rows; first += TILE) {
            const ml_matrix tile = ml_matrix_rows(x, first, TILE);
            if (!products || !ml_job_advance(job, tile.rows)) {
                continue;
            }
            float *scores = products + TILE * genes;
            ml_matrix_cross(&tile, y, products);
            for (size_t row = 0; row < tile.rows; row++) {
                const size_t at = by_mirna.starts[first + row];
                score(user, first + row, products + row * genes, scores, genes);
                keep_best(products + row * genes, scores, genes, top, scores + genes, by_mirna.indices + at,
                          by_mirna.values + at);
            }
        }
    }
    return ml_job_ok(job) && ml_sparse_transpose(job, &by_mirna, best, NULL);
}
