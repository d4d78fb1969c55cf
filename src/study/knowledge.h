/* Files of pairs to sparse matrices on a study's rows. Memory grows with the pairs kept, not with the files. */
#pragma once

#include "io/pairs.h"
#include "study/names.h"
#include "study/study.h"

typedef struct {
    mirloom_study *study;
    const ml_mirna_index *mirnas;
    const ml_gene_index *genes;
} ml_name_space;

/* The union of the files that an option names. With several files, a score becomes its percentile in its file.
 * `least_scores` holds no value, one for all files, or one for each. */
bool ml_knowledge_read(ml_job *job, const ml_name_space *space, const char *option, ml_pair_kind kind,
                       const GPtrArray *paths, ml_pair_filter filter, const GPtrArray *least_scores, ml_sparse *pairs);
