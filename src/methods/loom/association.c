/* As in a linear mixed model, a gene's noise has the covariance K + ridge I between samples, where K is their
 * similarity over all genes. Whitening with its Cholesky factor costs samples^2 x genes, and needs no eigenvectors. */
#include "methods/loom/association.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "base/simd.h"

enum { TILE = 256, STRIPE = 192, DEPTH = 4096 };

void ml_whitening_clear(ml_whitening *whitening)
{
    ml_standardised_clear(&whitening->x);
    ml_standardised_clear(&whitening->y);
    ml_matrix_clear(&whitening->root);
}

void ml_association_clear(ml_association *association)
{
    ml_matrix_clear(&association->probes);
    ml_matrix_clear(&association->z);
    ml_matrix_clear(&association->coupling);
    g_clear_pointer(&association->units, g_free);
}

ML_VECTORISED static void clip_values(float *values, size_t count, float limit)
{
    for (size_t n = 0; n < count; n++) {
        values[n] = CLAMP(values[n], -limit, limit);
    }
}

/* One outlying sample would otherwise make a pair. */
static bool standardise_and_clip(ml_job *job, const ml_whitening *whitening, const ml_matrix *values,
                                 ml_standardised *table)
{
    if (!ml_standardise(job, whitening->design, values, table)) {
        return false;
    }
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
    for (size_t first = 0; first < values->rows; first += TILE) {
        const ml_matrix tile = ml_matrix_rows(&table->rows, first, TILE);
        double lengths[TILE];
        clip_values(tile.values, tile.rows * tile.columns, (float)(whitening->rule.clip / sqrt((double)tile.columns)));
        ml_standardise_rows(whitening->design, &tile, lengths);
        for (size_t row = 0; row < tile.rows; row++) {
            table->lengths[first + row] *= lengths[row];
        }
    }
    return true;
}

/* Factorises a row-major lower triangle in place. */
static bool factorise(ml_job *job, const ml_matrix *matrix)
{
    return LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', (int)matrix->rows, matrix->values, (int)matrix->rows) == 0 ||
           ml_bad_input(job->error, NULL, 0, "The samples are too alike for this --ridge. Raise it.");
}

static bool factorise_similarity(ml_job *job, ml_whitening *whitening)
{
    const ml_matrix *y = &whitening->y.rows;
    const size_t samples = y->columns;
    const size_t stripes = (samples + STRIPE - 1) / STRIPE;
    whitening->root = (ml_matrix){samples, samples, ml_new0(job, float, samples *samples)};
    ml_job_stage(job, "Comparing samples", stripes * y->rows);
    if (!whitening->root.values) {
        return false;
    }
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
    for (size_t stripe = 0; stripe < stripes; stripe++) { /* the longest first */
        const size_t top = (stripes - 1 - stripe) * STRIPE;
        const size_t height = MIN(STRIPE, samples - top);
        for (size_t first = 0; first < y->rows && ml_job_advance(job, DEPTH); first += DEPTH) {
            cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)height, (int)(top + height),
                        (int)MIN(DEPTH, y->rows - first), (float)samples / (float)y->rows, ml_row(y, first) + top,
                        (int)samples, ml_row(y, first), (int)samples, 1, ml_row(&whitening->root, top), (int)samples);
        }
    }
    for (size_t n = 0; n < samples; n++) {
        ml_row(&whitening->root, n)[n] += (float)whitening->rule.ridge;
    }
    return ml_job_ok(job) && factorise(job, &whitening->root);
}

static void whiten_rows(const ml_whitening *whitening, const ml_matrix *rows)
{
    if (whitening->root.values) {
        cblas_strsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)rows->rows,
                    (int)rows->columns, 1, whitening->root.values, (int)rows->columns, rows->values,
                    (int)rows->columns);
    }
}

/* Returns the length that the row had. */
static float to_unit_length(float *row, size_t count)
{
    const float length = sqrtf(ml_dot(row, row, count));
    cblas_sscal((int)count, length > 0 ? 1 / length : 0, row, 1);
    return length;
}

bool ml_whitening_init(ml_job *job, ml_whitening *whitening, const ml_design *design, const ml_matrix *families,
                       const ml_matrix *genes, ml_whitening_rule rule)
{
    *whitening = (ml_whitening){.design = design, .rule = rule};
    if (!standardise_and_clip(job, whitening, families, &whitening->x) ||
        !standardise_and_clip(job, whitening, genes, &whitening->y) ||
        (isfinite(rule.ridge) && !factorise_similarity(job, whitening))) {
        return false;
    }
    ml_job_stage(job, "Whitening", genes->rows);
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
    for (size_t first = 0; first < genes->rows; first += TILE) {
        const ml_matrix tile = ml_matrix_rows(&whitening->y.rows, first, TILE);
        if (ml_job_advance(job, tile.rows)) {
            whiten_rows(whitening, &tile);
            for (size_t row = 0; row < tile.rows; row++) {
                /* A gene is part of the similarity that whitens it, which shrinks its slopes by its leverage. */
                const double length = to_unit_length(ml_row(&tile, row), tile.columns);
                const double leverage =
                    whitening->root.values ? length * length * (double)tile.columns / (double)genes->rows : 0;
                whitening->y.lengths[first + row] *= length / MAX(1 - leverage, FLT_EPSILON);
            }
        }
    }
    return ml_job_ok(job);
}

