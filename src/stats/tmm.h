/* The trimmed mean of M values (Robinson and Oshlack 2010, Genome Biology 11:R25), with edgeR's defaults. */
#pragma once

#include "base/matrix.h"

/* Each column's factor on its library size; their geometric mean is 1. Values that are not above 0 are passed over. */
bool ml_tmm_factors(ml_job *job, const ml_matrix *counts, const double *sizes, double *factors);

/* One column's factor against a reference sample of your own. */
double ml_tmm_factor(const ml_matrix *counts, size_t column, double size, const float *reference,
                     double reference_size);
