/* Sorting and selection, with ties broken by position so that results never depend on chance. */
#pragma once

#include "base/job.h"

typedef enum { ML_ASCENDING, ML_DESCENDING } ml_direction;

/* The positions of `values` in sorted order, NaN last. Linear time. The caller frees them; NULL if the job fails. */
uint32_t *ml_order(ml_job *job, const double *values, size_t count, ml_direction direction);

/* The positions of `names` in byte order. The caller frees them. */
uint32_t *ml_order_names(const char *const *names, size_t count);

/* The value that would stand at `rank`, from 0, if `values` were sorted. Overwrites `values`, which hold no NaN. */
float ml_select(float *values, size_t count, size_t rank);
