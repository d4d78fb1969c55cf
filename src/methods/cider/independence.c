/* Subsets that share their first members share the work of conditioning on them, as a Cholesky factor grows a row at a
 * time. The last member then costs a few operations. */
#include "methods/cider/independence.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/simd.h"

enum { WITH_A, WITH_B, VARIANCE, FACTOR, VECTORS };

bool ml_subsets_init(ml_job *job, ml_subsets *subsets, const ml_matrix *correlations, size_t capacity)
{
    *subsets = (ml_subsets){correlations,
                            capacity,
                            .members = ml_new(job, uint32_t, capacity),
                            .ranking = ml_new(job, uint64_t, capacity + 1),
                            .gathered = ml_new(job, bool, capacity),
                            .among = ml_new(job, float, capacity *capacity),
                            .levels = ml_new(job, double, capacity *ML_MOST_DEPTH *VECTORS)};
    return subsets->members && subsets->ranking && subsets->gathered && subsets->among && subsets->levels;
}

void ml_subsets_clear(ml_subsets *subsets)
{
    g_free(subsets->members);
    g_free(subsets->ranking);
    g_free(subsets->gathered);
    g_free(subsets->among);
    g_free(subsets->levels);
}

static double *vector_at(const ml_subsets *subsets, size_t level, size_t which)
{
    return subsets->levels + (level * VECTORS + which) * subsets->count;
}

void ml_subsets_choose(ml_subsets *subsets, size_t a, size_t b, const ml_sparse *edges, size_t end, size_t most,
                       size_t first)
{
    const float *with_a = ml_row(subsets->correlations, a);
    const float *with_b = ml_row(subsets->correlations, b);
    size_t others = 0;
    for (size_t at = edges->starts[end]; at < edges->starts[end + 1]; at++) {
        const uint32_t node = edges->indices[at];
        const float relevance = node == first ? 2 : fabsf(with_a[node] * with_b[node]);
        const uint64_t key = (uint64_t)(relevance * 1e9F) << 32 | node;
        if (node != a && node != b) {
            size_t place = others;
            for (; place > 0 && subsets->ranking[place - 1] < key; place--) {
                subsets->ranking[place] = subsets->ranking[place - 1];
            }
            subsets->ranking[place] = key;
            others = MIN(others + 1, most);
        }
    }
    subsets->a = a;
    subsets->b = b;
    subsets->count = others;
    for (size_t n = 0; n < subsets->count; n++) {
        const uint32_t node = subsets->members[n] = (uint32_t)subsets->ranking[n];
        vector_at(subsets, 0, WITH_A)[n] = with_a[node];
        vector_at(subsets, 0, WITH_B)[n] = with_b[node];
        vector_at(subsets, 0, VARIANCE)[n] = 1;
        subsets->gathered[n] = false;
    }
}

/* The variances and the covariance of a and b, given the members so far. */
typedef struct {
    double aa, bb, ab;
} pair;

ML_VECTORISED static double least_of_last(const ml_subsets *subsets, size_t level, pair left, size_t from, size_t to)
{
    const double *a = vector_at(subsets, level, WITH_A);
    const double *b = vector_at(subsets, level, WITH_B);
    const double *v = vector_at(subsets, level, VARIANCE);
    double least = INFINITY;
#pragma omp simd reduction(min : least)
    for (size_t n = from; n < to; n++) {
        const double ab = left.ab * v[n] - a[n] * b[n];
        const double aa = left.aa * v[n] - a[n] * a[n];
        const double bb = left.bb * v[n] - b[n] * b[n];
        const double squared = ab * ab / (aa * bb);
        const bool valid = (v[n] > ML_DETERMINED) & (aa > ML_DETERMINED * v[n]) & (bb > ML_DETERMINED * v[n]);
        least = (valid & (squared < least)) ? squared : least;
    }
    return least;
}

/* Fills the next level, for the members after `chosen`. */
ML_VECTORISED static pair condition_on(const ml_subsets *subsets, size_t level, size_t chosen, pair left)
{
    float *row = subsets->among + chosen * subsets->count;
    for (size_t n = chosen + 1; !subsets->gathered[chosen] && n < subsets->count; n++) {
        row[n] = ml_row(subsets->correlations, subsets->members[chosen])[subsets->members[n]];
    }
    subsets->gathered[chosen] = true;
    double *factor = vector_at(subsets, level, FACTOR);
    const double scale = 1 / sqrt(vector_at(subsets, level, VARIANCE)[chosen]);
    const double a = vector_at(subsets, level, WITH_A)[chosen] * scale;
    const double b = vector_at(subsets, level, WITH_B)[chosen] * scale;
    const size_t count = subsets->count;
#pragma omp simd
    for (size_t n = chosen + 1; n < count; n++) {
        factor[n] = row[n] * scale;
    }
    for (size_t earlier = 0; earlier < level; earlier++) {
        const double *other = vector_at(subsets, earlier, FACTOR);
        const double weight = other[chosen] * scale;
#pragma omp simd
        for (size_t n = chosen + 1; n < count; n++) {
            factor[n] -= weight * other[n];
        }
    }
    const double *now = vector_at(subsets, level, 0);
    double *next = vector_at(subsets, level + 1, 0);
#pragma omp simd
    for (size_t n = chosen + 1; n < count; n++) {
        next[WITH_A * count + n] = now[WITH_A * count + n] - a * factor[n];
        next[WITH_B * count + n] = now[WITH_B * count + n] - b * factor[n];
        next[VARIANCE * count + n] = now[VARIANCE * count + n] - factor[n] * factor[n];
    }
    return (pair){left.aa - a * a, left.bb - b * b, left.ab - a * b};
}

double ml_subsets_least(ml_subsets *subsets, size_t size, size_t from, size_t to, double enough)
{
    pair left[ML_MOST_DEPTH] = {{1, 1, ml_row(subsets->correlations, subsets->a)[subsets->b]}};
    size_t next[ML_MOST_DEPTH] = {from};
    if (size == 1) {
        return least_of_last(subsets, 0, left[0], from, MIN(to, subsets->count));
    }
    double least = INFINITY;
    for (size_t level = 0; least > enough;) {
        const size_t chosen = next[level]++;
        if (chosen + size - level > subsets->count || (level == 0 && chosen >= to)) {
            if (level-- == 0) {
                break;
            }
        } else if (vector_at(subsets, level, VARIANCE)[chosen] > ML_DETERMINED) {
            left[level + 1] = condition_on(subsets, level, chosen, left[level]);
            if (level + 2 == size) {
                least = fmin(least, least_of_last(subsets, level + 1, left[level + 1], chosen + 1, subsets->count));
            } else {
                next[++level] = chosen + 1;
            }
        }
    }
    return least;
}

double ml_fisher_z(double squared_correlation, size_t freedom, size_t size)
{
    return squared_correlation < 1 ? sqrt((double)(freedom - size - 2)) * atanh(sqrt(squared_correlation)) : INFINITY;
}

double ml_independence_limit(double alpha, size_t freedom, size_t size)
{
    return pow(tanh(gsl_cdf_ugaussian_Qinv(alpha / 2) / sqrt((double)(freedom - size - 2))), 2);
}
