/* The PC skeleton, with neighbourhoods frozen for each size of conditioning set.
 *
 * After size 0 a real cohort's graph is too dense to list, so sizes 0 and 1 read the correlations' rows directly. */
#include <math.h>

#include "base/simd.h"
#include "methods/cider/graph.h"

enum { TILE = 128, RUN = 64, FEW = 16 };
static const double MOST_SUBSETS = 1e5; /* for one end of one edge at one size */

static void correlate(const ml_graph *graph)
{
    const size_t nodes = graph->correlations.rows;
    g_auto(ml_matrix) all = {0};
    if (!ml_matrix_init(graph->job, &all, nodes, graph->x.rows.columns)) {
        return;
    }
    memcpy(all.values, graph->x.rows.values, graph->mirnas * all.columns * sizeof(float));
    memcpy(ml_row(&all, graph->mirnas), graph->y.rows.values, graph->y.rows.rows * all.columns * sizeof(float));
    ml_job_stage(graph->job, "Correlating", nodes);
    ml_matrix_cross_in_tiles(graph->job, &all, &all, &graph->correlations, TILE);
    for (size_t node = 0; node < nodes; node++) {
        ml_row(&graph->correlations, node)[node] = 1;
    }
}

/* `a` and `b` are a third node's correlations with the two. It is their neighbour if either square is above `near`. */
ML_INLINE int separates(float ab, float a, float b, float near, float limit)
{
    const float aa = 1 - a * a;
    const float bb = 1 - b * b;
    const float left = ab - a * b;
    return (left * left <= limit * aa * bb) & (aa > ML_DETERMINED) & (bb > ML_DETERMINED) &
           ((a * a > near) | (b * b > near));
}

ML_INLINE bool one_node_separates(const ml_graph *graph, size_t a, size_t b, const float *limits)
{
    const float *with_a = ml_row(&graph->correlations, a);
    const float *with_b = ml_row(&graph->correlations, b);
    const size_t nodes = graph->correlations.rows;
    int found = 0;
    for (size_t first = 0; !found && first < nodes; first += RUN) {
        const size_t end = MIN(first + RUN, nodes);
#pragma omp simd reduction(| : found)
        for (size_t node = first; node < end; node++) {
            found |= separates(with_a[b], with_a[node], with_b[node], limits[0], limits[1]);
        }
    }
    const size_t ends[] = {a, b};
    for (size_t n = 0; n < 2; n++) {
        for (size_t at = graph->known.starts[ends[n]]; !found && at < graph->known.starts[ends[n] + 1]; at++) {
            const size_t node = graph->known.indices[at];
            found = separates(with_a[b], with_a[node], with_b[node], -1, limits[1]);
        }
    }
    return found;
}

ML_VECTORISED static void screen_node(const ml_graph *graph, size_t a, const float *limits, ml_entries *kept)
{
    const float *with_a = ml_row(&graph->correlations, a);
    for (size_t b = a + 1; b < graph->correlations.rows; b++) {
        if (with_a[b] * with_a[b] > limits[0] && !one_node_separates(graph, a, b, limits)) {
            ml_entries_add(graph->job, kept, a, b, 1);
        }
    }
}

static bool end_separates(const ml_graph *graph, ml_subsets *subsets, size_t end, size_t other, size_t size,
                          size_t most)
{
    ml_subsets_choose(subsets, end, other, &graph->edges, end, most, SIZE_MAX);
    return ml_subsets_least(subsets, size, 0, SIZE_MAX, graph->limits[size]) <= graph->limits[size];
}

/* Most edges fall to the likeliest few neighbours, so those of both ends are tried before all. */
static bool separated(const ml_graph *graph, ml_subsets *subsets, size_t a, size_t b, size_t size)
{
    const size_t few = MIN(FEW, subsets->capacity);
    return end_separates(graph, subsets, a, b, size, few) || end_separates(graph, subsets, b, a, size, few) ||
           (ml_sparse_row_size(&graph->edges, a) > few + 1 &&
            end_separates(graph, subsets, a, b, size, subsets->capacity)) ||
           (ml_sparse_row_size(&graph->edges, b) > few + 1 &&
            end_separates(graph, subsets, b, a, size, subsets->capacity));
}

static void test_node(const ml_graph *graph, ml_subsets *subsets, size_t a, size_t size, ml_entries *kept)
{
    for (size_t at = graph->edges.starts[a]; at < graph->edges.starts[a + 1] && ml_job_advance(graph->job, 0); at++) {
        const size_t b = graph->edges.indices[at];
        if (a < b && ml_sparse_find(&graph->known, a, b) == SIZE_MAX && !separated(graph, subsets, a, b, size)) {
            ml_entries_add(graph->job, kept, a, b, 1);
        }
    }
}

/* The most neighbours whose subsets of this size are within the budget. */
static size_t most_members(size_t size)
{
    size_t members = size;
    for (double subsets = 1; (subsets *= (double)(members + 1) / (double)(members + 1 - size)) <= MOST_SUBSETS;) {
        members++;
    }
    return members;
}

static bool run_round(ml_graph *graph, size_t size)
{
    ml_job *job = graph->job;
    const size_t nodes = graph->correlations.rows;
    const float limits[] = {(float)graph->limits[0], (float)graph->limits[1]};
    g_autofree ml_entries *kept = g_new0(ml_entries, (size_t)job->threads);
    ml_job_stage(job, size > 1 ? "Testing edges on larger sets" : "Testing edges", nodes);
#pragma omp parallel num_threads(job->threads)
    {
        g_auto(ml_subsets) subsets = {0};
        ml_entries own = {0};
        const bool ready = size == 1 || ml_subsets_init(job, &subsets, &graph->correlations, most_members(size));
#pragma omp for schedule(dynamic, 4)
        for (size_t a = 0; a < nodes; a++) {
            for (size_t at = graph->known.starts[a]; at < graph->known.starts[a + 1]; at++) {
                ml_entries_add(job, &own, a, graph->known.indices[at], 1);
            }
            if (ready && ml_job_advance(job, 1)) {
                size == 1 ? screen_node(graph, a, limits, &own) : test_node(graph, &subsets, a, size, &own);
            }
        }
        kept[ml_thread()] = own;
    }
    ml_sparse_clear(&graph->edges);
    const bool built =
        ml_job_ok(job) && ml_sparse_build(job, &graph->edges, nodes, nodes, kept, (size_t)job->threads, ML_SYMMETRIC);
    for (int thread = 0; thread < job->threads; thread++) {
        ml_entries_clear(&kept[thread]);
    }
    return built;
}

bool ml_find_skeleton(ml_graph *graph)
{
    const size_t nodes = graph->mirnas + graph->y.rows.rows;
    if (!ml_matrix_init(graph->job, &graph->correlations, nodes, nodes)) {
        return false;
    }
    correlate(graph);
    bool going = ml_job_ok(graph->job) && run_round(graph, 1);
    bool told = false;
    for (size_t size = 2; going && size <= graph->depth && ml_sparse_widest(&graph->edges) > size; size++) {
        if (!told && ml_sparse_widest(&graph->edges) > most_members(size) + 1) {
            ml_job_note(graph->job,
                        "graph: from sets of %zu on, a hub offers only its most correlated neighbours: %zu at first.",
                        size, most_members(size));
            told = true;
        }
        going = run_round(graph, size);
    }
    return going;
}
