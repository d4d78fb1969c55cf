/* CN2-SD: rules of the form "these miRNAs all bind", for one class of genes, by beam search and weighted covering. */
#pragma once

#include "base/sparse.h"

enum { ML_LONGEST_RULE = 5 };

/* Which genes each miRNA binds: as lists by gene, and as a set of bits for each miRNA. */
typedef struct {
    const ml_sparse *sites;
    size_t words;
    uint64_t *bound;
    size_t beam, most_rules;
    double gamma;
} ml_rule_space;

typedef struct {
    size_t length;
    uint32_t mirnas[ML_LONGEST_RULE];
    double quality;         /* weighted relative accuracy, times the genes' total weight */
    double weight;          /* of the covered positives */
    size_t count, positive; /* the genes covered, and those of the class */
    uint64_t *cover;
} ml_rule;

/* One thread's room. The caller sets `positives`, a set of bits; `rules` has the outcome. */
typedef struct {
    const ml_rule_space *space;
    uint64_t *positives, *covers;
    ml_rule *rules, *beams;
    size_t rule_count;
    float *weights, *sums;
    double share; /* the positives' share of all weight */
} ml_subgroups;

bool ml_rule_space_fill(ml_job *job, ml_rule_space *space);
bool ml_subgroups_init(ml_job *job, ml_subgroups *search, const ml_rule_space *space);
void ml_subgroups_clear(ml_subgroups *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_subgroups, ml_subgroups_clear)

void ml_subgroups_find(ml_subgroups *search);

/* Runs the next statement for each `member` of both sets. */
#define ML_EACH_IN_BOTH(member, first, second, words)                                                                  \
    for (size_t word_ = 0; word_ < (words); word_++)                                                                   \
        for (uint64_t bits_ = (first)[word_] & (second)[word_], (member) = 0;                                          \
             bits_ && (((member) = 64 * word_ + (uint64_t)__builtin_ctzll(bits_)), true); bits_ &= bits_ - 1)
