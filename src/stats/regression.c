#include "stats/regression.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "base/simd.h"
#include "stats/testing.h"

enum { SMALL = 24, ACTIVE_PER_PASS = 6, MOST_PASSES = 16, MOST_ROUNDS = 2000 };
static const double RIDGE = 1e-9;          /* lets a singular matrix be factorised */
static const double MOST_INFLATION = 1e6;  /* of a coefficient's variance, before it counts as undetermined */
static const double LEAST_RESIDUAL = 1e-7; /* what single precision can tell from a perfect fit */

bool ml_regression_init(ml_job *job, ml_regression *problem, size_t capacity)
{
    *problem = (ml_regression){.own_gram = ml_new(job, double, capacity *capacity),
                               .cross = ml_new(job, double, capacity),
                               .penalty = ml_new(job, double, capacity),
                               .coefficients = ml_new(job, double, capacity),
                               .pull = ml_new(job, double, capacity),
                               .factor = ml_new(job, double, capacity *capacity),
                               .step = ml_new(job, double, capacity),
                               .active = ml_new(job, uint32_t, capacity)};
    return problem->own_gram && problem->cross && problem->penalty && problem->coefficients && problem->pull &&
           problem->factor && problem->step && problem->active;
}

void ml_regression_clear(ml_regression *problem)
{
    g_free(problem->own_gram);
    g_free(problem->cross);
    g_free(problem->penalty);
    g_free(problem->coefficients);
    g_free(problem->pull);
    g_free(problem->factor);
    g_free(problem->step);
    g_free(problem->active);
}

static void gather(const double *from, size_t stride, const uint32_t *chosen, size_t size, double *to)
{
    for (size_t row = 0; row < size; row++) {
        const double *source = from + chosen[row] * stride;
        for (size_t column = 0; column <= row; column++) {
            to[row * size + column] = to[column * size + row] = source[chosen[column]];
        }
    }
}

void ml_regression_gather(ml_regression *problem, const double *gram, size_t stride, const uint32_t *chosen,
                          size_t size)
{
    problem->size = size;
    problem->gram = size == stride ? gram : problem->own_gram;
    if (size < stride) {
        gather(gram, stride, chosen, size, problem->own_gram);
    }
}

ML_INLINE void move_coefficient(ml_regression *problem, size_t k, double value)
{
    const double change = value - problem->coefficients[k];
    const double *restrict row = problem->gram + k * problem->size;
    double *restrict pull = problem->pull;
    for (size_t n = 0; n < problem->size; n++) {
        pull[n] -= change * row[n];
    }
    problem->coefficients[k] = value;
}

/* One pass of coordinate descent. Returns the squared length of its largest step. */
ML_VECTORISED static double descend(ml_regression *problem)
{
    double largest = 0;
    for (size_t k = 0; k < problem->size; k++) {
        const double square = problem->gram[k * problem->size + k];
        const double old = problem->coefficients[k];
        const double free = problem->pull[k] + square * old;
        const double excess = (problem->nonpositive ? -free : fabs(free)) - problem->penalty[k];
        const double value = excess > 0 && square > 0 ? copysign(excess, free) / square : 0;
        if (value != old) {
            largest = MAX(largest, (value - old) * (value - old) * square);
            move_coefficient(problem, k, value);
        }
    }
    return largest;
}

/* Factorises the first `size` x `size` of problem->factor, in place. */
static bool factorise(ml_regression *problem, size_t size)
{
    for (size_t k = 0; k < size; k++) {
        double *diagonal = &problem->factor[k * size + k];
        *diagonal = *diagonal > 0 ? *diagonal * (1 + RIDGE) : RIDGE;
    }
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)size, problem->factor, (int)size) == 0;
}

static void solve_factorised(ml_regression *problem, size_t size, enum CBLAS_TRANSPOSE half)
{
    cblas_dtrsv(CblasColMajor, CblasLower, half, CblasNonUnit, (int)size, problem->factor, (int)size, problem->step, 1);
}

