/* Improves rows of U or V by coordinate descent, a tile of them side by side. */
#include "methods/factors/solver.h"

enum { PASSES = 2 };
static const float LEAST_CURVATURE = 1e-5F; /* as a share of the shared matrix's, below which it is rounding */
static const float LEAST_VALUE = 1e-10F;    /* products of smaller ones would be subnormal, and slow */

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

/* The same rows with one in each lane: modules x ML_FACTOR_TILE. */
typedef struct {
    float *start, *now, *pull;
} tile;

ML_INLINE void add_mirna_pull(const ml_factors *factors, const row_set *rows, size_t mirna, float *pull)
{
    const ml_sparse *targets = &factors->by_mirna;
    for (size_t at = targets->starts[mirna]; at < targets->starts[mirna + 1]; at++) {
        ml_add_scaled(pull, pair_pull(factors, rows->pair_weight, factors->origins[at]),
                      ml_row(&factors->v, targets->indices[at]), factors->v.columns);
    }
}

ML_INLINE void add_gene_pull(const ml_factors *factors, const row_set *rows, size_t gene, float *pull)
{
    const ml_sparse *pairs = factors->problem.pairs;
    const ml_sparse *ppi = factors->problem.ppi;
    for (size_t at = pairs->starts[gene]; at < pairs->starts[gene + 1]; at++) {
        ml_add_scaled(pull, pair_pull(factors, rows->pair_weight, at), ml_row(&factors->u, pairs->indices[at]),
                      factors->u.columns);
    }
    if (ppi) {
        ml_add_rows(pull, rows->own, &factors->v, ppi->indices + ppi->starts[gene], ml_sparse_row_size(ppi, gene));
    }
}

/* `room` holds 3 x ML_FACTOR_TILE + 1 rows. */
ML_VECTORISED static tile load_tile(const ml_factors *factors, const row_set *rows, float *room)
{
    const size_t width = factors->u.columns;
    const tile lanes = {room, room + width * ML_FACTOR_TILE, room + 2 * width * ML_FACTOR_TILE};
    float *pull = room + 3 * width * ML_FACTOR_TILE;
    if (rows->count < ML_FACTOR_TILE) {
        memset(room, 0, 3 * width * ML_FACTOR_TILE * sizeof *room);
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
            lanes.start[k * ML_FACTOR_TILE + lane] = start[k];
            lanes.pull[k * ML_FACTOR_TILE + lane] = pull[k];
        }
    }
    memcpy(lanes.now, lanes.start, width * ML_FACTOR_TILE * sizeof *room);
    return lanes;
}

