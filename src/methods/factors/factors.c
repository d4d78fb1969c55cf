/* An unsquared norm |R| lies below |R|^2 / (2 n) + n / 2, where n is its current value, so lowering the weighted
 * squares lowers the cost. Without Q's diagonal those are quadratic in any one row of U or V, and a row is improved by
 * coordinate descent on a modules x modules matrix that all rows share.
 *
 * Rows of V depend on each other through Q. They are updated in interleaved blocks: side by side within a block, one
 * block after another. The blocks do not depend on the thread count, and so neither does the result.
 *
 * A sweep costs about (pairs + protein links + modules x entries of V that are not 0) x modules. */
#include "methods/factors/factors.h"

#include <math.h>

#include "base/simd.h"

enum { BLOCKS = 8, PASSES = 3, SUM_PARTS = 32, CHUNK = 32, SCALE_PASSES = 8, GROUP = 4 * ML_LANES };
static const double LEAST_NORM =
    1e-3; /* as a share of the network's own norm, so that a perfect fit has a finite weight */
static const double WIDEST_RESCALE = 4;     /* of a module's share of V V', in one sweep */
static const double LEAST_MODULE = 1e-4;    /* of v'v: a module that Q has no use for stops shrinking here */
static const float LEAST_CURVATURE = 1e-5F; /* as a share of the shared matrix's, below which it is rounding */

bool ml_factors_init(ml_job *job, ml_factors *factors, ml_factor_problem problem)
{
    const ml_sparse *pairs = problem.pairs;
    const size_t width = (problem.modules + ML_LANES - 1) / ML_LANES * ML_LANES;
    const size_t count = ml_sparse_count(pairs);
    problem.ppi = problem.ppi && ml_sparse_count(problem.ppi) && problem.lambda2 > 0 ? problem.ppi : NULL;
    *factors = (ml_factors){.problem = problem,
                            .u = {pairs->columns, width, ml_new0(job, float, pairs->columns *width)},
                            .v = {pairs->rows, width, ml_new0(job, float, pairs->rows *width)},
                            .overlaps = ml_new0(job, float, count),
                            .origins = ml_new(job, uint32_t, count),
                            .uu = ml_new0(job, double, width *width),
                            .vv = ml_new0(job, double, width *width),
                            .block_vv = ml_new0(job, double, BLOCKS *width *width),
                            .ppi_fits = ml_new0(job, double, width),
                            .curvature = ml_new(job, float, width *width),
                            .pending = ml_new(job, float, (pairs->rows / BLOCKS + 1) * width),
                            .partial_sums = ml_new(job, double, SUM_PARTS *width)};
    for (size_t at = 0; at < count; at++) {
        factors->pair_squares += problem.weights ? problem.weights[at] * problem.weights[at] : 1;
    }
    factors->pair_norm = sqrt(factors->pair_squares);
    factors->ppi_norm = problem.ppi ? sqrt((double)ml_sparse_count(problem.ppi)) : 0;
    const ml_sparse pattern = {pairs->rows, pairs->columns, pairs->starts, pairs->indices, NULL};
    return ml_job_ok(job) && ml_sparse_transpose(job, &pattern, &factors->by_mirna, factors->origins);
}

void ml_factors_clear(ml_factors *factors)
{
    ml_matrix_clear(&factors->u);
    ml_matrix_clear(&factors->v);
    ml_sparse_clear(&factors->by_mirna);
    g_free(factors->overlaps);
    g_free(factors->slopes);
    g_free(factors->origins);
    g_free(factors->uu);
    g_free(factors->vv);
    g_free(factors->block_vv);
    g_free(factors->ppi_fits);
    g_free(factors->curvature);
    g_free(factors->pending);
    g_free(factors->partial_sums);
}

double ml_factors_cost(const ml_factors *factors)
{
    return factors->problem.lambda1 * factors->pair_norm + factors->problem.lambda2 * factors->ppi_norm;
}

double ml_factors_pair_weight(const ml_factors *factors)
{
    return factors->problem.lambda1 / MAX(factors->pair_norm, LEAST_NORM * sqrt(factors->pair_squares));
}

double ml_factors_ppi_weight(const ml_factors *factors)
{
    const ml_sparse *ppi = factors->problem.ppi;
    return ppi ? factors->problem.lambda2 / MAX(factors->ppi_norm, LEAST_NORM * sqrt((double)ml_sparse_count(ppi))) : 0;
}