/* Solves a small system in place, for which a call to LAPACK would take longer than the arithmetic. */
ML_INLINE void eliminate(double *matrix, double *values, size_t size)
{
    double inverses[SMALL];
    for (size_t k = 0; k < size; k++) {
        matrix[k * size + k] *= 1 + RIDGE;
    }
    for (size_t k = 0; k < size; k++) {
        const double *pivot_row = matrix + k * size;
        inverses[k] = pivot_row[k] > 0 ? 1 / pivot_row[k] : 0;
        for (size_t row = k + 1; row < size; row++) {
            const double factor = pivot_row[row] * inverses[k];
            for (size_t column = row; column < size; column++) {
                matrix[row * size + column] -= factor * pivot_row[column];
            }
            values[row] -= factor * values[k];
        }
    }
    for (size_t k = size; k-- > 0;) {
        for (size_t column = k + 1; column < size; column++) {
            values[k] -= matrix[k * size + column] * values[column];
        }
        values[k] *= inverses[k];
    }
}

/* Steps to the optimum of the coefficients that are not 0, or as far as the first that would change sign.
 * Coordinate descent alone crawls along near-identical predictors. True where a coefficient stopped it. */
ML_VECTORISED static bool step_on_active_set(ml_regression *problem)
{
    size_t size = 0;
    for (uint32_t k = 0; k < problem->size; k++) {
        if (problem->coefficients[k] != 0) {
            problem->step[size] = problem->pull[k] - copysign(problem->penalty[k], problem->coefficients[k]);
            problem->active[size++] = k;
        }
    }
    gather(problem->gram, problem->size, problem->active, size, problem->factor);
    if (size <= SMALL) {
        eliminate(problem->factor, problem->step, size);
    } else if (factorise(problem, size)) {
        solve_factorised(problem, size, CblasNoTrans);
        solve_factorised(problem, size, CblasTrans);
    } else {
        return false;
    }
    double reach = 1;
    size_t stopper = size;
    for (size_t n = 0; n < size; n++) {
        const double to_zero = -problem->coefficients[problem->active[n]] / problem->step[n];
        if (to_zero > 0 && to_zero < reach && (problem->nonpositive || problem->penalty[problem->active[n]] > 0)) {
            reach = to_zero;
            stopper = n;
        }
    }
    for (size_t n = 0; n < size; n++) {
        const size_t k = problem->active[n];
        move_coefficient(problem, k, n == stopper ? 0 : problem->coefficients[k] + reach * problem->step[n]);
    }
    return stopper < size;
}

ML_VECTORISED static void start_pull(ml_regression *problem)
{
    memcpy(problem->pull, problem->cross, problem->size * sizeof(double));
    for (size_t k = 0; k < problem->size; k++) {
        const double start = problem->coefficients[k];
        if (start != 0) {
            problem->coefficients[k] = 0;
            move_coefficient(problem, k, start);
        }
    }
}

bool ml_lasso_solve(ml_regression *problem, double tolerance)
{
    start_pull(problem);
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        /* The exact step costs as much as one pass for every few active coefficients. */
        size_t active = 0;
        for (size_t k = 0; k < problem->size; k++) {
            active += problem->coefficients[k] != 0;
        }
        for (size_t pass = 0, passes = MIN(1 + (active ? active : problem->size) / ACTIVE_PER_PASS, MOST_PASSES);
             pass < passes; pass++) {
            if (descend(problem) <= tolerance * tolerance) {
                return true;
            }
        }
        while (step_on_active_set(problem)) {
        }
    }
    return false;
}

double ml_regression_explained(const ml_regression *problem)
{
    double explained = 0;
    for (size_t k = 0; k < problem->size; k++) {
        explained += problem->coefficients[k] * (problem->cross[k] + problem->pull[k]);
    }
    return explained;
}

void ml_regression_p_values(ml_regression *problem, size_t freedom, double *p_values)
{
    const size_t size = problem->size;
    for (size_t k = 0; k < size; k++) {
        p_values[k] = NAN;
    }
    if (size == 0 || size >= freedom) {
        return;
    }
    memcpy(problem->factor, problem->gram, size * size * sizeof(double));
    memcpy(problem->step, problem->cross, size * sizeof(double));
    if (!factorise(problem, size)) {
        return;
    }
    solve_factorised(problem, size, CblasNoTrans);
    const double residual = MAX(1 - cblas_ddot((int)size, problem->step, 1, problem->step, 1), LEAST_RESIDUAL);
    solve_factorised(problem, size, CblasTrans);
    LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', (int)size, problem->factor, (int)size);
    for (size_t k = 0; k < size; k++) {
        const double *column = problem->factor + k * size + k;
        const double inflation = cblas_ddot((int)(size - k), column, 1, column, 1);
        if (inflation < MOST_INFLATION) {
            const double left = (double)(freedom - size);
            p_values[k] = ml_t_p_value(problem->step[k] / sqrt(inflation * residual / left), left);
        }
    }
}
