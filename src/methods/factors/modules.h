/* The modules that factors describe. */
#pragma once

#include "methods/factors/factors.h"
#include "study/study.h"

typedef struct {
    GArray *mirnas, *genes; /* of uint32_t, ascending; both empty where the module is too small to count */
    double scale;           /* the module's largest u */
} ml_module;

/* A GArray of ml_module, one for each column of the factors. Members are above the thresholds once the module is
 * scaled so that its largest u is 1. */
GArray *ml_modules_of(const ml_factors *factors, double mirna_threshold, double gene_threshold);

static inline const ml_module *ml_module_at(const GArray *modules, size_t column)
{
    return &g_array_index(modules, ml_module, column);
}

/* Appends the position of each of `pairs` that lies within the module to `positions`, a GArray of uint32_t. */
void ml_module_pairs(const ml_module *module, const ml_sparse *pairs, GArray *positions);

/* Adds a module's members to a table of modules, the heaviest first. */
bool ml_module_list(ml_job *job, const ml_factors *factors, const GArray *modules, size_t column, size_t number,
                    const mirloom_study *study, mirloom_table *table);
