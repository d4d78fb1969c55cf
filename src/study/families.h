/* Seed families: miRNAs that bind the same sites, and whose summed expression is what a site sees. */
#pragma once

#include "study/study.h"

#define ML_NO_FAMILY UINT32_MAX

typedef struct {
    size_t count;
    uint32_t *of;      /* each miRNA's family; ML_NO_FAMILY where it has no candidate */
    uint32_t *leaders; /* each family's most abundant member, which names it */
    ml_sparse pairs;   /* genes x families: any member's candidates, with their best score percentile or NaN */
} ml_families;

/* Members have one seed in the name tables, or the same candidates. Without `pooled` each miRNA stands alone.
 * Without candidates every miRNA has a family, and `pairs` is absent. */
bool ml_families_find(ml_job *job, const mirloom_study *study, bool pooled, ml_families *families);
void ml_families_clear(ml_families *families);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_families, ml_families_clear)

/* Families x samples: log2 of the members' summed linear expression. */
bool ml_families_pool(ml_job *job, const ml_families *families, const ml_matrix *mirnas, ml_matrix *pooled);

/* The genes by their number of sites, with ties in a random order that `draw` picks. Neighbours in it can stand in for
 * each other as decoys. NULL if the job fails. */
uint32_t *ml_genes_by_sites(ml_job *job, const ml_sparse *pairs, size_t draw);
