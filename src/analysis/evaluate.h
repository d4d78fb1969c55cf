/* A result folder against a truth. */
#pragma once

#include "base/table.h"

/* `truth` is a folder that `simulate` wrote. Fills `metrics` (metric, value) and a curve from ml_curve_new. */
bool ml_evaluate(ml_job *job, const char *result, const char *truth, mirloom_table *metrics, mirloom_table *curve);
