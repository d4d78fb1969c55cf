/* What a prior's scores say about the strength of its pairs. */
#pragma once

#include "base/sparse.h"

/* +1 or -1: the sign of most scores. Greater magnitude on that side is stronger, and the other side is weakest. */
float ml_score_direction(const ml_sparse *pairs);

/* Each score's percentile by strength, between 0 and 1; NaN stays NaN. `percentiles` may be the scores themselves. */
bool ml_score_percentiles(ml_job *job, const ml_sparse *pairs, float *percentiles);
