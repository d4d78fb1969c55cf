/* Studies with a known answer. */
#pragma once

#include "base/options.h"
#include "study/study.h"

typedef struct {
    mirloom_study *study;
    ml_sparse effects;      /* genes x miRNAs: the true pairs */
    mirloom_table *modules; /* the true modules, or NULL */
} ml_simulation;

typedef struct {
    mirloom_variant variant; /* first, so that a pointer to either is a pointer to the other */
    bool (*generate)(ml_job *job, const mirloom_options *options, ml_simulation *simulation);
} ml_simulator;

/* Each is an ml_simulator. The list ends with NULL. */
extern const mirloom_variant *const ml_simulators[];

void ml_simulation_clear(ml_simulation *simulation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_simulation, ml_simulation_clear)

/* Makes the study, with names for everything and room for its values. */
bool ml_simulation_start(ml_job *job, ml_simulation *simulation, size_t samples, size_t mirnas, size_t genes);
