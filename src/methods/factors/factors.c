/* An unsquared norm |R| lies below |R|^2 / (2 n) + n / 2, where n is its current value, so lowering the weighted
 * squares lowers the cost. Without Q's diagonal those are quadratic in any one row of U or V, and a row is improved by
 * coordinate descent on a modules x modules matrix that all rows share.
 *
 * Rows of V depend on each other through Q. They are updated in interleaved blocks: side by side within a block, one
 * block after another. The blocks do not depend on the thread count, and so neither does the result.
 *
 * A sweep costs about (pairs + protein links + genes x modules) x modules. */
#include "methods/factors/factors.h"

#include <cblas.h>
#include <math.h>

#include "base/simd.h"

enum {
    BLOCKS = 8,
    BLOCK_PARTS = 4,
    PARTS = BLOCKS * BLOCK_PARTS,
    TILE = 2 * ML_LANES, /* rows that are improved side by side, one in each lane */
    PASSES = 2,
    SCALE_PASSES = 8,
    GROUP = 7, /* vectors of a row that are added up at once */
};
static const double LEAST_NORM =
    1e-3; /* as a share of the network's own norm, so that a perfect fit has a finite weight */
static const double WIDEST_RESCALE = 4;     /* of a module's share of V V', in one sweep */
static const double LEAST_MODULE = 1e-4;    /* of v'v: a module that Q has no use for stops shrinking here */
static const float LEAST_CURVATURE = 1e-5F; /* as a share of the shared matrix's, below which it is rounding */

static const float LEAST_VALUE = 1e-10F; /* products of smaller ones would be subnormal, and slow */

double ml_balanced_lambda2(const ml_sparse *pairs, const ml_sparse *ppi)
{
    const double count = (double)ml_sparse_count(pairs);
    return ML_PAPER_LAMBDA * sqrt(count / MAX(count, (double)ml_sparse_count(ppi)));
}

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
                            .uu = ml_new0(job, float, width *width),
                            .vv = ml_new0(job, double, width *width),
                            .part_vv = ml_new0(job, float, PARTS *width *width),
                            .ppi_fits = ml_new0(job, double, width),
                            .curvature = ml_new(job, float, width *width),
                            .pending = ml_new(job, float, (pairs->rows / BLOCKS + 1) * width),
                            .rooms = ml_new(job, float, (size_t)job->threads *(3 * TILE + 1) * width),
                            .partial_sums = ml_new(job, double, PARTS *width)};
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
    g_free(factors->part_vv);
    g_free(factors->ppi_fits);
    g_free(factors->curvature);
    g_free(factors->pending);
    g_free(factors->rooms);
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
    for (size_t k = 0; k < width / ML_LANES; k++) {
        ((ml_vector *)sum)[k] += factor * ((const ml_vector *)row)[k];
    }
}

ML_INLINE float dot(const float *a, const float *b, size_t width)
{
    ml_vector lanes = {0};
    for (size_t k = 0; k < width / ML_LANES; k++) {
        lanes += ((const ml_vector *)a)[k] * ((const ml_vector *)b)[k];
    }
    return ml_vector_sum(&lanes);
}

/* `vectors` is a constant, so the sums stay in registers. */
ML_INLINE void add_columns(float *sum, float factor, const float *values, size_t width, const uint32_t *rows,
                           size_t count, size_t vectors)
{
    ml_vector totals[GROUP] = {0};
    for (size_t n = 0; n < count; n++) {
        const ml_vector *row = (const ml_vector *)(values + rows[n] * width);
        for (size_t k = 0; k < vectors; k++) {
            totals[k] += row[k];
        }
    }
    for (size_t k = 0; k < vectors; k++) {
        ((ml_vector *)sum)[k] += factor * totals[k];
    }
}

/* sum += factor x the listed rows of a matrix. */
ML_INLINE void add_rows(float *sum, float factor, const ml_matrix *matrix, const uint32_t *rows, size_t count)
{
    for (size_t first = 0; first < matrix->columns; first += (size_t)GROUP * ML_LANES) {
#pragma GCC unroll 8
        for (size_t vectors = 1; vectors <= GROUP; vectors++) {
            if (vectors == MIN(GROUP, (matrix->columns - first) / ML_LANES)) {
                add_columns(sum + first, factor, matrix->values + first, matrix->columns, rows, count, vectors);
            }
        }
    }
}

