/* Theia's U-net and V-net: non-negative U (miRNAs x modules) and V (genes x modules) that minimise
 *
 *     lambda1 |P - U V'| + lambda2 |Q - V V'|
 *
 * in Frobenius norms, for a weighted network P of miRNAs and genes and a protein network Q, whose diagonal is unknown
 * and does not count. Nothing as large as P or Q is ever formed. */
#pragma once

#include "base/matrix.h"
#include "base/sparse.h"

typedef struct {
    size_t modules;
    double lambda1, lambda2;
    const ml_sparse *pairs;           /* genes x miRNAs */
    const float *weights;             /* P at those pairs, or NULL for 1 */
    const ml_sparse *ppi;             /* NULL for none */
    size_t least_mirnas, least_genes; /* of a module */
    double least_share;               /* of its miRNAs' pairs, that a module must start with */
} ml_factor_problem;

#define ML_PAPER_LAMBDA 0.5

/* The paper's lambda2, lowered where Q is the larger network, which would otherwise take most of the modules. */
double ml_balanced_lambda2(const ml_sparse *pairs, const ml_sparse *ppi);

typedef struct {
    ml_factor_problem problem;
    ml_matrix u, v;  /* rows are padded with zeros to whole vectors */
    float *overlaps; /* U V' at the pairs */
    float *slopes;   /* the derivative of any further cost by each overlap, which a sweep then lowers too; or NULL */
    double pair_norm, ppi_norm; /* |P - U V'| and |Q - V V'| */
    /* The solver's own. */
    ml_sparse by_mirna;
    uint32_t *origins; /* the position in `pairs` of each entry of by_mirna */
    double pair_squares;
    float *uu, *part_vv; /* U'U, and each part of the genes' share of V'V */
    double *vv;
    double *ppi_fits; /* v'Qv for each module */
    float *curvature, *pending, *rooms;
    double *partial_sums;
} ml_factors;

/* Starts from U = V = 0. */
bool ml_factors_init(ml_job *job, ml_factors *factors, ml_factor_problem problem);
void ml_factors_clear(ml_factors *factors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_factors, ml_factors_clear)

/* Gives each module a dense block of the networks to start from. */
bool ml_factors_seed(ml_job *job, ml_factors *factors);

/* Brings the overlaps and norms up to date with U and V, after anything but a sweep has changed them. */
void ml_factors_measure(ml_job *job, ml_factors *factors);

/* Improves every row of U, then every row of V, then each module's scale. */
void ml_factors_sweep(ml_job *job, ml_factors *factors);

double ml_factors_cost(const ml_factors *factors);

/* The gradient that a sweep descends, by each entry of U and of V, into matrices of their shapes. */
void ml_factors_gradient(ml_factors *factors, const ml_matrix *by_u, const ml_matrix *by_v);

/* The weight of the squared norms that stands in for each term near the current U and V, doubled. */
double ml_factors_pair_weight(const ml_factors *factors);
double ml_factors_ppi_weight(const ml_factors *factors);
