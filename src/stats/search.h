/* Bayesian optimisation of one variable from 0 to 1: a Gaussian process on the trials so far says where to try next. */
#pragma once

#include <stddef.h>

enum { ML_MOST_TRIALS = 100 };

typedef struct {
    size_t count;
    double points[ML_MOST_TRIALS], values[ML_MOST_TRIALS]; /* higher is better */
} ml_search;

/* The first three points are spread out. After them, the one with the greatest expected improvement. */
double ml_search_next(const ml_search *search);

/* Where the process expects the highest value. */
double ml_search_best(const ml_search *search);
