/* A sample table's columns to a design matrix. */
#pragma once

#include "study/pairing.h"

/* Sets the study's design and covariates. Samples that lack a covariate are taken out of `samples`. */
bool ml_design_read(ml_job *job, const mirloom_options *options, mirloom_study *study, GArray *samples);

/* Fills a design from ml_design_new with columns such as a result folder holds. The first is the intercept. */
bool ml_design_rebuild(ml_job *job, ml_design *design, const ml_matrix *stored);
