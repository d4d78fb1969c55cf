#include "analysis/decoys.h"

#include <math.h>

#include "base/sort.h"

/* The pairs that are real or traded, but not both. Whole genes trade: scattering single sites would break the patterns
 * among them, and let a method tell decoys without looking at expression. */
static bool mix_in_decoys(ml_job *job, const ml_sparse *real, const ml_families *families, size_t draw,
                          ml_sparse *mixed)
{
    g_autofree uint32_t *order = ml_genes_by_sites(job, &families->pairs, draw + 1);
    g_auto(ml_entries) entries = {0};
    for (size_t place = real->rows % 2; order && place < real->rows; place++) {
        const size_t gene = order[place];
        const size_t partner = order[(real->rows - place) % 2 ? place - 1 : place + 1];
        for (size_t at = real->starts[gene]; at < real->starts[gene + 1]; at++) {
            if (ml_sparse_find(&families->pairs, partner, families->of[real->indices[at]]) == SIZE_MAX &&
                !(ml_entries_add(job, &entries, gene, real->indices[at], real->values[at]) &&
                  ml_entries_add(job, &entries, partner, real->indices[at], real->values[at]))) {
                return false;
            }
        }
    }
    return order && ml_sparse_build(job, mixed, real->rows, real->columns, &entries, 1, ML_VALUED) &&
           (entries.count ||
            ml_bad_input(
                job->error, NULL, 0,
                "All genes have the same candidates, so there are no decoys. Give a run with narrower --targets."));
}

/* A family's members count as one pair, at the best of their scores. Pairs that tie at the cut share the last places.
 */
static bool count_net(ml_job *job, const ml_network *network, const ml_families *families, size_t top, double *net)
{
    const ml_sparse *pairs = network->pairs;
    g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GByteArray) real = g_byte_array_new();
    g_autofree size_t *places = g_new0(size_t, families->count); /* each family's latest, plus one */
    for (size_t gene = 0; gene < pairs->rows; gene++) {
        for (size_t at = pairs->starts[gene], first = scores->len; at < pairs->starts[gene + 1]; at++) {
            const size_t family = families->of[pairs->indices[at]];
            if (places[family] <= first) {
                g_array_append_val(scores, (double){-INFINITY});
                g_byte_array_append(real, &(guint8){ml_sparse_find(&families->pairs, gene, family) != SIZE_MAX}, 1);
                places[family] = scores->len;
            }
            double *best = &g_array_index(scores, double, places[family] - 1);
            *best = fmax(*best, network->score[at]);
        }
    }
    const double *values = (const double *)(void *)scores->data;
    g_autofree uint32_t *order = ml_order(job, values, scores->len, ML_DESCENDING);
    for (size_t first = 0, end = 0; order && first < MIN(top, scores->len); first = end) {
        double balance = 0;
        for (end = first; end < scores->len && values[order[end]] == values[order[first]]; end++) {
            balance += real->data[order[end]] ? 1 : -1;
        }
        *net += balance * (double)(MIN(end, top) - first) / (double)(end - first);
    }
    return order != NULL;
}

bool ml_decoy_test(ml_job *job, const mirloom_study *study, const mirloom_options *const *methods, size_t count,
                   size_t top, size_t draws, double *net)
{
    g_auto(ml_families) families = {0};
    if (!study->candidates.starts) {
        return ml_bad_input(job->error, NULL, 0,
                            "Decoys are made from candidates, and the study has none. Give a run with --targets.");
    }
    memset(net, 0, count * sizeof *net);
    bool going = ml_families_find(job, study, true, &families);
    /* What the methods say about studies that are half decoys would only mislead. */
    job->muted = true;
    for (size_t draw = 0; going && draw < draws; draw++) {
        g_auto(ml_sparse) mixed = {0};
        going = mix_in_decoys(job, &study->candidates, &families, draw, &mixed);
        mirloom_study contest = *study;
        contest.candidates = mixed;
        for (size_t n = 0; going && n < count; n++) {
            g_auto(ml_network) network;
            ml_network_init(&network);
            going =
                ml_method_fit(job, &contest, methods[n], &network) && count_net(job, &network, &families, top, &net[n]);
        }
    }
    job->muted = false;
    for (size_t n = 0; n < count; n++) {
        net[n] /= (double)draws;
    }
    return going;
}
