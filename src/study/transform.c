#include "study/transform.h"

#include <math.h>

#include "base/simd.h"
#include "stats/tmm.h"

static const char *const SCALE_NAMES[] = {"counts", "linear", "log"};
static const double MILLION = 1e6;
static const double EXPRESSED_SHARE = 0.2;
static const double LEAST_READS = 5;
static const double HIGHEST_LOG = 100;         /* no logarithm of expression comes near it */
static const double HIGHEST_SIGNED_LOG = 1000; /* arrays with their background subtracted are linear and signed */
static const double LINEAR_SKEW = 20;          /* the greatest value over the mean, which logged tables stay below */
enum { LEAST_ROWS_TO_NORMALISE = 20, COLUMN_TILE = 256 };

typedef struct {
    double total;
    size_t nonzero, whole, zero;
    float least, most;
} summary;

ML_VECTORISED static summary summarise_row(const float *values, size_t count)
{
    float total = 0;
    uint32_t nonzero = 0;
    uint32_t whole = 0;
    uint32_t zero = 0;
    float least = INFINITY;
    float most = -INFINITY;
#pragma omp simd reduction(+ : total, nonzero, whole, zero) reduction(min : least) reduction(max : most)
    for (size_t n = 0; n < count; n++) {
        const float value = values[n];
        total += value > 0 ? value : 0;
        nonzero += value > 0;
        whole += (value > 0) & (value == rintf(value));
        zero += value == 0;
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    return (summary){total, nonzero, whole, zero, least, most};
}

static summary summarise(const ml_job *job, const ml_matrix *values)
{
    g_autofree summary *rows = g_new(summary, values->rows);
#pragma omp parallel for num_threads(job->threads)
    for (size_t row = 0; row < values->rows; row++) {
        rows[row] = summarise_row(ml_row(values, row), values->columns);
    }
    summary all = {.least = INFINITY, .most = -INFINITY};
    for (const summary *row = rows; row < rows + values->rows; row++) {
        all = (summary){all.total + row->total, all.nonzero + row->nonzero, all.whole + row->whole,
                        all.zero + row->zero,   MIN(all.least, row->least), MAX(all.most, row->most)};
    }
    return all;
}

ml_scale ml_scale_of(ml_job *job, const ml_matrix *values, const char *choice)
{
    for (ml_scale scale = ML_COUNTS; scale <= ML_LOGGED; scale++) {
        if (g_str_equal(choice, SCALE_NAMES[scale])) {
            return scale;
        }
    }
    const summary all = summarise(job, values);
    const bool skewed = all.most * (double)all.nonzero > LINEAR_SKEW * all.total;
    if (all.least < 0) {
        return all.most > HIGHEST_SIGNED_LOG && all.most > -all.least ? ML_LINEAR : ML_LOGGED;
    }
    if (all.most <= HIGHEST_LOG && !skewed) {
        return all.whole == all.nonzero && all.zero ? ML_COUNTS : ML_LOGGED;
    }
    return 2 * all.whole >= all.nonzero ? ML_COUNTS : ML_LINEAR; /* RSEM's and salmon's counts have some fractions */
}

ML_VECTORISED static void add_positive(const float *restrict row, size_t count, double *restrict totals)
{
    for (size_t n = 0; n < count; n++) {
        totals[n] += row[n] > 0 ? row[n] : 0;
    }
}

/* Each sample's total, never 0. */
static double *library_sizes(const ml_job *job, const ml_matrix *values, double *mean)
{
    double *totals = g_new0(double, values->columns);
#pragma omp parallel for num_threads(job->threads)
    for (size_t first = 0; first < values->columns; first += COLUMN_TILE) {
        for (size_t row = 0; row < values->rows; row++) {
            add_positive(ml_row(values, row) + first, MIN(COLUMN_TILE, values->columns - first), totals + first);
        }
    }
    *mean = 0;
    for (size_t n = 0; n < values->columns; n++) {
        *mean += totals[n] / (double)values->columns;
    }
    *mean = *mean > 0 ? *mean : 1;
    for (size_t n = 0; n < values->columns; n++) {
        totals[n] = totals[n] > 0 ? totals[n] : *mean;
    }
    return totals;
}

ML_VECTORISED static size_t count_at_least(const float *row, const float *floors, size_t count)
{
    uint32_t found = 0;
    for (size_t n = 0; n < count; n++) {
        found += row[n] >= floors[n];
    }
    return found;
}

void ml_mark_expressed(ml_job *job, const ml_matrix *values, ml_scale scale, bool *expressed)
{
    double mean_size = 0;
    g_autofree double *sizes = scale == ML_LOGGED ? NULL : library_sizes(job, values, &mean_size);
    const float above_least = scale == ML_LOGGED ? nextafterf(summarise(job, values).least, INFINITY) : 0;
    g_autofree float *floors = g_new(float, values->columns);
    for (size_t n = 0; n < values->columns; n++) {
        floors[n] = sizes ? (float)(sizes[n] * MAX(1 / MILLION, scale == ML_COUNTS ? LEAST_READS / mean_size : 0))
                          : above_least;
    }
#pragma omp parallel for num_threads(job->threads)
    for (size_t row = 0; row < values->rows; row++) {
        expressed[row] = (double)count_at_least(ml_row(values, row), floors, values->columns) >=
                         EXPRESSED_SHARE * (double)values->columns;
    }
}

ML_VECTORISED static void log_row(float *restrict row, const float *restrict factors, float offset, size_t count)
{
#pragma omp simd
    for (size_t n = 0; n < count; n++) {
        const float scaled = row[n] * factors[n];
        row[n] = logf((scaled < 0 ? 0 : scaled) + offset) * (float)M_LOG2E;
    }
}

static void log_per_million(const ml_job *job, const ml_matrix *values, const double *sizes, double offset)
{
    g_autofree float *factors = g_new(float, values->columns);
    for (size_t n = 0; n < values->columns; n++) {
        factors[n] = (float)MIN(MILLION / sizes[n], FLT_MAX);
    }
#pragma omp parallel for num_threads(job->threads)
    for (size_t row = 0; row < values->rows; row++) {
        log_row(ml_row(values, row), factors, (float)offset, values->columns);
    }
}

json_t *ml_transform(ml_job *job, ml_matrix *values, ml_scale scale, const char *what)
{
    if (scale == ML_LOGGED) {
        ml_job_note(job, "%s: the values are taken to be logged already, and stay as they are.", what);
        return json_pack("{ss}", "scale", SCALE_NAMES[scale]);
    }
    double mean_size = 0;
    g_autofree double *sizes = library_sizes(job, values, &mean_size);
    g_autofree double *tmm = g_new(double, values->columns);
    /* The total of a few features says more about those features than about the library. */
    const bool normalised = values->rows >= LEAST_ROWS_TO_NORMALISE;
    if (normalised && !ml_tmm_factors(job, values, sizes, tmm)) {
        return NULL;
    }
    const double offset = scale == ML_COUNTS ? MAX(1, MILLION / mean_size) : 1;
    json_t *effective_sizes = json_array();
    for (size_t n = 0; n < values->columns; n++) {
        sizes[n] = normalised ? sizes[n] * tmm[n] : mean_size;
        json_array_append_new(effective_sizes, json_real(sizes[n]));
    }
    log_per_million(job, values, sizes, offset);
    ml_job_note(job, "%s: the values are taken to be %s, and become log2(per million + %.3g), %s.", what,
                SCALE_NAMES[scale], offset,
                normalised ? "with TMM library sizes" : "with too few rows to tell library sizes from");
    return json_pack("{ss sb sf sf so}", "scale", SCALE_NAMES[scale], "normalised", normalised, "offset", offset,
                     "mean_library_size", mean_size, "library_sizes", effective_sizes);
}

/* The size of a new sample's library, such that it has no trimmed mean of M values against the study's mean sample. */
static void sizes_against_means(const ml_job *job, const ml_matrix *values, const double *means, double offset,
                                double *sizes)
{
    g_autofree float *reference = g_new(float, values->rows);
    for (size_t row = 0; row < values->rows; row++) {
        reference[row] = (float)CLAMP(exp2(means[row]) - offset, 0, MILLION);
    }
#pragma omp parallel for num_threads(job->threads)
    for (size_t n = 0; n < values->columns; n++) {
        sizes[n] *= ml_tmm_factor(values, n, sizes[n], reference, MILLION);
    }
}

bool ml_transform_again(ml_job *job, const ml_matrix *values, const json_t *record, const double *means,
                        const char *path)
{
    const char *scale = json_string_value(json_object_get(record, "scale"));
    const bool was_logged = g_strcmp0(scale, SCALE_NAMES[ML_LOGGED]) == 0;
    const bool was_linear = json_object_get(record, "offset") != NULL;
    const summary all = summarise(job, values);
    double highest_mean = -INFINITY;
    for (size_t row = 0; row < values->rows; row++) {
        highest_mean = MAX(highest_mean, means[row]);
    }
    const double mean_size = json_number_value(json_object_get(record, "mean_library_size"));
    const bool too_high = was_logged && all.most > HIGHEST_LOG && highest_mean < HIGHEST_LOG / 2;
    const bool too_low = was_linear && ml_scale_of(job, values, "auto") == ML_LOGGED &&
                         exp2(highest_mean) / MILLION * mean_size > HIGHEST_LOG;
    if (too_high || too_low) {
        return ml_bad_input(job->error, path, 0,
                            "Its values look %s, and the model was fitted to %s ones. Give them on that scale.",
                            too_high ? "linear" : "logged", too_high ? "logged" : "linear");
    }
    if (!was_linear) {
        return true;
    }
    const double offset = json_number_value(json_object_get(record, "offset"));
    const bool normalised = json_is_true(json_object_get(record, "normalised"));
    g_autofree double *sizes = library_sizes(job, values, &(double){0});
    if (normalised) {
        sizes_against_means(job, values, means, offset, sizes);
    }
    for (size_t n = 0; !normalised && n < values->columns; n++) {
        sizes[n] = mean_size;
    }
    log_per_million(job, values, sizes, offset);
    return true;
}
