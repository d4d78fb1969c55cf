/* TaLasso: for each gene, minimise |y - y0 + Z b|^2 + lambda sum(b) over b >= 0 and a free intercept, where Z holds
 * its candidates. lambda is the share kappa of the least penalty that selects nothing, for any gene or for this one.
 *
 * The solver works on rows of length 1, so a penalty is divided by the two lengths. Each fold starts from the whole
 * study's solution, and so takes about one step. */
#include <math.h>

#include "base/random.h"
#include "methods/method.h"
#include "methods/talasso/folds.h"
#include "stats/regression.h"
#include "stats/testing.h"

enum { KAPPAS = 8, MOST_TO_LEAVE_ONE_OUT = 200, USUAL_FOLDS = 10, CHUNK = 32 };
static const double KAPPA[KAPPAS] = {1 / 2.0, 1 / 3.0, 1 / 5.0, 1 / 10.0, 1 / 20.0, 1 / 50.0, 1 / 100.0, 1 / 10000.0};
static const double EXACT = 1e-10;
static const double CLOSE = 1e-7; /* for a fold, whose only use is its error */
/* Beyond this many pairs, folds start from the last kappa, to save memory. */
static const size_t MOST_STARTS = (size_t)1 << 23;

typedef struct {
    ml_job *job;
    const mirloom_study *study;
    bool global;
    ml_sparse all_pairs;
    const ml_sparse *pairs;
    ml_standardised x, y;
    ml_products whole;
    bool solved;
} model;

static void model_clear(model *fit)
{
    ml_sparse_clear(&fit->all_pairs);
    ml_standardised_clear(&fit->x);
    ml_standardised_clear(&fit->y);
    ml_products_clear(&fit->whole);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(model, model_clear)

/* Half the least lambda that selects nothing for this gene, on the tables' scale. */
static double gene_limit(const model *fit, const ml_products *products, size_t gene)
{
    double limit = 0;
    for (size_t at = fit->pairs->starts[gene]; at < fit->pairs->starts[gene + 1]; at++) {
        limit = MAX(limit, -products->cross[at] * fit->x.lengths[fit->pairs->indices[at]]);
    }
    return limit * fit->y.lengths[gene];
}

static double global_limit(const model *fit, const ml_products *products)
{
    double limit = 0;
#pragma omp parallel for num_threads(fit->job->threads) reduction(max : limit)
    for (size_t gene = 0; gene < fit->pairs->rows; gene++) {
        limit = fmax(limit, gene_limit(fit, products, gene));
    }
    return limit;
}

/* One pass over the genes, for some values of kappa from the largest down. */
typedef struct {
    const ml_products *products;
    const double *kappas;
    size_t count;
    const float *starts; /* count x pairs, or NULL to start each kappa from the last */
    float *solutions;    /* likewise, or NULL */
    const ml_fold *fold; /* with `errors`, genes x count, to which each gene's error in the fold is added; or NULL */
    double *errors;
} pass;

static bool solve_gene(const model *fit, const pass *plan, double overall_limit, size_t gene, ml_regression *problem,
                       double *room)
{
    const size_t first = fit->pairs->starts[gene];
    const size_t size = ml_sparse_row_size(fit->pairs, gene);
    const uint32_t *mirnas = fit->pairs->indices + first;
    const double own_limit = gene_limit(fit, plan->products, gene);
    const double length = fit->y.lengths[gene];
    bool solved = true;
    bool loaded = false;
    memset(problem->coefficients, 0, size * sizeof(double));
    for (size_t k = 0; k < plan->count; k++) {
        const double half_lambda = plan->kappas[k] * (fit->global ? overall_limit : own_limit);
        const size_t place = k * ml_sparse_count(fit->pairs) + first;
        if (half_lambda < own_limit) {
            if (!loaded) {
                ml_regression_gather(problem, plan->products->gram, fit->pairs->columns, mirnas, size);
                memcpy(problem->cross, plan->products->cross + first, size * sizeof(double));
                loaded = true;
            }
            for (size_t n = 0; n < size; n++) {
                problem->penalty[n] = half_lambda / (length * MAX(fit->x.lengths[mirnas[n]], DBL_MIN));
                problem->coefficients[n] = plan->starts ? plan->starts[place + n] : problem->coefficients[n];
            }
            solved &= ml_lasso_solve(problem, plan->fold ? CLOSE : EXACT);
        }
        for (size_t n = 0; plan->solutions && n < size; n++) {
            plan->solutions[place + n] = (float)problem->coefficients[n];
        }
        if (plan->fold) {
            plan->errors[gene * plan->count + k] +=
                length * length *
                ml_fold_error(plan->fold, gene, mirnas, problem->coefficients, loaded ? size : 0, room);
        }
    }
    return solved;
}

static bool run_pass(model *fit, const pass *plan)
{
    const double limit = fit->global ? global_limit(fit, plan->products) : 0;
    const size_t widest = ml_sparse_widest(fit->pairs);
    bool solved = true;
#pragma omp parallel num_threads(fit->job->threads) reduction(&& : solved)
    {
        g_auto(ml_regression) problem = {0};
        g_autofree double *room = ml_new(fit->job, double, plan->fold ? plan->fold->size : 1);
        const bool ready = ml_regression_init(fit->job, &problem, widest) && room;
        problem.nonpositive = true;
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < fit->pairs->rows; first += CHUNK) {
            for (size_t gene = first,
                        end = ready && ml_job_advance(fit->job, CHUNK) ? MIN(first + CHUNK, fit->pairs->rows) : 0;
                 gene < end; gene++) {
                solved = solve_gene(fit, plan, limit, gene, &problem, room) && solved;
            }
        }
    }
    fit->solved &= solved || plan->fold;
    return ml_job_ok(fit->job);
}

