/* Differential expression between two of a study's groups, by limma's moderated t. */
#pragma once

#include "study/study.h"

#define ML_OPTION_CONTRAST                                                                                             \
    {                                                                                                                  \
        "contrast", MIRLOOM_TEXT, "CASE,REFERENCE", NULL,                                                              \
            .help = "The two groups to compare. Needed where there are more."                                          \
    }

enum { ML_DIFF_FOLD = 2, ML_DIFF_Q = 5 }; /* columns */

/* The table `diff`, with a row for each miRNA and then each gene. `contrast` may be NULL. */
mirloom_table *ml_differential(ml_job *job, const mirloom_study *study, const char *contrast);