/* The pull of one pair on the product of its two rows. */
ML_INLINE float pair_pull(const ml_factors *factors, float pair_weight, size_t at)
{
    const float *weights = factors->problem.weights;
    return pair_weight * (weights ? weights[at] : 1) - (factors->slopes ? factors->slopes[at] : 0);
}

/* Some rows of U or of V. The gradient by a row x is (curvature - own s s') x - pull, where s is the row as it starts.
 */
typedef struct {
    bool genes;
    float pair_weight, own;
    size_t first, stride, count;
} row_set;

/* The same rows with one in each lane: modules x TILE. */
typedef struct {
    float *start, *now, *pull;
} tile;

ML_INLINE void add_mirna_pull(const ml_factors *factors, const row_set *rows, size_t mirna, float *pull)
{
    const ml_sparse *targets = &factors->by_mirna;
    for (size_t at = targets->starts[mirna]; at < targets->starts[mirna + 1]; at++) {
        add_scaled(pull, pair_pull(factors, rows->pair_weight, factors->origins[at]),
                   ml_row(&factors->v, targets->indices[at]), factors->v.columns);
    }
}

ML_INLINE void add_gene_pull(const ml_factors *factors, const row_set *rows, size_t gene, float *pull)
{
    const ml_sparse *pairs = factors->problem.pairs;
    const ml_sparse *ppi = factors->problem.ppi;
    for (size_t at = pairs->starts[gene]; at < pairs->starts[gene + 1]; at++) {
        add_scaled(pull, pair_pull(factors, rows->pair_weight, at), ml_row(&factors->u, pairs->indices[at]),
                   factors->u.columns);
    }
    if (ppi) {
        add_rows(pull, rows->own, &factors->v, ppi->indices + ppi->starts[gene], ml_sparse_row_size(ppi, gene));
    }
}

/* `room` holds 3 x TILE + 1 rows. */
ML_VECTORISED static tile load_tile(const ml_factors *factors, const row_set *rows, float *room)
{
    const size_t width = factors->u.columns;
    const tile lanes = {room, room + width * TILE, room + 2 * width * TILE};
    float *pull = room + 3 * width * TILE;
    if (rows->count < TILE) {
        memset(room, 0, 3 * width * TILE * sizeof *room);
    }
    for (size_t lane = 0; lane < rows->count; lane++) {
        const size_t row = rows->first + lane * rows->stride;
        const float *start = ml_row(rows->genes ? &factors->v : &factors->u, row);
        memset(pull, 0, width * sizeof *pull);
        if (rows->genes) {
            add_gene_pull(factors, rows, row, pull);
        } else {
            add_mirna_pull(factors, rows, row, pull);
        }
        for (size_t k = 0; k < width; k++) {
            lanes.start[k * TILE + lane] = start[k];
            lanes.pull[k * TILE + lane] = pull[k];
        }
    }
    memcpy(lanes.now, lanes.start, width * TILE * sizeof *room);
    return lanes;
}

/* own s'x for each lane, as the rows start. */
ML_INLINE void start_echo(const ml_factors *factors, const tile *lanes, float own, float *echo)
{
    memset(echo, 0, TILE * sizeof *echo);
    for (const float *start = lanes->start; start < lanes->start + factors->problem.modules * TILE; start += TILE) {
#pragma omp simd
        for (size_t lane = 0; lane < TILE; lane++) {
            echo[lane] += own * start[lane] * start[lane];
        }
    }
}

/* The gradient by module k in each lane. */
ML_INLINE void lane_slopes(const ml_factors *factors, const tile *lanes, const float *echo, size_t k, float *slopes)
{
    const float *shared = factors->curvature + k * factors->u.columns;
    const ml_vector *now = (const ml_vector *)lanes->now;
    ml_vector sums[4][2] = {0}; /* so that one multiplication need not wait for the last */
    for (size_t first = 0; first < factors->problem.modules; first += 4) {
        for (size_t l = 0; l < 4; l++) {
            sums[l][0] += shared[first + l] * now[2 * (first + l)];
            sums[l][1] += shared[first + l] * now[2 * (first + l) + 1];
        }
    }
    for (size_t half = 0; half < 2; half++) {
        ((ml_vector *)slopes)[half] = (sums[0][half] + sums[1][half]) + (sums[2][half] + sums[3][half]);
    }
#pragma omp simd
    for (size_t lane = 0; lane < TILE; lane++) {
        slopes[lane] -= echo[lane] * lanes->start[k * TILE + lane] + lanes->pull[k * TILE + lane];
    }
}

