/* Smyth's (2004) empirical Bayes: many variances, each from few samples, are drawn towards their common prior. */
#pragma once

#include <stddef.h>

/* Replaces each variance, estimated with `freedom`, by its posterior. Returns the moderated t's degrees of freedom. */
double ml_moderate_variances(double *variances, size_t count, double freedom, double least);
