/* ML_VECTORISED compiles a function for AVX-512, AVX2 and the baseline, and picks one when the program loads. */
#pragma once

#include <stddef.h>

#if defined(ML_CLONES) && !defined(__clang__)
#define ML_VECTORISED __attribute__((target_clones(ML_CLONES)))
#else
#define ML_VECTORISED
#endif

/* For helpers of a vectorised function, which must be compiled again inside each of its clones. */
#define ML_INLINE static inline __attribute__((always_inline))

enum { ML_LANES = 16 }; /* floats in the widest vector */

/* For sums that must stay in registers across a loop, which the compiler does not manage from arrays. */
typedef float ml_vector __attribute__((vector_size(ML_LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

ML_INLINE float ml_vector_sum(const ml_vector *vector)
{
    typedef float half __attribute__((vector_size(ML_LANES / 2 * sizeof(float)), aligned(sizeof(float)), may_alias));
    typedef float quarter __attribute__((vector_size(ML_LANES / 4 * sizeof(float)), aligned(sizeof(float)), may_alias));
    const half halves = ((const half *)vector)[0] + ((const half *)vector)[1];
    const quarter quarters = ((const quarter *)&halves)[0] + ((const quarter *)&halves)[1];
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

#if defined(ML_HAVE_LIBMVEC) && !defined(__clang__)
/* glibc has vector forms of these, but declares them only under -ffast-math. */
#pragma omp declare simd notinbranch
float expf(float);
#pragma omp declare simd notinbranch
float logf(float);
#endif
