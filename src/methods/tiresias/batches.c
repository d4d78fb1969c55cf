#include "methods/tiresias/batches.h"

#include <math.h>

#include "base/random.h"
#include "base/simd.h"

enum { AUTOENCODER_STEPS = 150 };
static const double AUTOENCODER_RATE = 0.1;

void ml_batches_clear(ml_batches *batches)
{
    ml_matrix_clear(&batches->values);
    ml_matrix_clear(&batches->features);
    ml_standardised_clear(&batches->x);
    ml_standardised_clear(&batches->y);
}

static bool lay_out(ml_job *job, const mirloom_study *study, const ml_matrix *table, size_t first_row,
                    const uint32_t *order, const ml_batches *batches, ml_standardised *standardised)
{
    if (!ml_standardise(job, &study->design, table, standardised)) {
        return false;
    }
    const float scale = sqrtf((float)batches->samples);
#pragma omp parallel for num_threads(job->threads)
    for (size_t row = 0; row < table->rows; row++) {
        float *to = memset(ml_row(&batches->values, first_row + row), 0, batches->values.columns * sizeof(float));
        for (size_t batch = 0, next = 0; batch < batches->count; batch++) {
            for (size_t n = 0, size = ml_batch_size(batches, batch); n < size; n++) {
                to[batch * batches->width + n] = scale * ml_row(&standardised->rows, row)[order[next++]];
            }
        }
    }
    ml_matrix_clear(&standardised->rows);
    return true;
}

static bool encode(ml_job *job, ml_batches *batches, size_t features)
{
    const size_t inputs = batches->values.rows;
    g_auto(ml_perceptron) autoencoder = {0};
    batches->features =
        (ml_matrix){features, batches->values.columns, ml_new0(job, float, features * batches->values.columns)};
    if (!ml_perceptron_init(job, &autoencoder, (size_t[]){inputs, features, inputs}, 2)) {
        return false;
    }
    ml_job_stage(job, "Training the autoencoder", AUTOENCODER_STEPS);
    for (size_t step = 0; step < AUTOENCODER_STEPS && ml_job_advance(job, 1); step++) {
        const ml_columns batch = ml_batch_columns(batches, 0, ml_training_batch(batches, ML_NO_FOLD, step));
        ml_perceptron_backward(job, &autoencoder, batch, batch);
        /* The encoder's weights all move the same way, so they need a rate that falls with their number. */
        ml_perceptron_step(job, &autoencoder, (double[]){AUTOENCODER_RATE / (double)inputs, AUTOENCODER_RATE});
    }
    for (size_t batch = 0; batch < batches->count; batch++) {
        ml_perceptron_forward(job, &autoencoder, ml_batch_columns(batches, 0, batch));
        for (size_t k = 0; k < features; k++) {
            memcpy(ml_row(&batches->features, k) + batch * batches->width, ml_row(&autoencoder.outputs[0], k),
                   ml_batch_size(batches, batch) * sizeof(float));
        }
    }
    return ml_job_ok(job);
}

bool ml_batches_init(ml_job *job, ml_batches *batches, const mirloom_study *study, size_t features)
{
    const size_t samples = ml_study_samples(study);
    const size_t count = ML_FOLDS * ((samples - 1) / ((size_t)ML_FOLDS * ML_BATCH) + 1);
    const size_t width = ((samples - 1) / count / ML_LANES + 1) * ML_LANES;
    g_autofree uint32_t *order = g_new(uint32_t, samples);
    g_autoptr(gsl_rng) random = ml_random_new(job, "batches", 0);
    ml_random_permutation(random, order, samples);
    *batches = (ml_batches){study->mirna.values.rows, samples, count, .width = width};
    return ml_matrix_init(job, &batches->values, batches->mirnas + study->mrna.values.rows, count * width) &&
           lay_out(job, study, &study->mirna.values, 0, order, batches, &batches->x) &&
           lay_out(job, study, &study->mrna.values, batches->mirnas, order, batches, &batches->y) &&
           encode(job, batches, features);
}
