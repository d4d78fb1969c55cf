#include "analysis/simulate.h"

extern const ml_simulator ml_simulate_theia, ml_simulate_planted;

const mirloom_variant *const ml_simulators[] = {
    &ml_simulate_theia.variant,
    &ml_simulate_planted.variant,
    NULL,
};

void ml_simulation_clear(ml_simulation *simulation)
{
    mirloom_study_free(simulation->study);
    ml_sparse_clear(&simulation->effects);
    mirloom_table_free(simulation->modules);
}

static const char **numbered_names(GStringChunk *strings, const char *stem, size_t count)
{
    const char **names = g_new(const char *, count);
    for (size_t n = 0; n < count; n++) {
        g_autofree char *name = g_strdup_printf("%s%zu", stem, n + 1);
        names[n] = g_string_chunk_insert(strings, name);
    }
    return names;
}

bool ml_simulation_start(ml_job *job, ml_simulation *simulation, size_t samples, size_t mirnas, size_t genes)
{
    mirloom_study *study = simulation->study = ml_study_new();
    study->samples = numbered_names(study->strings, "S", samples);
    study->mirna.names = numbered_names(study->strings, "sim-miR-", mirnas);
    study->mrna.names = numbered_names(study->strings, "GENE", genes);
    return ml_matrix_init(job, &study->mirna.values, mirnas, samples) &&
           ml_matrix_init(job, &study->mrna.values, genes, samples);
}
