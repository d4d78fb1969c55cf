/* The public calls that do work: each checks its options, starts a job and hands over. */
#include "analysis/evaluate.h"
#include "analysis/metrics.h"
#include "analysis/predict.h"
#include "analysis/simulate.h"
#include "io/tsv.h"
#include "output/result.h"
#include "output/study_files.h"
#include "study/differential.h"

static bool is_command(const mirloom_options *options, const char *name)
{
    return g_str_equal(ml_options_command(options)->name, name);
}

/* `commands` lists those whose options the call takes, as "run or prepare". */
static bool validate(const mirloom_options *options, const char *commands, mirloom_error *error)
{
    const char *command = ml_options_command(options)->name;
    return (strstr(commands, command) ||
            ml_bad_usage(error, "This call takes options of %s, not of %s.", commands, command)) &&
           ml_options_validate(options, error);
}

/* For a call that is a whole command, and so needs its required options. */
static bool validate_whole(const mirloom_options *options, const char *command, mirloom_error *error)
{
    return validate(options, command, error) && ml_options_require(options, error);
}

static ml_job start_job(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    return ml_job_start(monitor, error, (int)ml_option_count(options, "threads"), ml_option_count(options, "seed"));
}

static bool begin_output(ml_job *job, const mirloom_options *options, ml_folder *folder)
{
    const char *path = ml_option_text(options, "output");
    return path ? ml_folder_begin(job, folder, path, ml_option_flag(options, "force"))
                : ml_bad_usage(job->error, "--output is missing. Name the folder to write.");
}

static bool finish_output(ml_job *job, const mirloom_options *options, const mirloom_study *study, ml_folder *folder)
{
    g_autoptr(json_t) values = ml_options_json(options);
    g_autoptr(json_t) record = ml_study_record(job, study, ml_options_command(options)->name, values);
    return ml_folder_finish(job, folder, record);
}

static bool check_targets(const mirloom_options *options, bool has_targets, mirloom_error *error)
{
    const ml_method *method = (const ml_method *)ml_options_variant(options);
    return has_targets || !method->needs_targets ||
           ml_bad_usage(
               error,
               "%s needs --targets, a list of candidate pairs such as TargetScan's. Give one, or use --method pearson.",
               method->variant.name);
}

mirloom_status mirloom_options_check(const mirloom_options *options, mirloom_error *error)
{
    const char *output = NULL;
    *error = (mirloom_error){.status = MIRLOOM_OK};
    if (ml_options_validate(options, error) && ml_options_require(options, error) &&
        (!is_command(options, "run") || check_targets(options, ml_option_text(options, "targets") != NULL, error)) &&
        (output = ml_option_text(options, "output"))) {
        ml_folder_check(output, ml_option_flag(options, "force"), error);
    }
    return error->status;
}

mirloom_status mirloom_study_read(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_study **study,
                                  mirloom_error *error)
{
    *study = NULL;
    if (validate(options, "run or prepare", error)) {
        g_auto(ml_job) job = start_job(options, monitor, error);
        *study = ml_study_read(&job, options);
    }
    return error->status;
}

mirloom_status mirloom_study_write(const mirloom_study *study, const mirloom_options *options,
                                   const mirloom_monitor *monitor, mirloom_error *error)
{
    if (validate(options, "prepare", error)) {
        g_auto(ml_job) job = start_job(options, monitor, error);
        g_auto(ml_folder) folder = {0};
        if (begin_output(&job, options, &folder) && ml_study_export(&job, study, &folder) &&
            ml_account_write(&job, &study->account, &folder, "")) {
            finish_output(&job, options, study, &folder);
        }
    }
    return error->status;
}

mirloom_status mirloom_fit(const mirloom_study *study, const mirloom_options *options, const mirloom_monitor *monitor,
                           mirloom_result **result, mirloom_error *error)
{
    *result = NULL;
    if (validate(options, "run", error) && check_targets(options, study->candidates.starts != NULL, error)) {
        g_auto(ml_job) job = start_job(options, monitor, error);
        *result = ml_result_fit(&job, study, options);
    }
    return error->status;
}

