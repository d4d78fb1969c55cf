/* p-values and their correction for many tests. */
#pragma once

#include "base/job.h"

/* Two-sided, for Student's t. Never below the smallest normal double, so that its logarithm is finite. */
double ml_t_p_value(double t, double freedom);

/* Two-sided, for a correlation whose t has this many degrees of freedom. */
double ml_correlation_p_value(double r, double freedom);

/* Benjamini and Hochberg's q-values. A NaN is no test, and gives NaN. */
bool ml_q_values(ml_job *job, const double *p_values, size_t count, double *q_values);
