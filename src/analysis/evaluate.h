/* Scoring a result folder. Each function adds rows to `metrics` (metric, value). */
#pragma once

#include "base/table.h"
#include "io/stored.h"

/* `truth` is a folder that `simulate` wrote. `curve` comes from ml_curve_new. */
bool ml_evaluate_truth(ml_job *job, const ml_stored *result, const char *truth, mirloom_table *metrics,
                       mirloom_table *curve);

/* The blind decoy test of the result's method, with Pearson's beside it. `run` is that command. */
bool ml_evaluate_decoys(ml_job *job, const ml_stored *result, const mirloom_command *run, size_t top, size_t draws,
                        mirloom_table *metrics);
