/* Cross-validation on Gram matrices. A fold's products are the whole study's less the fold's own, with the design
 * fitted again without the fold, so the result equals that of deleting its samples. */
#pragma once

#include "study/standardise.h"

/* Products of standardised rows, in double precision. */
typedef struct {
    double *gram;  /* miRNAs x miRNAs */
    double *cross; /* at the pairs */
} ml_products;

bool ml_products_init(ml_job *job, ml_products *products, const ml_matrix *x, const ml_matrix *y,
                      const ml_sparse *pairs);
void ml_products_clear(ml_products *products);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_products, ml_products_clear)

typedef struct {
    size_t size;
    ml_products rest; /* of the samples outside the fold */
    double *x, *y;    /* features x size: the fold's values, less what the design predicts from the rest */
} ml_fold;

bool ml_fold_init(ml_job *job, ml_fold *fold, const ml_sparse *pairs, size_t capacity);
void ml_fold_clear(ml_fold *fold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_fold, ml_fold_clear)

void ml_fold_leave_out(ml_job *job, ml_fold *fold, const ml_design *design, const ml_matrix *x, const ml_matrix *y,
                       const ml_sparse *pairs, const ml_products *whole, const uint32_t *samples, size_t size);

/* The squared error in the fold of a gene's coefficients on these miRNAs. `room` holds a value for each sample. */
double ml_fold_error(const ml_fold *fold, size_t gene, const uint32_t *mirnas, const double *coefficients, size_t count,
                     double *room);
