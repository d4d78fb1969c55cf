#include "stats/tmm.h"

#include <math.h>

#include "base/simd.h"
#include "base/sort.h"

static const double RATIO_TRIM = 0.3;
static const double LEVEL_TRIM = 0.05;
static const double REFERENCE_QUANTILE = 0.75;
enum { SCRATCH_ROWS = ML_LANES + 4 };

/* Copies up to ML_LANES columns into rows of `tile`, so that each cache line of the matrix is read once. */
static size_t load_columns(const ml_matrix *counts, size_t first, float *tile)
{
    const size_t width = MIN(ML_LANES, counts->columns - first);
    for (size_t row = 0; row < counts->rows; row++) {
        for (size_t n = 0; n < width; n++) {
            const float value = ml_row(counts, row)[first + n];
            tile[n * counts->rows + row] = value > 0 ? value : 0;
        }
    }
    return width;
}

typedef struct {
    float value;
    size_t below, equal;
} ranked;

ML_VECTORISED static ranked at_rank(const float *values, size_t count, size_t rank, float *scratch)
{
    const float value = ml_select(memcpy(scratch, values, count * sizeof *values), count, rank);
    uint32_t below = 0;
    uint32_t equal = 0;
    for (size_t n = 0; n < count; n++) {
        below += values[n] < value;
        equal += values[n] == value;
    }
    return (ranked){value, below, equal};
}

static double upper_quartile(const float *values, size_t count, float *scratch)
{
    const double position = REFERENCE_QUANTILE * (double)(count - 1);
    const size_t rank = (size_t)position;
    const ranked low = at_rank(values, count, rank, scratch);
    float next = INFINITY;
    for (size_t n = 0; n < count; n++) {
        next = values[n] > low.value && values[n] < next ? values[n] : next;
    }
    const bool tied = low.below + low.equal > rank + 1 || rank + 1 == count;
    return tied ? low.value : low.value + (position - (double)rank) * (next - low.value);
}

/* The least and greatest value left after trimming a share from each end. Ties go by their mean rank. */
static void trim(const float *values, size_t count, double share, float *scratch, float *bounds)
{
    const size_t cut = (size_t)((double)count * share);
    const ranked low = at_rank(values, count, cut, scratch);
    const ranked high = at_rank(values, count, count - 1 - cut, scratch);
    bounds[0] = 2 * low.below + low.equal >= 2 * cut + 1 ? low.value : nextafterf(low.value, INFINITY);
    bounds[1] = 2 * high.below + high.equal + 1 <= 2 * (count - cut) ? high.value : nextafterf(high.value, -INFINITY);
}

/* Ratios and products rank as their logarithms do, so only the values that are kept need one. */
ML_VECTORISED static double log_factor(const float *sample, const float *reference, size_t rows, double sample_size,
                                       double reference_size, float *scratch)
{
    float *ratios = scratch;
    float *levels = scratch + rows;
    float *variances = scratch + 2 * rows;
    size_t count = 0;
    for (size_t n = 0; n < rows; n++) {
        ratios[count] = sample[n];
        levels[count] = reference[n];
        count += sample[n] > 0 && reference[n] > 0;
    }
    if (!count) {
        return 0;
    }
    for (size_t n = 0; n < count; n++) {
        const double own = ratios[n];
        const double other = levels[n];
        ratios[n] = (float)(own / other);
        levels[n] = (float)(own * other / (sample_size * reference_size));
        variances[n] = (float)(1 / own - 1 / sample_size + 1 / other - 1 / reference_size);
    }
    float ratio_bounds[2];
    float level_bounds[2];
    trim(ratios, count, RATIO_TRIM, scratch + 3 * rows, ratio_bounds);
    trim(levels, count, LEVEL_TRIM, scratch + 3 * rows, level_bounds);
#pragma omp simd
    for (size_t n = 0; n < count; n++) {
        const bool kept = (ratios[n] >= ratio_bounds[0]) & (ratios[n] <= ratio_bounds[1]) &
                          (levels[n] >= level_bounds[0]) & (levels[n] <= level_bounds[1]);
        levels[n] = (float)kept / variances[n];
        ratios[n] = logf(ratios[n]);
    }
    double total = 0;
    double weight = 0;
#pragma omp simd reduction(+ : total, weight)
    for (size_t n = 0; n < count; n++) {
        total += (double)levels[n] * ratios[n];
        weight += levels[n];
    }
    const double mean = total / weight + log(reference_size / sample_size);
    return isfinite(mean) ? mean : 0;
}

