#include "methods/all_pairs.h"

#include "base/sort.h"

enum { TILE = 128 };

/* Ties at the cut go to the earlier genes. */
static void keep_best(const float *values, const float *scores, size_t genes, size_t top, float *scratch,
                      uint32_t *kept_genes, float *kept_values)
{
    const float cut = ml_select(memcpy(scratch, scores, genes * sizeof *scores), genes, genes - top);
    size_t ties = top;
    for (size_t gene = 0; gene < genes; gene++) {
        ties -= scores[gene] > cut;
    }
    for (size_t gene = 0, kept = 0; kept < top; gene++) {
        if (scores[gene] > cut || (scores[gene] == cut && ties > 0)) {
            ties -= scores[gene] == cut;
            kept_genes[kept] = (uint32_t)gene;
            kept_values[kept++] = values[gene];
        }
    }
}

bool ml_best_pairs(ml_job *job, size_t mirnas, size_t genes, size_t top, const ml_pair_source *source, ml_sparse *best)
{
    top = MIN(top, genes);
    g_auto(ml_sparse) by_mirna = {mirnas, genes, g_new0(size_t, mirnas + 1), ml_new(job, uint32_t, mirnas * top),
                                  ml_new(job, float, mirnas *top)};
    for (size_t mirna = 0; mirna <= mirnas; mirna++) {
        by_mirna.starts[mirna] = mirna * top;
    }
    ml_job_stage(job, "Ranking all pairs", mirnas);
    if (!ml_job_ok(job)) {
        return false;
    }
#pragma omp parallel num_threads((int)MIN((size_t)job->threads, mirnas / TILE + 1))
    {
        g_autofree float *values = ml_new(job, float, (TILE + 2) * genes);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < mirnas; first += TILE) {
            const ml_matrix tile = {MIN(TILE, mirnas - first), genes, values};
            if (!values || !ml_job_advance(job, tile.rows)) {
                continue;
            }
            float *scores = values + TILE * genes;
            source->fill(source->user, first, &tile);
            for (size_t row = 0; row < tile.rows; row++) {
                const size_t at = by_mirna.starts[first + row];
                if (source->score) {
                    source->score(source->user, first + row, ml_row(&tile, row), scores, genes);
                }
                keep_best(ml_row(&tile, row), source->score ? scores : ml_row(&tile, row), genes, top, scores + genes,
                          by_mirna.indices + at, by_mirna.values + at);
            }
        }
    }
    return ml_job_ok(job) && ml_sparse_transpose(job, &by_mirna, best, NULL);
}