/* own s'x for each lane, as the rows start. */
ML_INLINE void start_echo(const ml_factors *factors, const tile *lanes, float own, float *echo)
{
    memset(echo, 0, ML_FACTOR_TILE * sizeof *echo);
    for (const float *start = lanes->start; start < lanes->start + factors->problem.modules * ML_FACTOR_TILE;
         start += ML_FACTOR_TILE) {
#pragma omp simd
        for (size_t lane = 0; lane < ML_FACTOR_TILE; lane++) {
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
    for (size_t lane = 0; lane < ML_FACTOR_TILE; lane++) {
        slopes[lane] -= echo[lane] * lanes->start[k * ML_FACTOR_TILE + lane] + lanes->pull[k * ML_FACTOR_TILE + lane];
    }
}

/* Improves the rows by coordinate descent, and writes them one after another to `improved`. */
ML_VECTORISED static void improve_rows(const ml_factors *factors, const row_set *rows, float *room, float *improved)
{
    const size_t width = factors->u.columns;
    const tile lanes = load_tile(factors, rows, room);
    const float own = rows->own;
    float echo[ML_FACTOR_TILE];
    float slopes[ML_FACTOR_TILE];
    start_echo(factors, &lanes, own, echo);
    for (size_t step = 0; step < PASSES * factors->problem.modules; step++) {
        const size_t k = step % factors->problem.modules;
        const float shared = factors->curvature[k * width + k];
        const float *restrict start = lanes.start + k * ML_FACTOR_TILE;
        float *restrict now = lanes.now + k * ML_FACTOR_TILE;
        lane_slopes(factors, &lanes, echo, k, slopes);
#pragma omp simd
        for (size_t lane = 0; lane < ML_FACTOR_TILE; lane++) {
            const float curvature = shared - own * start[lane] * start[lane];
            const float free = now[lane] - slopes[lane] / curvature;
            const float value = ((curvature > LEAST_CURVATURE * shared) & (free > LEAST_VALUE)) ? free : 0;
            echo[lane] += own * start[lane] * (value - now[lane]);
            now[lane] = value;
        }
    }
    for (size_t lane = 0; lane < rows->count; lane++) {
        for (size_t k = 0; k < width; k++) {
            improved[lane * width + k] = lanes.now[k * ML_FACTOR_TILE + lane];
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
                of_uu * factors->uu[ml_lower(width, k, l)] + of_vv * factors->vv[ml_lower(width, k, l)];
            factors->curvature[k * width + l] = value > LEAST_VALUE * LEAST_VALUE ? (float)value : 0;
        }
    }
}

static row_set mirna_rows(const ml_factors *factors, size_t first)
{
    return (row_set){false, (float)ml_factors_pair_weight(factors),      0, first,
                     1,     MIN(ML_FACTOR_TILE, factors->u.rows - first)};
}

static row_set gene_rows(const ml_factors *factors, size_t first, size_t stride)
{
    return (row_set){true,
                     (float)ml_factors_pair_weight(factors),
                     2 * (float)ml_factors_ppi_weight(factors),
                     first,
                     stride,
                     MIN(ML_FACTOR_TILE, (factors->v.rows - first + stride - 1) / stride)};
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
    return factors->rooms + ml_thread() * (3 * ML_FACTOR_TILE + 1) * factors->u.columns;
}

void ml_improve_mirnas(ml_factors *factors)
{
    prepare_mirnas(factors);
#pragma omp for schedule(dynamic)
    for (size_t first = 0; first < factors->u.rows; first += ML_FACTOR_TILE) {
        const row_set rows = mirna_rows(factors, first);
        improve_rows(factors, &rows, own_room(factors), ml_row(&factors->u, first));
    }
}

void ml_improve_block(ml_factors *factors, size_t block)
{
    const size_t width = factors->v.columns;
    prepare_genes(factors);
#pragma omp for schedule(dynamic)
    for (size_t first = block; first < factors->v.rows; first += (size_t)ML_FACTOR_TILE * ML_FACTOR_BLOCKS) {
        const row_set rows = gene_rows(factors, first, ML_FACTOR_BLOCKS);
        improve_rows(factors, &rows, own_room(factors), factors->pending + first / ML_FACTOR_BLOCKS * width);
    }
#pragma omp for
    for (size_t gene = block; gene < factors->v.rows; gene += ML_FACTOR_BLOCKS) {
        memcpy(ml_row(&factors->v, gene), factors->pending + gene / ML_FACTOR_BLOCKS * width, width * sizeof(float));
    }
}

static void write_gradient(const ml_factors *factors, row_set rows, const ml_matrix *gradient)
{
    const tile lanes = load_tile(factors, &rows, own_room(factors));
    float echo[ML_FACTOR_TILE];
    float slopes[ML_FACTOR_TILE];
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
    for (size_t first = 0; first < factors->u.rows; first += ML_FACTOR_TILE) {
        write_gradient(factors, mirna_rows(factors, first), by_u);
    }
    prepare_genes(factors);
    for (size_t first = 0; first < factors->v.rows; first += ML_FACTOR_TILE) {
        write_gradient(factors, gene_rows(factors, first, 1), by_v);
    }
}