mirloom_status mirloom_result_write(const mirloom_result *result, const mirloom_options *options,
                                    const mirloom_monitor *monitor, mirloom_error *error)
{
    if (validate(options, "run", error)) {
        g_auto(ml_job) job = start_job(options, monitor, error);
        g_auto(ml_folder) folder = {0};
        if (begin_output(&job, options, &folder)) {
            ml_result_write(&job, result, &folder, !ml_option_flag(options, "no-study"));
        }
    }
    return error->status;
}

mirloom_status mirloom_diff(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    if (!validate_whole(options, "diff", error)) {
        return error->status;
    }
    g_auto(ml_job) job = start_job(options, monitor, error);
    g_auto(ml_folder) folder = {0};
    g_autoptr(mirloom_study) study = ml_study_read(&job, options);
    g_autoptr(mirloom_table) tests = study ? ml_differential(&job, study, ml_option_text(options, "contrast")) : NULL;
    if (tests && begin_output(&job, options, &folder) && ml_write_table(&job, &folder, "", tests) &&
        ml_account_write(&job, &study->account, &folder, "")) {
        finish_output(&job, options, study, &folder);
    }
    return error->status;
}

mirloom_status mirloom_predict(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    if (!validate_whole(options, "predict", error)) {
        return error->status;
    }
    g_auto(ml_job) job = start_job(options, monitor, error);
    g_auto(ml_stored) result = {0};
    g_auto(ml_folder) folder = {0};
    g_autoptr(mirloom_study) study = ml_stored_open(&job, &result, ml_option_text(options, "result"), "run")
                                         ? ml_predict(&job, &result, options)
                                         : NULL;
    if (study && begin_output(&job, options, &folder) &&
        ml_write_matrix(&job, &folder, "predicted.tsv", &study->mrna.values, study->mrna.names, study->samples)) {
        finish_output(&job, options, NULL, &folder);
    }
    return error->status;
}

mirloom_status mirloom_simulate(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    if (!validate_whole(options, "simulate", error)) {
        return error->status;
    }
    g_auto(ml_job) job = start_job(options, monitor, error);
    g_auto(ml_simulation) made = {0};
    g_auto(ml_folder) folder = {0};
    if (((const ml_simulator *)ml_options_variant(options))->generate(&job, options, &made) &&
        begin_output(&job, options, &folder) && ml_study_export(&job, made.study, &folder) &&
        ml_write_pairs(&job, &folder, "truth_edges.tsv", "mirna\tgene\teffect", &made.effects, made.study->mrna.names,
                       made.study->mirna.names) &&
        (!made.modules || ml_write_table(&job, &folder, "", made.modules))) {
        finish_output(&job, options, NULL, &folder);
    }
    return error->status;
}

static bool score_result(ml_job *job, const mirloom_options *options, mirloom_table *scores, mirloom_table *curve)
{
    const char *truth = ml_option_text(options, "truth");
    const bool decoys = ml_option_flag(options, "decoys");
    g_auto(ml_stored) result = {0};
    return (truth || decoys ||
            ml_bad_usage(job->error, "There is nothing to score against. Give --truth or --decoys.")) &&
           ml_stored_open(job, &result, ml_option_text(options, "result"), "run") &&
           (!truth || ml_evaluate_truth(job, &result, truth, scores, curve)) &&
           (!decoys || ml_evaluate_decoys(job, &result, mirloom_command_find("run"), ml_option_count(options, "top"),
                                          ml_option_count(options, "draws"), scores));
}

mirloom_status mirloom_evaluate(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_table **metrics,
                                mirloom_error *error)
{
    *metrics = NULL;
    if (!validate_whole(options, "evaluate", error)) {
        return error->status;
    }
    g_auto(ml_job) job = start_job(options, monitor, error);
    g_auto(ml_folder) folder = {0};
    g_autoptr(mirloom_table) scores = ml_table_new("metrics", "$metric value");
    g_autoptr(mirloom_table) curve = ml_curve_new();
    if (score_result(&job, options, scores, curve) &&
        (!ml_option_text(options, "output") ||
         (begin_output(&job, options, &folder) && ml_write_table(&job, &folder, "", scores) &&
          (!curve->rows || ml_write_table(&job, &folder, "", curve)) && finish_output(&job, options, NULL, &folder)))) {
        *metrics = g_steal_pointer(&scores);
    }
    return error->status;
}
