/* Theia's W-net: each gene regressed on its candidates, through gates that the modules open.
 *
 * Its part of the cost is |Y - X E| + lambda3 / (I J) sum |w|, on standardised tables, where an edge is e = w s and its
 * gate s = sigmoid(beta (2 t - 1)) depends on the pair's overlap t in U V'. The solver holds E, so w = e / s. */
#pragma once

#include "base/matrix.h"
#include "base/sparse.h"

typedef struct {
    const ml_sparse *pairs; /* genes x miRNAs */
    double beta, penalty;   /* penalty = lambda3 / (I J) */
    double *gram;           /* of the miRNAs */
    float *correlations;    /* at the pairs */
    double *edges;
    double *explained;    /* each gene's share of variance */
    double total_squares; /* how many genes have any variance */
    double norm;          /* |Y - X E| */
    bool solved;          /* whether every gene reached its optimum */
} ml_weights;

/* Starts from E = 0. The rows of x and y have length 1 or 0. */
bool ml_weights_init(ml_job *job, ml_weights *weights, const ml_matrix *x, const ml_matrix *y, const ml_sparse *pairs,
                     double beta, double penalty);
void ml_weights_clear(ml_weights *weights);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_weights, ml_weights_clear)

/* Solves each gene's regression for these overlaps. */
bool ml_weights_improve(ml_job *job, ml_weights *weights, const float *overlaps);

/* The cost. `slopes`, where not NULL, moves by the share `trust` towards the cost's derivative by each overlap. */
double ml_weights_cost(ml_job *job, const ml_weights *weights, const float *overlaps, float *slopes, float trust);

/* Each pair's p-value in the least-squares regression of its gene on all of the gene's candidates. */
bool ml_weights_p_values(ml_job *job, const ml_weights *weights, size_t freedom, double *p_values);

double ml_gate(double beta, double overlap);
