#include "analysis/evaluate.h"

#include <math.h>

#include "analysis/decoys.h"
#include "analysis/metrics.h"
#include "study/load.h"

enum { MIRNAS, GENES, KINDS };

typedef struct {
    ml_job *job;
    GHashTable *numbers[KINDS]; /* each name's number, plus one; the truth may add names to the study's */
    ml_entries entries;
    ml_sparse truth;
    GArray *verdicts;
    size_t modules;
} evaluation;

static size_t number_of(evaluation *state, size_t kind, const char *name)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(state->numbers[kind], name));
    if (!number) {
        number = g_hash_table_size(state->numbers[MIRNAS]) + g_hash_table_size(state->numbers[GENES]) + 1;
        g_hash_table_insert(state->numbers[kind], g_strdup(name), GSIZE_TO_POINTER(number));
    }
    return number - 1;
}

static size_t members(const evaluation *state)
{
    return g_hash_table_size(state->numbers[MIRNAS]) + g_hash_table_size(state->numbers[GENES]);
}

static bool take_mirna(void *user, const ml_stored_row *row)
{
    number_of(user, MIRNAS, row->texts[0]);
    return true;
}

static bool take_gene(void *user, const ml_stored_row *row)
{
    number_of(user, GENES, row->texts[0]);
    return true;
}

static bool take_true_pair(void *user, const ml_stored_row *row)
{
    evaluation *state = user;
    const size_t mirna = number_of(state, MIRNAS, row->texts[0]);
    return ml_entries_add(state->job, &state->entries, number_of(state, GENES, row->texts[1]), mirna,
                          (float)row->numbers[2]);
}

static bool take_edge(void *user, const ml_stored_row *row)
{
    evaluation *state = user;
    const size_t mirna = number_of(state, MIRNAS, row->texts[0]);
    const size_t gene = number_of(state, GENES, row->texts[1]);
    const size_t at = gene < state->truth.rows ? ml_sparse_find(&state->truth, gene, mirna) : SIZE_MAX;
    const ml_verdict verdict = {row->numbers[2], row->numbers[4] == 1, at != SIZE_MAX,
                                at != SIZE_MAX && row->numbers[3] * state->truth.values[at] > 0};
    g_array_append_val(state->verdicts, verdict);
    return true;
}

static bool take_member(void *user, const ml_stored_row *row)
{
    evaluation *state = user;
    /* Modules are numbered from 1, in the order of their rows. */
    state->modules += row->numbers[0] != (double)state->modules;
    const size_t member = number_of(state, g_str_equal(row->texts[1], "mirna") ? MIRNAS : GENES, row->texts[2]);
    return ml_entries_add(state->job, &state->entries, member, state->modules ? state->modules - 1 : 0, 1);
}

static bool score_modules(evaluation *state, const ml_stored *result, const ml_stored *truth, mirloom_table *metrics)
{
    g_auto(ml_entries) true_entries = {0};
    state->entries.count = 0;
    if (!ml_stored_scan(state->job, truth, "truth_modules", "module $kind $member", take_member, state)) {
        return false;
    }
    const size_t true_modules = state->modules;
    true_entries = state->entries;
    state->entries = (ml_entries){0};
    state->modules = 0;
    g_auto(ml_sparse) true_members = {0};
    g_auto(ml_sparse) found_members = {0};
    double omega = NAN;
    if (!ml_stored_scan(state->job, result, "modules", "module $kind $member", take_member, state) ||
        !ml_sparse_build(state->job, &true_members, members(state), true_modules + 1, &true_entries, 1, ML_VALUED) ||
        !ml_sparse_build(state->job, &found_members, members(state), state->modules + 1, &state->entries, 1,
                         ML_VALUED) ||
        !ml_omega(state->job, &true_members, &found_members, &omega)) {
        return false;
    }
    ml_table_add_row(metrics, "true_modules", (double)true_modules);
    ml_table_add_row(metrics, "modules", (double)state->modules);
    ml_table_add_row(metrics, "omega", state->modules ? omega : NAN);
    return true;
}

static bool score_pairs(evaluation *state, const ml_stored *result, const ml_stored *truth, mirloom_table *metrics,
                        mirloom_table *curve)
{
    ml_job *job = state->job;
    if (!ml_stored_scan(job, result, "study/mirnas", "$name", take_mirna, state) ||
        !ml_stored_scan(job, result, "study/genes", "$name", take_gene, state)) {
        return false;
    }
    const size_t studied = members(state);
    if (!ml_stored_scan(job, truth, "truth_edges", "$mirna $gene effect", take_true_pair, state)) {
        return false;
    }
    size_t within = 0;
    for (size_t n = 0; n < state->entries.count; n++) {
        within += state->entries.entries[n].row < studied && state->entries.entries[n].column < studied;
    }
    if (!within) {
        return ml_bad_input(
            job->error, truth->path, 0,
            "None of its true pairs is in the study of '%s'. Give the simulation that the result was made from.",
            result->path);
    }
    return ml_sparse_build(job, &state->truth, members(state), members(state), &state->entries, 1, ML_VALUED) &&
           ml_stored_scan(job, result, "edges", "$mirna $gene score effect called", take_edge, state) &&
           ml_score_pairs(job, (const ml_verdict *)(const void *)state->verdicts->data, state->verdicts->len,
                          ml_sparse_count(&state->truth), metrics, curve);
}

bool ml_evaluate_truth(ml_job *job, const ml_stored *result, const char *truth_path, mirloom_table *metrics,
                       mirloom_table *curve)
{
    g_auto(ml_stored) truth = {0};
    if (!ml_stored_open(job, &truth, truth_path, "simulate")) {
        return false;
    }
    g_autoptr(GHashTable) mirnas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) genes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(ml_verdict));
    evaluation state = {job, {mirnas, genes}, .verdicts = verdicts};
    ml_job_stage(job, "Reading the result", 0);
    const bool scored = score_pairs(&state, result, &truth, metrics, curve) &&
                        (!ml_stored_has(&truth, "truth_modules.tsv") || score_modules(&state, result, &truth, metrics));
    ml_entries_clear(&state.entries);
    ml_sparse_clear(&state.truth);
    return scored;
}

bool ml_evaluate_decoys(ml_job *job, const ml_stored *result, const mirloom_command *run, size_t top, size_t draws,
                        mirloom_table *metrics)
{
    g_autoptr(mirloom_options) own = ml_options_from_json(run, json_object_get(result->record, "options"));
    g_autoptr(mirloom_options) pearson = mirloom_options_new(run);
    mirloom_options_set(pearson, "method", "pearson");
    mirloom_error invalid;
    if (!ml_options_validate(own, &invalid)) {
        return ml_bad_input(job->error, result->path, 0, "Its run.json has options that this version lacks. %s",
                            invalid.message);
    }
    g_autoptr(mirloom_study) study = ml_study_load(job, result);
    double net[2];
    if (!study || !ml_decoy_test(job, study, (const mirloom_options *const[]){own, pearson}, 2, top, draws, net)) {
        return false;
    }
    ml_table_add_row(metrics, "decoy_top", (double)top);
    ml_table_add_row(metrics, "net_real", net[0]);
    ml_table_add_row(metrics, "net_real_pearson", net[1]);
    return true;
}