/* The sample whose upper quartile is the most typical; where most quartiles are 0, the one with most in it. */
static size_t choose_reference(const ml_matrix *counts, const double *quartiles)
{
    double mean = 0;
    size_t zeros = 0;
    for (size_t n = 0; n < counts->columns; n++) {
        mean += quartiles[n] / (double)counts->columns;
        zeros += quartiles[n] == 0;
    }
    size_t best = 0;
    double most = -INFINITY;
    for (size_t n = 0; n < counts->columns; n++) {
        double merit = 2 * zeros > counts->columns ? 0 : -fabs(quartiles[n] - mean);
        for (size_t row = 0; 2 * zeros > counts->columns && row < counts->rows; row++) {
            merit += ml_row(counts, row)[n] > 0 ? sqrtf(ml_row(counts, row)[n]) : 0;
        }
        best = merit > most ? n : best;
        most = MAX(most, merit);
    }
    return best;
}

bool ml_tmm_factors(ml_job *job, const ml_matrix *counts, const double *sizes, double *factors)
{
    const size_t rows = counts->rows;
    const size_t stride = (SCRATCH_ROWS * rows + ML_LANES) / ML_LANES * ML_LANES;
    g_autofree float *scratches = ml_new(job, float, stride *(size_t)job->threads);
    g_autofree float *reference = ml_new(job, float, rows);
    if (!scratches || !reference) {
        return false;
    }
    size_t chosen = 0;
    ml_job_stage(job, "Normalising", 2 * counts->columns);
    for (int pass = 0; pass < 2; pass++) { /* the quartiles, which choose the reference, then the factors against it */
#pragma omp parallel for num_threads(job->threads) schedule(dynamic)
        for (size_t first = 0; first < counts->columns; first += ML_LANES) {
            float *tile = scratches + stride * ml_thread();
            float *scratch = tile + ML_LANES * rows;
            const size_t width = ml_job_advance(job, ML_LANES) ? load_columns(counts, first, tile) : 0;
            for (size_t n = 0; n < width; n++) {
                factors[first + n] =
                    pass ? log_factor(tile + n * rows, reference, rows, sizes[first + n], sizes[chosen], scratch)
                         : upper_quartile(tile + n * rows, rows, scratch) / sizes[first + n];
            }
        }
        if (!ml_job_ok(job)) {
            return false;
        }
        chosen = pass ? chosen : choose_reference(counts, factors);
        for (size_t row = 0; row < rows; row++) {
            reference[row] = ml_row(counts, row)[chosen];
        }
    }
    double mean = 0;
    for (size_t n = 0; n < counts->columns; n++) {
        mean += factors[n] / (double)counts->columns;
    }
    for (size_t n = 0; n < counts->columns; n++) {
        factors[n] = exp(factors[n] - mean);
    }
    return true;
}

double ml_tmm_factor(const ml_matrix *counts, size_t column, double size, const float *reference, double reference_size)
{
    g_autofree float *sample = g_new(float, (SCRATCH_ROWS - ML_LANES + 1) * counts->rows);
    for (size_t row = 0; row < counts->rows; row++) {
        sample[row] = ml_row(counts, row)[column];
    }
    return exp(log_factor(sample, reference, counts->rows, size, reference_size, sample + counts->rows));
}