/* Improves the rows by coordinate descent, and writes them one after another to `improved`. */
ML_VECTORISED static void improve_rows(const ml_factors *factors, const row_set *rows, float *room, float *improved)
{
    const size_t width = factors->u.columns;
    const tile lanes = load_tile(factors, rows, room);
    const float own = rows->own;
    float echo[TILE];
    float slopes[TILE];
    start_echo(factors, &lanes, own, echo);
    for (size_t step = 0; step < PASSES * factors->problem.modules; step++) {
        const size_t k = step % factors->problem.modules;
        const float shared = factors->curvature[k * width + k];
        const float *restrict start = lanes.start + k * TILE;
        float *restrict now = lanes.now + k * TILE;
        lane_slopes(factors, &lanes, echo, k, slopes);
#pragma omp simd
        for (size_t lane = 0; lane < TILE; lane++) {
            const float curvature = shared - own * start[lane] * start[lane];
            const float free = now[lane] - slopes[lane] / curvature;
            const float value = ((curvature > LEAST_CURVATURE * shared) & (free > LEAST_VALUE)) ? free : 0;
            echo[lane] += own * start[lane] * (value - now[lane]);
            now[lane] = value;
        }
    }
    for (size_t lane = 0; lane < rows->count; lane++) {
        for (size_t k = 0; k < width; k++) {
            improved[lane * width + k] = lanes.now[k * TILE + lane];
        }
    }
}

/* The lower triangle of the Gram matrix of every `stride`th row from `first`. */
static void gram_of_rows(const ml_matrix *factor, size_t first, size_t stride, float *gram)
{
    const int width = (int)factor->columns;
    if (first < factor->rows) {
        cblas_ssyrk(CblasRowMajor, CblasLower, CblasTrans, width, (int)((factor->rows - first + stride - 1) / stride),
                    1, ml_row(factor, first), (int)stride * width, 0, gram, width);
    }
}

/* Gram matrices are kept as their lower triangles. */
static size_t lower(size_t width, size_t k, size_t l)
{
    return MAX(k, l) * width + MIN(k, l);
}

/* The functions from here to the public ones are called by every thread of a team, and share out their loops. */

static void measure_mirnas(ml_factors *factors)
{
#pragma omp single
    gram_of_rows(&factors->u, 0, 1, factors->uu);
}

/* V'V is added up from parts in double precision, since a norm is a small difference of its large sums. */
ML_VECTORISED static void add_parts(const ml_factors *factors, size_t k)
{
    const size_t width = factors->v.columns;
    double *sums = memset(factors->vv + k * width, 0, width * sizeof(double));
    for (size_t part = 0; part < PARTS; part++) {
        const float *row = factors->part_vv + (part * width + k) * width;
        for (size_t l = 0; l < (k / ML_LANES + 1) * ML_LANES; l++) {
            sums[l] += row[l];
        }
    }
}

static void measure_block(ml_factors *factors, size_t block)
{
    const size_t width = factors->v.columns;
#pragma omp for
    for (size_t part = block; part < PARTS; part += BLOCKS) {
        gram_of_rows(&factors->v, part, PARTS, factors->part_vv + part * width * width);
    }
#pragma omp for schedule(static, 8)
    for (size_t k = 0; k < width; k++) {
        add_parts(factors, k);
    }
}

/* curvature = of_uu U'U + of_vv V'V */
static void set_curvature(ml_factors *factors, double of_uu, double of_vv)
{
    const size_t width = factors->u.columns;
#pragma omp for
    for (size_t k = 0; k < width; k++) {
        for (size_t l = 0; l < width; l++) {
            const double value = of_uu * factors->uu[lower(width, k, l)] + of_vv * factors->vv[lower(width, k, l)];
            factors->curvature[k * width + l] = value > LEAST_VALUE * LEAST_VALUE ? (float)value : 0;
        }
    }
}

typedef void gene_term(const ml_factors *factors, size_t gene, double *sums);

