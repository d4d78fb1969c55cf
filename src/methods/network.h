/* What a method finds. */
#pragma once

#include "methods/all_pairs.h"
#include "study/families.h"

/* An array of the fitted model, which goes to model/NAME.npy. */
typedef struct {
    const char *name;
    ml_matrix values;
} ml_model_array;

typedef struct {
    const ml_sparse *pairs; /* genes x miRNAs: the study's candidates, or `own_pairs` */
    ml_sparse own_pairs;
    /* For each pair, in the order of `pairs`. The numbers start as NaN, which is "no value". */
    double *score, *effect, *p_value, *q_value, *probability;
    bool *called;
    const char **families;  /* for each miRNA; may be NULL */
    mirloom_table *modules; /* module, kind, member, weight */
    GPtrArray *tables;      /* any others, each named by its path in the result folder */
    GArray *arrays;         /* of ml_model_array */
    ml_sparse regression;   /* genes x miRNAs: the coefficients that predict expression; may be absent */
    json_t *details;        /* for run.json */
    bool converged;
} ml_network;

void ml_network_init(ml_network *network);
void ml_network_clear(ml_network *network);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_network, ml_network_clear)

/* Makes room for a value of each of `pairs`, which must last as long as the network. */
bool ml_network_set_pairs(ml_job *job, ml_network *network, const ml_sparse *pairs);

/* A new table of the result, which the network owns. The arguments are those of ml_table_new. */
mirloom_table *ml_network_add_table(ml_network *network, const char *name, const char *header);

/* A new array of the model, which the network owns, for the caller to fill. NULL if the job fails. */
float *ml_network_add_array(ml_job *job, ml_network *network, const char *name, size_t rows, size_t columns);

/* Keeps `effects`, at `pairs`, as a model that predicts each gene, with its intercept. NULL for both takes the
 * network's own. With `families`, a family's effect stands once, in its leader's column, and applies to its pooled
 * expression. */
bool ml_network_keep_regression(ml_job *job, ml_network *network, const mirloom_study *study,
                                const ml_families *families, const ml_sparse *pairs, const float *effects);

/* What a method fits: the study's candidates, or else every pair, built in `all_pairs`. NULL if the job fails. */
const ml_sparse *ml_pairs_to_fit(ml_job *job, const mirloom_study *study, ml_sparse *all_pairs);

/* Lists the candidates, or else each miRNA's `top` best genes. */
bool ml_network_list_best(ml_job *job, ml_network *network, const mirloom_study *study, const ml_pair_source *source,
                          size_t top);

/* The same, by the magnitude of `values`, which are at the fitted pairs. */
bool ml_network_list_pairs(ml_job *job, ml_network *network, const mirloom_study *study, const float *values,
                           size_t top);

/* The position among the fitted pairs of the one that is listed at `listed`. */
static inline size_t ml_network_fitted_position(const ml_network *network, size_t gene, size_t listed)
{
    return network->own_pairs.starts ? gene * network->pairs->columns + network->pairs->indices[listed] : listed;
}

/* An empty table of modules. */
mirloom_table *ml_modules_table_new(const char *name);
