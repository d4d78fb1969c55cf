#include "stats/testing.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/sort.h"

double ml_t_p_value(double t, double freedom)
{
    if (isnan(t)) {
        return NAN;
    }
    const double p_value = isinf(t * t) ? 0 : 2 * gsl_cdf_tdist_Q(fabs(t), freedom);
    return CLAMP(p_value, DBL_MIN, 1);
}

double ml_correlation_p_value(double r, double freedom)
{
    return ml_t_p_value(fabs(r) < 1 ? r * sqrt(freedom / (1 - r * r)) : INFINITY, freedom);
}

bool ml_q_values(ml_job *job, const double *p_values, size_t count, double *q_values)
{
    g_autofree uint32_t *order = ml_order(job, p_values, count, ML_ASCENDING);
    if (!order) {
        return false;
    }
    size_t tests = count;
    for (; tests > 0 && isnan(p_values[order[tests - 1]]); tests--) {
        q_values[order[tests - 1]] = NAN;
    }
    double least = 1;
    for (size_t rank = tests; rank > 0; rank--) {
        least = MIN(least, p_values[order[rank - 1]] * (double)tests / (double)rank);
        q_values[order[rank - 1]] = least;
    }
    return true;
}
