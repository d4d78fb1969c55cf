/* A sample table's columns to a design matrix. */
#pragma once

#include "study/pairing.h"

/* Sets the study's design and covariates. Samples that lack a covariate are taken out of `samples`. */
bool ml_design_read(ml_job *job, const mirloom_options *options, mirloom_study *study, GArray *samples);
