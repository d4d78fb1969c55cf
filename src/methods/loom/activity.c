/* A family's activity: how far its sites lean to repression beyond the background, in standard errors.
 *
 * Real targets are co-expressed and decoys are not, so their z do not add up as independent ones would. The length of
 * the targets' summed profile gives the variance that permuted samples would show, without permuting. */
#include <cblas.h>
#include <math.h>

#include "methods/loom/model.h"
#include "stats/testing.h"

enum { TILE = 64 };

/* Each gene's coefficient in a tile of families' contrasts: a site's weight, less an equal total over the background.
 */
static void fill_contrasts(const ml_loom *loom, size_t first, const ml_matrix *contrasts, double *leans,
                           double *squares)
{
    const ml_sparse *pairs = &loom->pairs;
    double weights[TILE] = {0};
    double backgrounds[TILE] = {0};
    memset(contrasts->values, 0, contrasts->rows * contrasts->columns * sizeof(float));
    for (size_t gene = 0; gene < pairs->rows; gene++) {
        float *row = ml_row(contrasts, gene);
        for (size_t at = pairs->starts[gene]; loom->backgrounds[gene] > 0 && at < pairs->starts[gene + 1]; at++) {
            if (pairs->indices[at] - first < contrasts->columns) {
                row[pairs->indices[at] - first] = ml_loom_weight(loom, at);
            }
        }
        for (size_t n = 0; n < contrasts->columns; n++) {
            weights[n] += row[n];
            backgrounds[n] += row[n] > 0 ? 0 : loom->backgrounds[gene];
            leans[n] -= row[n] * ml_row(&loom->association.z, gene)[first + n];
        }
    }
    for (size_t n = 0; n < contrasts->columns; n++) {
        weights[n] = loom->by_decoys ? -weights[n] / backgrounds[n] : 0;
    }
    for (size_t gene = 0; gene < pairs->rows; gene++) {
        float *row = ml_row(contrasts, gene);
        for (size_t n = 0; n < contrasts->columns; n++) {
            row[n] = row[n] > 0 ? row[n] : (float)weights[n] * loom->backgrounds[gene];
            squares[n] += row[n] * row[n];
        }
    }
}

static void test_tile(const ml_loom *loom, size_t first, const ml_matrix *contrasts, float *profiles, double *p_values)
{
    const ml_matrix *y = &loom->whitening.y.rows;
    const double freedom = (double)ml_study_freedom(loom->study) - 1;
    double leans[TILE] = {0};
    double squares[TILE] = {0};
    fill_contrasts(loom, first, contrasts, leans, squares);
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)contrasts->columns, (int)y->columns, (int)y->rows, 1,
                contrasts->values, (int)contrasts->columns, y->values, (int)y->columns, 0, profiles, (int)y->columns);
    for (size_t n = 0; n < contrasts->columns; n++) {
        const size_t family = first + n;
        const float *profile = profiles + n * y->columns;
        const double along = ml_dot(profile, ml_row(&loom->association.probes, family), y->columns);
        const double across = (ml_dot(profile, profile, y->columns) - along * along) * (freedom + 1) / freedom;
        const bool tested = squares[n] > 0 && loom->association.units[family] > 0;
        loom->inflations[family] = tested ? MAX(across / squares[n], 1) : 1;
        loom->activities[family] = tested ? leans[n] / sqrt(squares[n] * loom->inflations[family]) : NAN;
        const double half = ml_t_p_value(loom->activities[family], freedom) / 2;
        p_values[family] = loom->activities[family] > 0 ? half : 1 - half;
    }
}

bool ml_loom_test_activity(ml_loom *loom)
{
    ml_job *job = loom->job;
    const size_t families = loom->families.count;
    const size_t genes = loom->pairs.rows;
    g_autofree double *p_values = g_new0(double, families);
    loom->activities = g_new0(double, families);
    loom->activity_q_values = g_new0(double, families);
    loom->inflations = g_new0(double, families);
    ml_job_stage(job, "Testing activity", families);
#pragma omp parallel num_threads((int)MIN((size_t)job->threads, families / TILE + 1))
    {
        g_autofree float *room = ml_new(job, float, TILE *(genes + ml_study_samples(loom->study)));
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < families; first += TILE) {
            if (room && ml_job_advance(job, TILE)) {
                test_tile(loom, first, &(ml_matrix){genes, MIN(TILE, families - first), room}, room + TILE * genes,
                          p_values);
            }
        }
    }
    return ml_job_ok(job) && ml_q_values(job, p_values, families, loom->activity_q_values);
}
