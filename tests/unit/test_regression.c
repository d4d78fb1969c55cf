#include "testing.h"

#include "stats/regression.h"

enum { MOST = 40, SAMPLES = 25 };

/* Predictors that share `likeness` of their variance; the last repeats the first exactly. */
static void draw_problem(gsl_rng *random, size_t size, double likeness, ml_regression *problem)
{
    double x[MOST][SAMPLES];
    double y[SAMPLES];
    for (size_t n = 0; n < SAMPLES; n++) {
        const double common = ml_random_normal(random);
        y[n] = (common + ml_random_normal(random)) / sqrt(SAMPLES);
        for (size_t k = 0; k < size; k++) {
            const double own =
                (sqrt(likeness) * common + sqrt(1 - likeness) * ml_random_normal(random)) / sqrt(SAMPLES);
            x[k][n] = k && k + 1 == size ? x[0][n] : own;
        }
    }
    problem->size = size;
    problem->gram = problem->own_gram;
    memset(problem->own_gram, 0, size * size * sizeof(double));
    for (size_t k = 0; k < size; k++) {
        problem->cross[k] = problem->coefficients[k] = 0;
        for (size_t n = 0; n < SAMPLES; n++) {
            problem->cross[k] += x[k][n] * y[n];
            for (size_t l = 0; l < size; l++) {
                problem->own_gram[k * size + l] += x[k][n] * x[l][n];
            }
        }
    }
}

/* The conditions that define the optimum, with more predictors than samples and near-identical ones too. */
static void lasso_meets_its_optimality_conditions(void **state)
{
    (void)state;
    mirloom_error error;
    g_auto(ml_job) job = test_job(&error);
    g_autoptr(gsl_rng) random = ml_random_new(&job, "test", 0);
    g_auto(ml_regression) problem = {0};
    assert_true(ml_regression_init(&job, &problem, MOST));
    const double likenesses[] = {0, 0.9, 0.9999};
    for (size_t trial = 0; trial < 300; trial++) {
        const size_t size = 1 + trial % MOST;
        draw_problem(random, size, likenesses[trial % 3], &problem);
        const double level = pow(10, -4 * gsl_rng_uniform(random));
        for (size_t k = 0; k < size; k++) {
            problem.penalty[k] = level * (0.5 + gsl_rng_uniform(random));
        }
        problem.nonpositive = trial % 7 < 3;
        assert_true(ml_lasso_solve(&problem, 1e-9));
        for (size_t k = 0; k < size; k++) {
            double pull = problem.cross[k];
            for (size_t l = 0; l < size; l++) {
                pull -= problem.gram[k * size + l] * problem.coefficients[l];
            }
            if (problem.coefficients[k] == 0) {
                assert_true((problem.nonpositive ? -pull : fabs(pull)) <= problem.penalty[k] + 1e-7);
            } else {
                assert_true(!problem.nonpositive || problem.coefficients[k] < 0);
                assert_near(pull, copysign(problem.penalty[k], problem.coefficients[k]), 1e-7);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lasso_meets_its_optimality_conditions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
