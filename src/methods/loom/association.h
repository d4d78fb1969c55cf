/* How each gene follows each family, once what all genes share and what all families share are discounted. */
#pragma once

#include "study/standardise.h"

typedef struct {
    double ridge;   /* the eigenvalue from which a direction that genes share is shrunk; infinite for no whitening */
    double overlap; /* how far each family is freed of the others; 0 for not at all */
    double clip;    /* in standard deviations; infinite for none */
} ml_whitening_rule;

typedef struct {
    const ml_design *design;
    ml_whitening_rule rule;
    ml_standardised x; /* the families, clipped */
    ml_standardised y; /* the genes, clipped and whitened; `lengths` undo the scaling, for slopes */
    ml_matrix root;    /* the Cholesky factor of the samples' similarity plus the ridge; absent without whitening */
} ml_whitening;

bool ml_whitening_init(ml_job *job, ml_whitening *whitening, const ml_design *design, const ml_matrix *families,
                       const ml_matrix *genes, ml_whitening_rule rule);
void ml_whitening_clear(ml_whitening *whitening);

typedef struct {
    ml_matrix probes;   /* families x samples, of length 1: what each gene is correlated with */
    ml_matrix z;        /* genes x families */
    ml_matrix coupling; /* row k: how far an effect of family k moves each family's z, when it moves its own by 1 */
    double *units;      /* a family's z, times this and the gene's length, is a slope on the tables' scale */
} ml_association;

/* `order` permutes the families' samples, or is NULL. */
bool ml_associate(ml_job *job, const ml_whitening *whitening, const uint32_t *order, ml_association *association);
void ml_association_clear(ml_association *association);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_association, ml_association_clear)

/* Replaces each family's z by (z - centre) / scale, and keeps the rest in step. */
void ml_association_rescale(const ml_job *job, ml_association *association, const float *centres, const float *scales);