/* probes = (I + c X X')^-1 X: a ridge regression of each family on the others, which leaves what is its own. */
static bool free_of_each_other(ml_job *job, const ml_matrix *x, double overlap, const ml_association *association)
{
    const ml_matrix *gram = &association->coupling;
    const ml_matrix *probes = &association->probes;
    ml_matrix_cross_in_tiles(job, x, x, gram, TILE);
    cblas_sscal((int)(x->rows * x->rows), (float)(overlap * (double)x->columns / (double)x->rows), gram->values, 1);
    for (size_t family = 0; family < x->rows; family++) {
        ml_row(gram, family)[family] += 1;
    }
    if (!ml_job_ok(job) || !factorise(job, gram)) {
        return false;
    }
    memcpy(probes->values, x->values, x->rows * x->columns * sizeof(float));
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
    for (size_t first = 0; first < x->columns; first += TILE) {
        for (size_t half = 0; half < 2; half++) {
            cblas_strsm(CblasRowMajor, CblasLeft, CblasLower, half ? CblasTrans : CblasNoTrans, CblasNonUnit,
                        (int)x->rows, (int)MIN(TILE, x->columns - first), 1, gram->values, (int)x->rows,
                        probes->values + first, (int)x->columns);
        }
    }
    for (size_t family = 0; family < x->rows; family++) {
        to_unit_length(ml_row(probes, family), x->columns);
    }
    return true;
}

bool ml_associate(ml_job *job, const ml_whitening *whitening, const uint32_t *order, ml_association *association)
{
    const size_t families = whitening->x.rows.rows;
    const size_t samples = whitening->x.rows.columns;
    g_auto(ml_matrix) x = {0};
    association->units = g_new0(double, families);
    if (!ml_matrix_init(job, &x, families, samples) || !ml_matrix_init(job, &association->probes, families, samples) ||
        !ml_matrix_init(job, &association->z, whitening->y.rows.rows, families) ||
        !ml_matrix_init(job, &association->coupling, families, families)) {
        return false;
    }
    ml_job_stage(job, order ? "Permuting samples" : "Correlating", association->z.rows + 2 * families);
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
    for (size_t first = 0; first < families; first += TILE) {
        const ml_matrix tile = ml_matrix_rows(&x, first, TILE);
        for (size_t row = 0; row < tile.rows; row++) {
            for (size_t n = 0; n < samples; n++) {
                ml_row(&tile, row)[n] = ml_row(&whitening->x.rows, first + row)[order ? order[n] : n];
            }
        }
        if (order) {
            ml_standardise_rows(whitening->design, &tile, NULL);
        }
        whiten_rows(whitening, &tile);
    }
    if (!free_of_each_other(job, &x, whitening->rule.overlap, association)) {
        return false;
    }
    ml_matrix_cross_in_tiles(job, &whitening->y.rows, &association->probes, &association->z, TILE);
    ml_matrix_cross_in_tiles(job, &x, &association->probes, &association->coupling, TILE);
    for (size_t family = 0; family < families; family++) {
        const float own = ml_row(&association->coupling, family)[family];
        cblas_sscal((int)families, own > 0 ? 1 / own : 0, ml_row(&association->coupling, family), 1);
        association->units[family] = own > 0 ? 1 / (own * whitening->x.lengths[family]) : 0;
    }
    return ml_job_ok(job);
}

ML_VECTORISED static void rescale_row(float *restrict row, const float *restrict centres, const float *restrict scales,
                                      float factor, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        row[n] = factor * (row[n] - (centres ? centres[n] : 0)) / scales[n];
    }
}

void ml_association_rescale(const ml_job *job, ml_association *association, const float *centres, const float *scales)
{
    const size_t families = association->z.columns;
#pragma omp parallel for num_threads(job->threads)
    for (size_t gene = 0; gene < association->z.rows; gene++) {
        rescale_row(ml_row(&association->z, gene), centres, scales, 1, families);
    }
    for (size_t family = 0; family < families; family++) {
        rescale_row(ml_row(&association->coupling, family), NULL, scales, scales[family], families);
        association->units[family] *= scales[family];
    }
}
