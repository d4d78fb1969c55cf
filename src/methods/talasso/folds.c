/* With W the design's orthonormal basis at the fold's samples, and r a row's residuals there, the residuals from a
 * design fitted without the fold are M r, where M = I + W' (I - W W')^-1 W. A product a'b then falls by a'M b. */
#include "methods/talasso/folds.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "base/simd.h"

static const double ONLY_IN_FOLD =
    1e-4; /* a direction with less than this outside the fold cannot be fitted without it */

ML_VECTORISED static double dot_in_double(const float *a, const float *b, size_t count)
{
    double total = 0;
#pragma omp simd reduction(+ : total) simdlen(32)
    for (size_t n = 0; n < count; n++) {
        total += (double)a[n] * b[n];
    }
    return total;
}

bool ml_products_init(ml_job *job, ml_products *products, const ml_matrix *x, const ml_matrix *y,
                      const ml_sparse *pairs)
{
    *products = (ml_products){ml_matrix_gram(job, x), ml_new(job, double, ml_sparse_count(pairs))};
    ml_job_stage(job, "Correlating", pairs->rows);
#pragma omp parallel for num_threads(job->threads) schedule(dynamic, 64)
    for (size_t gene = 0; gene < pairs->rows; gene++) {
        for (size_t at = pairs->starts[gene],
                    end = products->cross && ml_job_advance(job, 1) ? pairs->starts[gene + 1] : 0;
             at < end; at++) {
            products->cross[at] = dot_in_double(ml_row(y, gene), ml_row(x, pairs->indices[at]), x->columns);
        }
    }
    return ml_job_ok(job);
}

void ml_products_clear(ml_products *products)
{
    g_free(products->gram);
    g_free(products->cross);
}

bool ml_fold_init(ml_job *job, ml_fold *fold, const ml_sparse *pairs, size_t capacity)
{
    *fold =
        (ml_fold){0,
                  {ml_new(job, double, pairs->columns * pairs->columns), ml_new(job, double, ml_sparse_count(pairs))},
                  ml_new(job, double, pairs->columns *capacity),
                  ml_new(job, double, pairs->rows *capacity)};
    return ml_job_ok(job);
}

void ml_fold_clear(ml_fold *fold)
{
    ml_products_clear(&fold->rest);
    g_free(fold->x);
    g_free(fold->y);
}

/* Rows R, rank x size, such that M = I + R'R. */
static double *refit_rows(const ml_matrix *basis, const uint32_t *samples, size_t size)
{
    const int rank = (int)basis->rows;
    g_autofree double *w = g_new(double, basis->rows *size);
    g_autofree double *directions = g_new0(double, basis->rows * basis->rows);
    g_autofree double *inside = g_new(double, basis->rows);
    double *rows = g_new(double, basis->rows *size);
    for (size_t n = 0; n < basis->rows * size; n++) {
        w[n] = ml_row(basis, n / size)[samples[n % size]];
    }
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, rank, (int)size, 1, w, (int)size, 0, directions, rank);
    LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', rank, directions, rank, inside);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rank, (int)size, rank, 1, directions, rank, w, (int)size, 0,
                rows, (int)size);
    for (size_t k = 0; k < basis->rows; k++) {
        cblas_dscal((int)size, 1 - inside[k] > ONLY_IN_FOLD ? 1 / sqrt(1 - inside[k]) : 0, rows + k * size, 1);
    }
    return rows;
}

ML_INLINE double dot(const double *a, const double *b, size_t count)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t n = 0; n < count; n++) {
        total += a[n] * b[n];
    }
    return total;
}

/* Writes a row's values at the samples to `plain`, and M times them to `refitted`. */
ML_INLINE void take_samples(const float *row, const uint32_t *samples, size_t size, const double *refit, size_t rank,
                            double *plain, double *refitted)
{
    for (size_t n = 0; n < size; n++) {
        plain[n] = refitted[n] = row[samples[n]];
    }
    for (const double *direction = refit; direction < refit + rank * size; direction += size) {
        const double along = dot(direction, plain, size);
        for (size_t n = 0; n < size; n++) {
            refitted[n] += along * direction[n];
        }
    }
}

ML_VECTORISED static void downdate(const ml_fold *fold, const double *plain, const uint32_t *mirnas, size_t count,
                                   const double *whole, double *rest)
{
    for (size_t n = 0; n < count; n++) {
        const double *refitted = fold->x + (mirnas ? mirnas[n] : n) * fold->size;
        rest[n] = whole[n] - (fold->size == 1 ? *plain * *refitted : dot(plain, refitted, fold->size));
    }
}

void ml_fold_leave_out(ml_job *job, ml_fold *fold, const ml_design *design, const ml_matrix *x, const ml_matrix *y,
                       const ml_sparse *pairs, const ml_products *whole, const uint32_t *samples, size_t size)
{
    const size_t rank = design->basis.rows;
    g_autofree double *refit = refit_rows(&design->basis, samples, size);
    g_autofree double *plain_x = g_new(double, x->rows *size);
    fold->size = size;
#pragma omp parallel num_threads(job->threads)
    {
        g_autofree double *plain_y = ml_new(job, double, size);
#pragma omp for
        for (size_t mirna = 0; mirna < x->rows; mirna++) {
            take_samples(ml_row(x, mirna), samples, size, refit, rank, plain_x + mirna * size, fold->x + mirna * size);
        }
#pragma omp for nowait
        for (size_t mirna = 0; mirna < x->rows; mirna++) {
            downdate(fold, plain_x + mirna * size, NULL, x->rows, whole->gram + mirna * x->rows,
                     fold->rest.gram + mirna * x->rows);
        }
#pragma omp for schedule(dynamic, 64)
        for (size_t gene = 0; gene < y->rows; gene++) {
            const size_t first = pairs->starts[gene];
            if (plain_y) {
                take_samples(ml_row(y, gene), samples, size, refit, rank, plain_y, fold->y + gene * size);
                downdate(fold, plain_y, pairs->indices + first, ml_sparse_row_size(pairs, gene), whole->cross + first,
                         fold->rest.cross + first);
            }
        }
    }
}

ML_VECTORISED static double fold_error(const ml_fold *fold, size_t gene, const uint32_t *mirnas,
                                       const double *coefficients, size_t count, double *restrict residuals)
{
    if (fold->size == 1) {
        double residual = fold->y[gene];
        for (size_t k = 0; k < count; k++) {
            residual -= coefficients[k] * fold->x[mirnas[k]];
        }
        return residual * residual;
    }
    memcpy(residuals, fold->y + gene * fold->size, fold->size * sizeof *residuals);
    for (size_t k = 0; k < count; k++) {
        for (size_t n = 0, size = coefficients[k] != 0 ? fold->size : 0; n < size; n++) {
            residuals[n] -= coefficients[k] * fold->x[mirnas[k] * size + n];
        }
    }
    return dot(residuals, residuals, fold->size);
}

double ml_fold_error(const ml_fold *fold, size_t gene, const uint32_t *mirnas, const double *coefficients, size_t count,
                     double *room)
{
    return fold_error(fold, gene, mirnas, coefficients, count, room);
}
