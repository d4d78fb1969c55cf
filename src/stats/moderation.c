#include "stats/moderation.h"

#include <gsl/gsl_sf_psi.h>
#include <math.h>

enum { HALVINGS = 60 };

static double inverse_trigamma(double value)
{
    double low = 1e-6;
    double high = 1e12;
    for (size_t n = 0; n < HALVINGS; n++) {
        const double middle = sqrt(low * high);
        *(gsl_sf_psi_1(middle) > value ? &low : &high) = middle;
    }
    return low;
}

/* The log of a variance is expected to be this far above the log of the true one. */
static double log_bias(double freedom)
{
    return gsl_sf_psi(freedom / 2) - log(freedom / 2);
}

double ml_moderate_variances(double *variances, size_t count, double freedom, double least)
{
    if (count < 2) {
        return freedom;
    }
    double mean = 0;
    double mean_log = 0;
    double spread = 0;
    for (size_t n = 0; n < count; n++) {
        mean += fmax(variances[n], least) / (double)count;
        mean_log += log(fmax(variances[n], least)) / (double)count;
    }
    for (size_t n = 0; n < count; n++) {
        spread += pow(log(fmax(variances[n], least)) - mean_log, 2) / (double)(count - 1);
    }
    const double excess = spread - gsl_sf_psi_1(freedom / 2);
    const double prior_freedom = excess > 0 ? 2 * inverse_trigamma(excess) : INFINITY;
    const double prior = excess > 0 ? exp(mean_log - log_bias(freedom) + log_bias(prior_freedom)) : mean;
    for (size_t n = 0; n < count; n++) {
        variances[n] = prior + (variances[n] - prior) * freedom / (freedom + prior_freedom);
    }
    return fmin(freedom + prior_freedom, freedom * (double)count);
}
