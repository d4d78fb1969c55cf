/* Which column of the miRNA table and which of the mRNA table are one sample. Position never decides. */
#pragma once

#include "io/expression.h"
#include "io/sheet.h"
#include "study/study.h"

enum { ML_MIRNA, ML_MRNA, ML_ASSAYS };

typedef struct {
    const char *name; /* in the study's strings */
    const char *spellings[ML_ASSAYS];
    uint32_t columns[ML_ASSAYS];
} ml_sample;

/* A GArray of ml_sample, sorted. `map` may be NULL. */
GArray *ml_pair_samples(ml_job *job, mirloom_study *study, ml_expression *const *tables, const ml_sheet *map);
