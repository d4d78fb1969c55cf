/* IDA: a miRNA's effect on a gene is its coefficient beside its parents. Where some of its edges have no direction,
 * each valid set of parents gives one, and the least in magnitude counts.
 *
 * A set becomes orthonormal rows, with the miRNA's own residual last, so that many sets share one matrix product. */
#include <cblas.h>
#include <math.h>

#include "methods/cider/graph.h"
#include "stats/testing.h"

enum { CHUNK = 16, ENOUGH_ROWS = 128, MOST_SETS = 1024 };

typedef struct {
    size_t mirna, first_row, rank;
    double length; /* of the residual; 0 where the parents determine the miRNA */
    GArray *given;
} adjustment;

typedef struct {
    const ml_graph *graph;
    GArray *rows, *waiting; /* of floats, and of adjustments */
    float *effects;
    double *p_values; /* each holds its partial correlation until the end */
    uint32_t *ranks;  /* genes x CHUNK */
} estimator;

static void clear_adjustment(gpointer item)
{
    g_array_unref(((adjustment *)item)->given);
}

/* Appends what the rows from `first` leave of a node, scaled to length 1. Returns its length, or 0 and adds nothing. */
static double add_residual(const estimator *state, size_t first, size_t node)
{
    const ml_graph *graph = state->graph;
    const size_t samples = graph->x.rows.columns;
    const size_t last = state->rows->len / samples;
    g_array_append_vals(
        state->rows, node < graph->mirnas ? ml_row(&graph->x.rows, node) : ml_row(&graph->y.rows, node - graph->mirnas),
        (guint)samples);
    const ml_matrix rows = {last + 1, samples, (float *)(void *)state->rows->data};
    float *rest = ml_row(&rows, last);
    for (size_t n = 0; n < 2 * (last - first); n++) { /* twice over, for accuracy */
        const float *axis = ml_row(&rows, first + n % (last - first));
        cblas_saxpy((int)samples, -ml_dot(axis, rest, samples), axis, 1, rest, 1);
    }
    const float squared = ml_dot(rest, rest, samples);
    if (squared <= ML_DETERMINED) {
        g_array_set_size(state->rows, (guint)(last * samples));
        return 0;
    }
    cblas_sscal((int)samples, 1 / sqrtf(squared), rest, 1);
    return sqrtf(squared);
}

static void keep_least(const estimator *state, const adjustment *set, const ml_matrix *products)
{
    const size_t mirnas = state->graph->mirnas;
    for (size_t gene = 0; gene < products->rows; gene++) {
        const float *own = ml_row(products, gene) + set->first_row;
        const double left = 1 - ml_dot(own, own, set->rank);
        const double product = set->length > 0 && left > ML_DETERMINED ? own[set->rank] : 0;
        const float effect = product != 0 ? (float)(product / set->length) : 0;
        if (fabsf(effect) < fabsf(state->effects[gene * mirnas + set->mirna])) {
            state->effects[gene * mirnas + set->mirna] = effect;
            state->p_values[gene * mirnas + set->mirna] = product != 0 ? product / sqrt(left) : 0;
            state->ranks[gene * CHUNK + set->mirna % CHUNK] = (uint32_t)set->rank;
        }
    }
    for (size_t n = 0; n < set->given->len; n++) {
        const size_t node = g_array_index(set->given, uint32_t, n);
        if (node >= mirnas) {
            state->effects[(node - mirnas) * mirnas + set->mirna] = 0;
            state->p_values[(node - mirnas) * mirnas + set->mirna] = 0;
        }
    }
}

static void flush(const estimator *state)
{
    const ml_matrix *genes = &state->graph->y.rows;
    g_array_set_size(state->rows, MAX(state->rows->len, (guint)genes->columns));
    const ml_matrix rows = {state->rows->len / genes->columns, genes->columns, (float *)(void *)state->rows->data};
    g_auto(ml_matrix) products = {0};
    if (ml_matrix_init(state->graph->job, &products, genes->rows, rows.rows)) {
        ml_matrix_cross(genes, &rows, products.values);
        for (size_t n = 0; n < state->waiting->len; n++) {
            keep_least(state, &g_array_index(state->waiting, adjustment, n), &products);
        }
    }
    g_array_set_size(state->rows, 0);
    g_array_set_size(state->waiting, 0);
}