/* Sets *kappa to the grid's value with the least held-out error; of equals, the largest. */
static bool cross_validate(model *fit, size_t folds, mirloom_table *curve, double *kappa)
{
    ml_job *job = fit->job;
    const size_t samples = ml_study_samples(fit->study);
    const size_t genes = fit->pairs->rows;
    const size_t count = ml_sparse_count(fit->pairs);
    g_autofree float *starts = count <= MOST_STARTS ? ml_new(job, float, KAPPAS *count) : NULL;
    g_autofree double *errors = ml_new0(job, double, genes *KAPPAS);
    g_autofree uint32_t *order = g_new(uint32_t, samples);
    g_autoptr(gsl_rng) random = ml_random_new(job, "folds", 0);
    g_auto(ml_fold) fold = {0};
    ml_random_permutation(random, order, samples);
    ml_job_stage(job, "Cross-validating", (folds + 1) * genes);
    bool going = ml_fold_init(job, &fold, fit->pairs, samples / folds + 1) &&
                 (!starts || run_pass(fit, &(pass){&fit->whole, KAPPA, KAPPAS, .solutions = starts}));
    for (size_t n = 0; going && n < folds; n++) {
        const size_t first = n * samples / folds;
        ml_fold_leave_out(job, &fold, &fit->study->design, &fit->x.rows, &fit->y.rows, fit->pairs, &fit->whole,
                          order + first, (n + 1) * samples / folds - first);
        going = ml_job_ok(job) && run_pass(fit, &(pass){&fold.rest, KAPPA, KAPPAS, starts, NULL, &fold, errors});
    }
    double least = INFINITY;
    for (size_t k = 0; going && k < KAPPAS; k++) {
        double error = 0;
        for (size_t gene = 0; gene < genes; gene++) {
            error += errors[gene * KAPPAS + k] / (double)(samples * genes);
        }
        ml_table_add_row(curve, KAPPA[k], error);
        *kappa = error < least ? KAPPA[k] : *kappa;
        least = MIN(least, error);
    }
    return going;
}

/* The p-values of a gene's selected miRNAs in their least-squares regression; 1 for the others. */
static void test_gene(const model *fit, const float *solution, size_t gene, ml_regression *problem, float *effects,
                      ml_network *network)
{
    const ml_sparse *pairs = fit->pairs;
    size_t selected = 0;
    for (size_t at = pairs->starts[gene]; at < pairs->starts[gene + 1]; at++) {
        if (solution[at] != 0) {
            problem->cross[selected] = fit->whole.cross[at];
            problem->active[selected++] = pairs->indices[at];
        }
    }
    ml_regression_gather(problem, fit->whole.gram, pairs->columns, problem->active, selected);
    ml_regression_p_values(problem, ml_study_freedom(fit->study), problem->pull);
    for (size_t n = network->pairs->starts[gene], k = 0; n < network->pairs->starts[gene + 1]; n++) {
        const size_t at = ml_network_fitted_position(network, gene, n);
        while (k < selected && problem->active[k] < pairs->indices[at]) {
            k++;
        }
        network->effect[n] = effects[at];
        network->score[n] = fabsf(effects[at]);
        network->called[n] = solution[at] != 0;
        const bool tested = fit->y.lengths[gene] > 0 && fit->x.lengths[pairs->indices[at]] > 0;
        network->p_value[n] = network->called[n] ? problem->pull[k] : tested ? 1 : NAN;
    }
}

