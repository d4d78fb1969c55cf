/* A sample table's columns to a design matrix. */
#pragma once

#include "study/pairing.h"

/* Sets the study's design and covariates. Samples that lack a covariate are taken out of `samples`. */
bool ml_design_read(ml_job *job, const mirloom_options *options, mirloom_study *study, GArray *samples);

/* Sets the study's design from the values that a result folder holds. */
bool ml_design_rebuild(ml_job *job, mirloom_study *study, const ml_matrix *stored);