/* Adds up a vector for each gene. The parts are fixed, and so is the order in which they are added. */
static void sum_over_genes(ml_factors *factors, gene_term *term, double *sums)
{
    const size_t width = factors->v.columns;
#pragma omp for schedule(dynamic)
    for (size_t part = 0; part < PARTS; part++) {
        double *own = memset(factors->partial_sums + part * width, 0, width * sizeof(double));
        for (size_t gene = part * factors->v.rows / PARTS; gene < (part + 1) * factors->v.rows / PARTS; gene++) {
            term(factors, gene, own);
        }
    }
#pragma omp single
    for (size_t k = 0; k < width; k++) {
        sums[k] = 0;
        for (size_t part = 0; part < PARTS; part++) {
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
    g_autofree double *targets = g_new0(double, width);
    for (size_t k = 0; k < width; k++) {
        targets[k] = factors->ppi_fits[k] + scales[k];
        scales[k] = 1;
    }
    for (size_t pass = 0; pass < SCALE_PASSES; pass++) {
        for (size_t k = 0; k < factors->problem.modules; k++) {
            const double size = factors->vv[k * width + k];
            double shortfall = targets[k];
            for (size_t l = 0; l < factors->problem.modules; l++) {
                const double shared = factors->vv[lower(width, k, l)];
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
            factors->uu[k * width + l] = (float)(factors->uu[k * width + l] / (scales[k] * scales[l]));
        }
        for (size_t part = 0; part < PARTS; part++) {
            float *row = factors->part_vv + (part * width + k) * width;
            for (size_t l = 0; l <= k; l++) {
                row[l] = (float)(row[l] * scales[k] * scales[l]);
            }
        }
        add_parts(factors, k);
    }
}

static row_set mirna_rows(const ml_factors *factors, size_t first)
{
    return (row_set){false, (float)ml_factors_pair_weight(factors), 0, first, 1, MIN(TILE, factors->u.rows - first)};
}

static row_set gene_rows(const ml_factors *factors, size_t first, size_t stride)
{
    return (row_set){true,
                     (float)ml_factors_pair_weight(factors),
                     2 * (float)ml_factors_ppi_weight(factors),
                     first,
                     stride,
                     MIN(TILE, (factors->v.rows - first + stride - 1) / stride)};
}

static void prepare_mirnas(ml_factors *factors)
{
    set_curvature(factors, 0, ml_factors_pair_weight(factors));
}

static void prepare_genes(ml_factors *factors)
{
    set_curvature(factors, ml_factors_pair_weight(factors), 2 * ml_factors_ppi_weight(factors));
}

static float *own_room(const ml_factors *factors)
{
    return factors->rooms + ml_thread() * (3 * TILE + 1) * factors->u.columns;
}

static void improve_mirnas(ml_factors *factors)
{
    prepare_mirnas(factors);
#pragma omp for schedule(dynamic)
    for (size_t first = 0; first < factors->u.rows; first += TILE) {
        const row_set rows = mirna_rows(factors, first);
        improve_rows(factors, &rows, own_room(factors), ml_row(&factors->u, first));
    }
    measure_mirnas(factors);
}

static void improve_block(ml_factors *factors, size_t block)
{
    const size_t width = factors->v.columns;
    prepare_genes(factors);
#pragma omp for schedule(dynamic)
    for (size_t first = block; first < factors->v.rows; first += (size_t)TILE * BLOCKS) {
        const row_set rows = gene_rows(factors, first, BLOCKS);
        improve_rows(factors, &rows, own_room(factors), factors->pending + first / BLOCKS * width);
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
    g_autofree double *sums = g_new(double, factors->v.columns);
#pragma omp parallel num_threads(job->threads)
    {
        improve_mirnas(factors);
        for (size_t block = 0; block < BLOCKS; block++) {
            improve_block(factors, block);
        }
        if (factors->problem.ppi) {
            sum_over_genes(factors, add_ppi_fit, factors->ppi_fits);
            rescale(factors, sums);
        }
        measure_norms(factors, sums);
    }
}

static void write_gradient(const ml_factors *factors, row_set rows, const ml_matrix *gradient)
{
    const tile lanes = load_tile(factors, &rows, own_room(factors));
    float echo[TILE];
    float slopes[TILE];
    start_echo(factors, &lanes, rows.own, echo);
    for (size_t k = 0; k < factors->problem.modules; k++) {
        lane_slopes(factors, &lanes, echo, k, slopes);
        for (size_t lane = 0; lane < rows.count; lane++) {
            ml_row(gradient, rows.first + lane)[k] = slopes[lane];
        }
    }
}

void ml_factors_gradient(ml_factors *factors, const ml_matrix *by_u, const ml_matrix *by_v)
{
    prepare_mirnas(factors);
    for (size_t first = 0; first < factors->u.rows; first += TILE) {
        write_gradient(factors, mirna_rows(factors, first), by_u);
    }
    prepare_genes(factors);
    for (size_t first = 0; first < factors->v.rows; first += TILE) {
        write_gradient(factors, gene_rows(factors, first, 1), by_v);
    }
}