static bool describe(model *fit, const float *solution, size_t top, ml_network *network)
{
    ml_job *job = fit->job;
    g_autofree float *effects = ml_slopes_of(job, &fit->x, &fit->y, fit->pairs, solution);
    if (!effects || !ml_network_list_pairs(job, network, fit->study, effects, top)) {
        return false;
    }
    const size_t widest = ml_sparse_widest(fit->pairs);
#pragma omp parallel num_threads(job->threads)
    {
        g_auto(ml_regression) problem = {0};
        const bool ready = ml_regression_init(job, &problem, widest);
#pragma omp for schedule(dynamic, CHUNK)
        for (size_t gene = 0; gene < fit->pairs->rows; gene++) {
            if (ready) {
                test_gene(fit, solution, gene, &problem, effects, network);
            }
        }
    }
    return ml_job_ok(job) && ml_q_values(job, network->p_value, ml_sparse_count(network->pairs), network->q_value) &&
           ml_network_keep_regression(job, network, fit->study, NULL, fit->pairs, effects);
}

static bool choose_kappa(model *fit, const mirloom_options *options, ml_network *network, double *kappa)
{
    const size_t samples = ml_study_samples(fit->study);
    const size_t asked = ml_option_count(options, "folds");
    const bool leave_one_out = samples <= MOST_TO_LEAVE_ONE_OUT && fit->study->candidates.starts;
    const size_t folds = MIN(samples, asked ? asked : leave_one_out ? samples : USUAL_FOLDS);
    if (!cross_validate(fit, folds, ml_network_add_table(network, "model/kappa_curve", "kappa error"), kappa)) {
        return false;
    }
    json_object_set_new(network->details, "folds", json_integer((json_int_t)folds));
    ml_job_note(fit->job, "talasso: kappa is %.4g, by %s over %zu folds.", *kappa,
                folds == samples ? "leave-one-out" : "cross-validation", folds);
    return true;
}

static bool fit_talasso(ml_job *job, const mirloom_study *study, const mirloom_options *options, ml_network *network)
{
    g_auto(model) fit = {job, study, ml_option_is(options, "penalty", "global"), .solved = true};
    double kappa = ml_option_real(options, "kappa");
    if (!(fit.pairs = ml_pairs_to_fit(job, study, &fit.all_pairs)) ||
        !ml_standardise_study(job, study, &fit.x, &fit.y) ||
        !ml_products_init(job, &fit.whole, &fit.x.rows, &fit.y.rows, fit.pairs) ||
        (isnan(kappa) && !choose_kappa(&fit, options, network, &kappa))) {
        return false;
    }
    g_autofree float *solution = ml_new(job, float, ml_sparse_count(fit.pairs));
    ml_job_stage(job, "Fitting genes", fit.pairs->rows);
    if (!solution || !run_pass(&fit, &(pass){&fit.whole, &kappa, 1, .solutions = solution})) {
        return false;
    }
    network->converged = fit.solved;
    json_object_set_new(network->details, "kappa", json_real(kappa));
    return describe(&fit, solution, ml_option_count(options, "top"), network);
}

static const mirloom_option OPTIONS[] = {
    {"penalty", MIRLOOM_CHOICE, "global|local", "global",
     .help = "One penalty for all genes, or one in proportion to each gene's own."},
    {"kappa", MIRLOOM_REAL, "X", "auto",
     "The penalty, as a share of the least that selects nothing. auto cross-validates.", .least = 1e-6, .most = 1},
    {"folds", MIRLOOM_INTEGER, "K", "auto",
     "For that. auto leaves one sample out at a time, but takes 10 folds above 200 samples or without --targets.",
     .least = 2, .most = 1e6},
    ML_OPTION_TOP,
    {0},
};

const ml_method ml_method_talasso = {
    {"talasso", "Repression alone, by a lasso of each gene on its candidates.", "expression; uses --targets",
     "Quantification of miRNA-mRNA interactions", .options = OPTIONS},
    .least_freedom = 3,
    .fit = fit_talasso,
};
