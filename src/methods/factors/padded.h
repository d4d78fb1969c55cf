/* Arithmetic on the rows of U and V, which are padded with zeros to whole vectors. */
#pragma once

#include "base/matrix.h"
#include "base/simd.h"

enum { ML_VECTOR_GROUP = 7 }; /* vectors of a row that are added up at once */

ML_INLINE void ml_add_scaled(float *restrict sum, float factor, const float *restrict row, size_t width)
{
    for (size_t k = 0; k < width / ML_LANES; k++) {
        ((ml_vector *)sum)[k] += factor * ((const ml_vector *)row)[k];
    }
}

ML_INLINE float ml_padded_dot(const float *a, const float *b, size_t width)
{
    ml_vector lanes = {0};
    for (size_t k = 0; k < width / ML_LANES; k++) {
        lanes += ((const ml_vector *)a)[k] * ((const ml_vector *)b)[k];
    }
    return ml_vector_sum(&lanes);
}

/* `vectors` is a constant, so the sums stay in registers. */
ML_INLINE void ml_add_columns(float *sum, float factor, const float *values, size_t width, const uint32_t *rows,
                              size_t count, size_t vectors)
{
    ml_vector totals[ML_VECTOR_GROUP] = {0};
    for (size_t n = 0; n < count; n++) {
        const ml_vector *row = (const ml_vector *)(values + rows[n] * width);
        for (size_t k = 0; k < vectors; k++) {
            totals[k] += row[k];
        }
    }
    for (size_t k = 0; k < vectors; k++) {
        ((ml_vector *)sum)[k] += factor * totals[k];
    }
}

/* sum += factor x the listed rows of a matrix. */
ML_INLINE void ml_add_rows(float *sum, float factor, const ml_matrix *matrix, const uint32_t *rows, size_t count)
{
    for (size_t first = 0; first < matrix->columns; first += (size_t)ML_VECTOR_GROUP * ML_LANES) {
#pragma GCC unroll 8
        for (size_t vectors = 1; vectors <= ML_VECTOR_GROUP; vectors++) {
            if (vectors == MIN(ML_VECTOR_GROUP, (matrix->columns - first) / ML_LANES)) {
                ml_add_columns(sum + first, factor, matrix->values + first, matrix->columns, rows, count, vectors);
            }
        }
    }
}
