/* Gene expression for new samples, from the model that a result folder holds. */
#pragma once

#include "io/stored.h"
#include "study/study.h"

/* A study whose miRNAs are those of the `mirna` option, transformed as the result's were, and whose genes are
 * predicted. */
mirloom_study *ml_predict(ml_job *job, const ml_stored *result, const mirloom_options *options);
