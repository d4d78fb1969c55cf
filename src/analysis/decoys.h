/* The blind decoy test, which scores a method on a real cohort without any truth.
 *
 * Genes trade their sites with genes that have about as many. The method is given the real and the traded sites
 * together, with nothing but expression to tell them apart. Real pairs less decoys among its best is its score. */
#pragma once

#include "methods/method.h"

/* `methods` holds options of `run` for each of `count` methods. `net` receives each one's mean over the draws. */
bool ml_decoy_test(ml_job *job, const mirloom_study *study, const mirloom_options *const *methods, size_t count,
                   size_t top, size_t draws, double *net);
