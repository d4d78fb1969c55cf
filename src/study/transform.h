/* Expression values to a log scale on which samples are comparable. Missing values stay NaN throughout. */
#pragma once

#include "base/matrix.h"

typedef enum { ML_COUNTS, ML_LINEAR, ML_LOGGED } ml_scale;

/* The scale that `choice` names, or for "auto" the one that the values suggest. */
ml_scale ml_scale_of(ml_job *job, const ml_matrix *values, const char *choice);

/* Marks the rows that are above the floor of detection in at least a fifth of the samples. */
void ml_mark_expressed(ml_job *job, const ml_matrix *values, ml_scale scale, bool *expressed);

/* Normalises and logs in place, with a note on `what`. Returns what was done, or NULL if the job fails. */
json_t *ml_transform(ml_job *job, ml_matrix *values, ml_scale scale, const char *what);

/* Does to new samples what ml_transform recorded for a study in which the same rows had these means. `path` is for
 * the error where the new values are plainly on another scale. */
bool ml_transform_again(ml_job *job, const ml_matrix *values, const json_t *record, const double *means,
                        const char *path);