static void adjust_for(const estimator *state, size_t mirna, GArray *given)
{
    const size_t samples = state->graph->x.rows.columns;
    adjustment set = {mirna, state->rows->len / samples, .given = g_array_copy(given)};
    for (size_t n = 0; n < given->len; n++) {
        set.rank += add_residual(state, set.first_row, g_array_index(given, uint32_t, n)) > 0;
    }
    set.length = add_residual(state, set.first_row, mirna);
    g_array_append_val(state->waiting, set);
    if (state->rows->len >= ENOUGH_ROWS * samples) {
        flush(state);
    }
}

/* A new parent that is not adjacent to the others would make a collider that the search did not find. */
static bool joins_all(const ml_graph *graph, size_t node, const GArray *given)
{
    bool joins = true;
    for (size_t n = 0; joins && n < given->len; n++) {
        joins = ml_adjacent(graph, node, g_array_index(given, uint32_t, n));
    }
    return joins;
}

/* Whether an undirected neighbour that stays a child points to one of the new parents, which start at `first`. */
static bool closes_cycle(const ml_graph *graph, size_t mirna, const GArray *given, size_t first)
{
    for (size_t at = graph->edges.starts[mirna]; first < given->len && at < graph->edges.starts[mirna + 1]; at++) {
        bool child = ml_undirected(graph, at);
        bool points = false;
        for (size_t n = first; child && n < given->len; n++) {
            child = g_array_index(given, uint32_t, n) != graph->edges.indices[at];
            points |= ml_has_arrow(graph, graph->edges.indices[at], g_array_index(given, uint32_t, n));
        }
        if (child && points) {
            return true;
        }
    }
    return false;
}

static void try_parent_sets(const estimator *state, size_t mirna)
{
    const ml_graph *graph = state->graph;
    const ml_sparse *edges = &graph->edges;
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t at = edges->starts[mirna]; at < edges->starts[mirna + 1]; at++) {
        g_array_append_vals(given, &edges->indices[at], graph->inward[at]);
    }
    const size_t parents = given->len;
    adjust_for(state, mirna, given);
    for (size_t at = edges->starts[mirna], sets = 1; sets < MOST_SETS; at++) {
        if (at == edges->starts[mirna + 1]) {
            if (given->len == parents) {
                break;
            }
            at = ml_sparse_find(edges, mirna, g_array_index(given, uint32_t, given->len - 1));
            g_array_set_size(given, given->len - 1);
        } else if (ml_undirected(graph, at) && joins_all(graph, edges->indices[at], given)) {
            g_array_append_val(given, edges->indices[at]);
            sets++;
            if (!closes_cycle(graph, mirna, given, parents)) {
                adjust_for(state, mirna, given);
            }
        }
    }
}

static void estimate_chunk(const estimator *state, size_t first, size_t end)
{
    const ml_graph *graph = state->graph;
    for (size_t mirna = first; mirna < end; mirna++) {
        try_parent_sets(state, mirna);
    }
    flush(state);
    for (size_t gene = 0; gene < graph->y.rows.rows && ml_job_ok(graph->job); gene++) {
        for (size_t mirna = first; mirna < end; mirna++) {
            double *value = &state->p_values[gene * graph->mirnas + mirna];
            const double freedom = (double)graph->freedom - state->ranks[gene * CHUNK + mirna % CHUNK] - 1;
            const bool tested = graph->x.lengths[mirna] > 0 && graph->y.lengths[gene] > 0;
            *value = !tested ? NAN : freedom > 0 ? ml_correlation_p_value(*value, freedom) : 1;
        }
    }
}

bool ml_estimate_effects(const ml_graph *graph, float *effects, double *p_values)
{
    for (size_t cell = 0; cell < graph->mirnas * graph->y.rows.rows; cell++) {
        effects[cell] = INFINITY;
        p_values[cell] = 0;
    }
    ml_job_stage(graph->job, "Estimating effects", graph->mirnas);
#pragma omp parallel for num_threads(graph->job->threads) schedule(dynamic)
    for (size_t first = 0; first < graph->mirnas; first += CHUNK) {
        g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(float));
        g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(adjustment));
        g_autofree uint32_t *ranks = ml_new0(graph->job, uint32_t, graph->y.rows.rows * CHUNK);
        g_array_set_clear_func(waiting, clear_adjustment);
        if (ranks && ml_job_advance(graph->job, CHUNK)) {
            estimate_chunk(&(estimator){graph, rows, waiting, effects, p_values, ranks}, first,
                           MIN(first + CHUNK, graph->mirnas));
        }
    }
    return ml_job_ok(graph->job);
}