ML_INLINE void add_scaled(float *restrict sum, float factor, const float *restrict row, size_t width)
{
    for (size_t first = 0; first < width; first += ML_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < ML_LANES; lane++) {
            sum[first + lane] += factor * row[first + lane];
        }
    }
}

ML_INLINE float dot(const float *restrict a, const float *restrict b, size_t width)
{
    float lanes[ML_LANES] = {0};
    for (size_t first = 0; first < width; first += ML_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < ML_LANES; lane++) {
            lanes[lane] += a[first + lane] * b[first + lane];
        }
    }
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t lane = 0; lane < ML_LANES; lane++) {
        total += lanes[lane];
    }
    return total;
}

/* `span` is a constant, so the sums stay in registers. */
ML_INLINE void add_columns(float *restrict sum, float factor, const float *restrict values, size_t width,
                           const uint32_t *rows, size_t count, size_t span)
{
    float totals[GROUP] = {0};
    for (size_t n = 0; n < count; n++) {
        const float *row = values + rows[n] * width;
#pragma GCC unroll 64
        for (size_t k = 0; k < span; k++) {
            totals[k] += row[k];
        }
    }
    add_scaled(sum, factor, totals, span);
}

/* sum += factor x the listed rows of a matrix. */
ML_INLINE void add_rows(float *sum, float factor, const ml_matrix *matrix, const uint32_t *rows, size_t count)
{
    size_t first = 0;
    for (; first + GROUP <= matrix->columns; first += GROUP) {
        add_columns(sum + first, factor, matrix->values + first, matrix->columns, rows, count, GROUP);
    }
    for (; first < matrix->columns; first += ML_LANES) {
        add_columns(sum + first, factor, matrix->values + first, matrix->columns, rows, count, ML_LANES);
    }
}

/* The pull of one pair on the product of its two rows. */
ML_INLINE float pair_pull(const ml_factors *factors, float pair_weight, size_t at)
{
    const float *weights = factors->problem.weights;
    return pair_weight * (weights ? weights[at] : 1) - (factors->slopes ? factors->slopes[at] : 0);
}

ML_INLINE void start_gradient(const ml_factors *factors, const float *row, float *gradient)
{
    const size_t width = factors->u.columns;
    memset(gradient, 0, width * sizeof *gradient);
    for (size_t k = 0; k < factors->problem.modules; k++) {
        if (row[k] != 0) {
            add_scaled(gradient, row[k], factors->curvature + k * width, width);
        }
    }
}

ML_VECTORISED static void mirna_gradient(const ml_factors *factors, float pair_weight, size_t mirna, float *gradient)
{
    const ml_sparse *targets = &factors->by_mirna;
    start_gradient(factors, ml_row(&factors->u, mirna), gradient);
    for (size_t at = targets->starts[mirna]; at < targets->starts[mirna + 1]; at++) {
        add_scaled(gradient, -pair_pull(factors, pair_weight, factors->origins[at]),
                   ml_row(&factors->v, targets->indices[at]), factors->v.columns);
    }
}

ML_VECTORISED static void gene_gradient(const ml_factors *factors, float pair_weight, float ppi_weight, size_t gene,
                                        float *gradient)
{
    const ml_sparse *pairs = factors->problem.pairs;
    const ml_sparse *ppi = factors->problem.ppi;
    const size_t width = factors->v.columns;
    const float *row = ml_row(&factors->v, gene);
    start_gradient(factors, row, gradient);
    for (size_t at = pairs->starts[gene]; at < pairs->starts[gene + 1]; at++) {
        add_scaled(gradient, -pair_pull(factors, pair_weight, at), ml_row(&factors->u, pairs->indices[at]), width);
    }
    if (ppi) {
        add_scaled(gradient, -2 * ppi_weight * dot(row, row, width), row, width);
        add_rows(gradient, -2 * ppi_weight, &factors->v, ppi->indices + ppi->starts[gene],
                 ml_sparse_row_size(ppi, gene));
    }
}

