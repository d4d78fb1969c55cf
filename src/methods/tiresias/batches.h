/* A study laid out for training: standardised, its samples shuffled and cut into batches, and the batches into folds.
 */
#pragma once

#include "stats/perceptron.h"
#include "study/standardise.h"

enum { ML_FOLDS = 3, ML_NO_FOLD = ML_FOLDS };

/* Each batch takes `width` columns, a whole number of vectors, of which those past its samples are 0. */
typedef struct {
    size_t mirnas, samples, count, width;
    ml_matrix values;     /* the miRNAs and then the genes, with variance 1 */
    ml_matrix features;   /* the autoencoder's */
    ml_standardised x, y; /* their lengths alone */
} ml_batches;

/* Also trains the autoencoder, for `features` features. */
bool ml_batches_init(ml_job *job, ml_batches *batches, const mirloom_study *study, size_t features);
void ml_batches_clear(ml_batches *batches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ml_batches, ml_batches_clear)

static inline size_t ml_batch_size(const ml_batches *batches, size_t batch)
{
    return (batch + 1) * batches->samples / batches->count - batch * batches->samples / batches->count;
}

/* The batch to train on at a step, going round those outside a fold. Batch b is in fold b % ML_FOLDS. */
static inline size_t ml_training_batch(const ml_batches *batches, size_t held_out, size_t step)
{
    const size_t kept = held_out == ML_NO_FOLD ? ML_FOLDS : ML_FOLDS - 1;
    const size_t place = step % (batches->count / ML_FOLDS * kept);
    return place / kept * ML_FOLDS + place % kept + (place % kept >= held_out);
}

/* A batch, from a row of `values` on. */
static inline ml_columns ml_batch_columns(const ml_batches *batches, size_t first_row, size_t batch)
{
    return (ml_columns){ml_row(&batches->values, first_row) + batch * batches->width, batches->values.columns,
                        ml_batch_size(batches, batch)};
}
