/* New samples' miRNAs, on the scale of an earlier study. */
#pragma once

#include "io/stored.h"
#include "study/study.h"

/* Reads the `mirna` option's files into the samples and the miRNA values of a study from ml_study_load_names. */
bool ml_read_new_samples(ml_job *job, const ml_stored *result, const mirloom_options *options, mirloom_study *study);