/* Descends on one row, whose curvature is the shared one less `own` times the outer product of `start`. */
ML_VECTORISED static void improve_row(const ml_factors *factors, const float *start, float own, float *restrict row,
                                      float *restrict gradient)
{
    const size_t width = factors->u.columns;
    float along_start = 0; /* what the gradient has gained in the direction of `start` */
    memcpy(row, start, width * sizeof *row);
    for (size_t pass = 0; pass < PASSES; pass++) {
        for (size_t k = 0; k < factors->problem.modules; k++) {
            const float slope = gradient[k] + along_start * start[k];
            if (row[k] == 0 && slope >= 0) {
                continue;
            }
            const float *shared = factors->curvature + k * width;
            const float curvature = shared[k] - own * start[k] * start[k];
            const float free = curvature > LEAST_CURVATURE * shared[k] ? row[k] - slope / curvature : 0;
            const float change = (free > 1e-12F ? free : 0) - row[k];
            add_scaled(gradient, change, shared, width);
            along_start -= change * own * start[k];
            row[k] += change;
        }
    }
}

/* The rows of a Gram matrix from `first_module` on, for one vector's width, over every `stride`th row of `factor`. */
ML_VECTORISED static void gram_rows(const ml_matrix *factor, size_t first_row, size_t stride, size_t first_module,
                                    double *gram)
{
    const size_t width = factor->columns;
    memset(gram + first_module * width, 0, ML_LANES * width * sizeof *gram);
    for (size_t r = first_row; r < factor->rows; r += stride) {
        const float *restrict row = ml_row(factor, r);
        for (size_t k = first_module; k < first_module + ML_LANES; k++) {
            double *restrict sums = gram + k * width;
            const double value = row[k];
            for (size_t first = 0; value != 0 && first <= first_module; first += ML_LANES) {
#pragma omp simd
                for (size_t lane = 0; lane < ML_LANES; lane++) {
                    sums[first + lane] += value * row[first + lane];
                }
            }
        }
    }
}

/* Gram matrices are kept as their lower triangles. */
static double symmetric(const double *gram, size_t width, size_t k, size_t l)
{
    return gram[MAX(k, l) * width + MIN(k, l)];
}

/* The functions from here to the public ones are called by every thread of a team, and share out their loops. */

static void measure_mirnas(ml_factors *factors)
{
#pragma omp for schedule(dynamic)
    for (size_t first = 0; first < factors->u.columns; first += ML_LANES) {
        gram_rows(&factors->u, 0, 1, first, factors->uu);
    }
}

static void measure_block(ml_factors *factors, size_t block)
{
    const size_t width = factors->v.columns;
#pragma omp for schedule(dynamic)
    for (size_t end = width; end > 0; end -= ML_LANES) {
        double *own = factors->block_vv + block * width * width;
        for (size_t at = (end - ML_LANES) * width; at < end * width; at++) {
            factors->vv[at] -= own[at];
        }
        gram_rows(&factors->v, block, BLOCKS, end - ML_LANES, own);
        for (size_t at = (end - ML_LANES) * width; at < end * width; at++) {
            factors->vv[at] += own[at];
        }
    }
}

/* curvature = of_uu U'U + of_vv V'V */
static void set_curvature(ml_factors *factors, double of_uu, double of_vv)
{
    const size_t width = factors->u.columns;
#pragma omp for
    for (size_t k = 0; k < width; k++) {
        for (size_t l = 0; l < width; l++) {
            const double value =
                of_uu * symmetric(factors->uu, width, k, l) + of_vv * symmetric(factors->vv, width, k, l);
            factors->curvature[k * width + l] = value > 1e-20 ? (float)value : 0;
        }
    }
}

typedef void gene_term(const ml_factors *factors, size_t gene, double *sums);

/* Adds up a vector for each gene. The parts are fixed, and so is the order in which they are added. */
static void sum_over_genes(ml_factors *factors, gene_term *term, double *sums)
{
    const size_t width = factors->v.columns;
#pragma omp for schedule(dynamic)
    for (size_t part = 0; part < SUM_PARTS; part++) {
        double *own = memset(factors->partial_sums + part * width, 0, width * sizeof(double));
        for (size_t gene = part * factors->v.rows / SUM_PARTS; gene < (part + 1) * factors->v.rows / SUM_PARTS;
             gene++) {
            term(factors, gene, own);
        }
    }
#pragma omp single
    for (size_t k = 0; k < width; k++) {
        sums[k] = 0;
        for (size_t part = 0; part < SUM_PARTS; part++) {
            sums[k] += factors->partial_sums[part * width + k];
        }
    }
}

