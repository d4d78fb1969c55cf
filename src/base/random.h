/* Random streams that depend on the seed and on what they are for, never on the thread that draws from them. */
#pragma once

#include <gsl/gsl_rng.h>

#include "base/job.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

/* The stream for item `index` of a purpose. No two items of one purpose share a stream. */
gsl_rng *ml_random_new(const ml_job *job, const char *purpose, size_t index);

/* A standard normal. GSL's header for it cannot be included beside OpenBLAS's. */
double ml_random_normal(gsl_rng *random);

/* Fills `order` with 0 to count - 1, shuffled. */
void ml_random_permutation(gsl_rng *random, uint32_t *order, size_t count);
