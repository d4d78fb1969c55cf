/* Whether a module's pairs fit the expression better than they do with the samples permuted. */
#pragma once

#include "methods/factors/modules.h"

typedef struct {
    double fit, chance_fit;  /* the mean squared correlation of the module's pairs: as it is, and under permutation */
    double p_value, q_value; /* NaN for a module without pairs */
} ml_support;

/* One for each module, or NULL if the job fails. x and y are standardised. Permutation stops for a module once its
 * q-value is at most `fdr`, so the values of a supported module are upper bounds. */
ml_support *ml_modules_support(ml_job *job, const mirloom_study *study, const ml_matrix *x, const ml_matrix *y,
                               const GArray *modules, double fdr);