/* Each module's v'Qv, from the links to earlier genes. */
ML_VECTORISED static void add_ppi_fit(const ml_factors *factors, size_t gene, double *sums)
{
    const ml_sparse *ppi = factors->problem.ppi;
    const size_t width = factors->v.columns;
    const float *row = ml_row(&factors->v, gene);
    const uint32_t *neighbours = ppi->indices + ppi->starts[gene];
    size_t earlier = 0;
    for (size_t n = 0; n < ml_sparse_row_size(ppi, gene); n++) {
        earlier += neighbours[n] < gene;
    }
    float totals[width];
    memset(totals, 0, sizeof totals);
    add_rows(totals, 2, &factors->v, neighbours, earlier);
    for (size_t k = 0; k < width; k++) {
        sums[k] += (double)totals[k] * row[k];
    }
}

/* Each module's share of the squared diagonal of V V'. */
ML_VECTORISED static void add_diagonal(const ml_factors *factors, size_t gene, double *sums)
{
    const float *row = ml_row(&factors->v, gene);
    const double diagonal = dot(row, row, factors->v.columns);
    for (size_t k = 0; k < factors->v.columns; k++) {
        sums[k] += diagonal * row[k] * row[k];
    }
}

/* Sets the gene's overlaps, and adds P . U V' to the first sum and the squared diagonal of V V' to the second. */
ML_VECTORISED static void add_overlaps(const ml_factors *factors, size_t gene, double *sums)
{
    const ml_sparse *pairs = factors->problem.pairs;
    const float *row = ml_row(&factors->v, gene);
    for (size_t at = pairs->starts[gene]; at < pairs->starts[gene + 1]; at++) {
        factors->overlaps[at] = dot(row, ml_row(&factors->u, pairs->indices[at]), factors->v.columns);
        sums[0] += factors->overlaps[at] * (factors->problem.weights ? factors->problem.weights[at] : 1.0);
    }
    const double diagonal = dot(row, row, factors->v.columns);
    sums[1] += diagonal * diagonal;
}

static void measure_norms(ml_factors *factors, double *sums)
{
    const size_t width = factors->v.columns;
    sum_over_genes(factors, add_overlaps, sums);
#pragma omp single
    {
        double pair_squares = factors->pair_squares - 2 * sums[0];
        double ppi_squares = factors->problem.ppi ? (double)ml_sparse_count(factors->problem.ppi) - sums[1] : 0;
        for (size_t k = 0; k < width; k++) {
            ppi_squares -= 2 * factors->ppi_fits[k];
            for (size_t l = 0; l <= k; l++) {
                const double vv = factors->vv[k * width + l];
                pair_squares += (l < k ? 2 : 1) * vv * factors->uu[k * width + l];
                ppi_squares += (l < k ? 2 : 1) * vv * vv;
            }
        }
        factors->pair_norm = sqrt(MAX(pair_squares, 0));
        factors->ppi_norm = factors->problem.ppi ? sqrt(MAX(ppi_squares, 0)) : 0;
    }
}

/* Multiplying a module's v by c and its u by 1/c changes only Q's term, which is quadratic in the c^2. Rows alone
 * would take hundreds of sweeps to find that scale. On entry `scales` holds the sums of add_diagonal. */
static void choose_scales(const ml_factors *factors, double *scales)
{
    const size_t width = factors->v.columns;
    g_autofree double *targets = g_new(double, width);
    for (size_t k = 0; k < width; k++) {
        targets[k] = factors->ppi_fits[k] + scales[k];
        scales[k] = 1;
    }
    for (size_t pass = 0; pass < SCALE_PASSES; pass++) {
        for (size_t k = 0; k < factors->problem.modules; k++) {
            const double size = factors->vv[k * width + k];
            double shortfall = targets[k];
            for (size_t l = 0; l < factors->problem.modules; l++) {
                const double shared = symmetric(factors->vv, width, k, l);
                shortfall -= scales[l] * shared * shared;
            }
            if (size > LEAST_MODULE / WIDEST_RESCALE) {
                const double least = CLAMP(LEAST_MODULE / size, 1 / WIDEST_RESCALE, 1);
                scales[k] = CLAMP(scales[k] + shortfall / (size * size), least, WIDEST_RESCALE);
            }
        }
    }
    for (size_t k = 0; k < width; k++) {
        factors->ppi_fits[k] *= scales[k];
        scales[k] = sqrt(scales[k]);
    }
}

ML_VECTORISED static void scale_row(float *row, const double *scales, size_t width, bool inverse)
{
    for (size_t k = 0; k < width; k++) {
        row[k] = (float)(inverse ? row[k] / scales[k] : row[k] * scales[k]);
    }
}

