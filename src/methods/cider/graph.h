/* The causal graph, on the miRNAs and then the genes, and the three steps that learn and use it. */
#pragma once

#include "base/sparse.h"
#include "methods/cider/independence.h"
#include "study/standardise.h"

typedef struct {
    ml_job *job;
    size_t mirnas, freedom, depth;
    double limits[ML_MOST_DEPTH + 1]; /* of independence, for each size of conditioning set */
    ml_standardised x, y;
    ml_matrix correlations; /* of every two nodes */
    ml_sparse known;        /* symmetric: the edges that are never tested */
    ml_sparse edges;        /* symmetric */
    bool *outward, *inward; /* for each entry of `edges`: it is an arrow from its row, or to it */
} ml_graph;

/* Sets `edges`, by the order-independent PC search. */
bool ml_find_skeleton(ml_graph *graph);

/* Sets `outward` and `inward`: `arrows` first, each from its row to its column, then colliders, then Meek's rules. */
bool ml_orient(ml_graph *graph, const ml_entries *arrows);

/* Writes each miRNA's standardised effect on each gene, and its p-value, as genes x miRNAs. */
bool ml_estimate_effects(const ml_graph *graph, float *effects, double *p_values);

static inline bool ml_adjacent(const ml_graph *graph, size_t a, size_t b)
{
    return ml_sparse_find(&graph->edges, a, b) != SIZE_MAX;
}

static inline bool ml_has_arrow(const ml_graph *graph, size_t from, size_t to)
{
    const size_t at = ml_sparse_find(&graph->edges, from, to);
    return at != SIZE_MAX && graph->outward[at];
}

static inline bool ml_undirected(const ml_graph *graph, size_t at)
{
    return !graph->outward[at] && !graph->inward[at];
}
