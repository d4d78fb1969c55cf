/* Expression as methods want it: with the design regressed out and each row of length 1, so that the dot product of
 * two rows is their partial correlation. */
#pragma once

#include "study/study.h"

typedef struct {
    ml_matrix rows;
    double *lengths; /* of each row before scaling; 0, with a row of zeros, where the design explains it wholly */
} ml_standardised;

bool ml_standardise(ml_job *job, const ml_design *design, const ml_matrix *values, ml_standardised *standardised);
void ml_standardised_clear(ml_standardised *standardised);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_standardised, ml_standardised_clear)

/* Both tables, by the study's design. */
bool ml_standardise_study(ml_job *job, const mirloom_study *study, ml_standardised *x, ml_standardised *y);

/* The same for a few rows, in place and on this thread. `lengths` may be NULL. */
void ml_standardise_rows(const ml_design *design, const ml_matrix *rows, double *lengths);

/* A new array of each entry's dot product: its row of `y` with its column's row of `x`. NULL if the job fails. */
float *ml_correlate_pairs(ml_job *job, const ml_matrix *x, const ml_matrix *y, const ml_sparse *pairs);

/* A new array of standardised coefficients as slopes on the tables' scale. NULL if the job fails. */
float *ml_slopes_of(ml_job *job, const ml_standardised *x, const ml_standardised *y, const ml_sparse *pairs,
                    const float *coefficients);