static void rescale(ml_factors *factors, double *scales)
{
    const size_t width = factors->v.columns;
    sum_over_genes(factors, add_diagonal, scales);
#pragma omp single
    choose_scales(factors, scales);
#pragma omp for nowait
    for (size_t gene = 0; gene < factors->v.rows; gene++) {
        scale_row(ml_row(&factors->v, gene), scales, width, false);
    }
#pragma omp for nowait
    for (size_t mirna = 0; mirna < factors->u.rows; mirna++) {
        scale_row(ml_row(&factors->u, mirna), scales, width, true);
    }
#pragma omp for schedule(static, 8)
    for (size_t k = 0; k < width; k++) {
        for (size_t l = 0; l <= k; l++) {
            factors->uu[k * width + l] /= scales[k] * scales[l];
            factors->vv[k * width + l] *= scales[k] * scales[l];
            for (size_t block = 0; block < BLOCKS; block++) {
                factors->block_vv[(block * width + k) * width + l] *= scales[k] * scales[l];
            }
        }
    }
}

static void improve_mirnas(ml_factors *factors, float pair_weight)
{
    const size_t width = factors->u.columns;
    float gradient[width];
    float row[width];
    set_curvature(factors, 0, pair_weight);
#pragma omp for schedule(dynamic, 4)
    for (size_t mirna = 0; mirna < factors->u.rows; mirna++) {
        mirna_gradient(factors, pair_weight, mirna, gradient);
        improve_row(factors, ml_row(&factors->u, mirna), 0, row, gradient);
        memcpy(ml_row(&factors->u, mirna), row, sizeof row);
    }
    measure_mirnas(factors);
}

static void improve_block(ml_factors *factors, float pair_weight, float ppi_weight, size_t block)
{
    const size_t width = factors->v.columns;
    float gradient[width];
    set_curvature(factors, pair_weight, 2 * ppi_weight);
#pragma omp for schedule(dynamic, CHUNK)
    for (size_t gene = block; gene < factors->v.rows; gene += BLOCKS) {
        gene_gradient(factors, pair_weight, ppi_weight, gene, gradient);
        improve_row(factors, ml_row(&factors->v, gene), 2 * ppi_weight, factors->pending + gene / BLOCKS * width,
                    gradient);
    }
#pragma omp for
    for (size_t gene = block; gene < factors->v.rows; gene += BLOCKS) {
        memcpy(ml_row(&factors->v, gene), factors->pending + gene / BLOCKS * width, width * sizeof(float));
    }
    measure_block(factors, block);
}

void ml_factors_measure(ml_job *job, ml_factors *factors)
{
    g_autofree double *sums = g_new(double, factors->v.columns);
#pragma omp parallel num_threads(job->threads)
    {
        measure_mirnas(factors);
        for (size_t block = 0; block < BLOCKS; block++) {
            measure_block(factors, block);
        }
        if (factors->problem.ppi) {
            sum_over_genes(factors, add_ppi_fit, factors->ppi_fits);
        }
        measure_norms(factors, sums);
    }
}

void ml_factors_sweep(ml_job *job, ml_factors *factors)
{
    const float pair_weight = (float)ml_factors_pair_weight(factors);
    const float ppi_weight = (float)ml_factors_ppi_weight(factors);
    g_autofree double *sums = g_new(double, factors->v.columns);
#pragma omp parallel num_threads(job->threads)
    {
        improve_mirnas(factors, pair_weight);
        for (size_t block = 0; block < BLOCKS; block++) {
            improve_block(factors, pair_weight, ppi_weight, block);
        }
        if (factors->problem.ppi) {
            sum_over_genes(factors, add_ppi_fit, factors->ppi_fits);
            rescale(factors, sums);
        }
        measure_norms(factors, sums);
    }
}

void ml_factors_gradient(ml_factors *factors, const ml_matrix *by_u, const ml_matrix *by_v)
{
    const float pair_weight = (float)ml_factors_pair_weight(factors);
    const float ppi_weight = (float)ml_factors_ppi_weight(factors);
    set_curvature(factors, 0, pair_weight);
    for (size_t mirna = 0; mirna < factors->u.rows; mirna++) {
        mirna_gradient(factors, pair_weight, mirna, ml_row(by_u, mirna));
    }
    set_curvature(factors, pair_weight, 2 * ppi_weight);
    for (size_t gene = 0; gene < factors->v.rows; gene++) {
        gene_gradient(factors, pair_weight, ppi_weight, gene, ml_row(by_v, gene));
    }
}
