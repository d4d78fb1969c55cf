/* For studies without candidates: the best genes of each miRNA, without holding a value for every pair. */
#pragma once

#include "base/matrix.h"
#include "base/sparse.h"

/* Turns one miRNA's dot products with all genes into scores, on any thread. Higher is better. */
typedef void ml_row_scorer(void *user, size_t mirna, const float *products, float *scores, size_t genes);

/* Builds `best`, genes x miRNAs, from the `top` best scores of each row of x against the rows of y.
 * Its values are the dot products. */
bool ml_best_pairs(ml_job *job, const ml_matrix *x, const ml_matrix *y, size_t top, ml_row_scorer *score, void *user,
                   ml_sparse *best);
