#include "base/random.h"

#include <gsl/gsl_randist.h>
#include <xxhash.h>

gsl_rng *ml_random_new(const ml_job *job, const char *purpose, size_t index)
{
    const uint32_t item = (uint32_t)index;
    const uint32_t family = (uint32_t)XXH3_64bits_withSeed(purpose, strlen(purpose), job->seed);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    /* GSL takes 32 bits of seed. XXH32 is one-to-one on four bytes, so items cannot collide. */
    gsl_rng_set(random, XXH32(&item, sizeof item, family));
    return random;
}

double ml_random_normal(gsl_rng *random)
{
    return gsl_ran_gaussian_ziggurat(random, 1);
}

void ml_random_permutation(gsl_rng *random, uint32_t *order, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        const size_t other = gsl_rng_uniform_int(random, n + 1);
        order[n] = (uint32_t)n;
        order[n] = order[other];
        order[other] = (uint32_t)n;
    }
}
