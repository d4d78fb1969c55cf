#include "methods/tiresias/gated.h"

#include "stats/adam.h"

enum { PARTS = 32, PAIRS_FOR_A_THREAD = 1000 };
static const double WEIGHT_RATE = 0.02;
static const double GATE_RATE = 0.04;
static const double WARM_UP = 0.1;       /* the share of the steps in which the gates wait for the weights */
static const double SETTLING = 0.75;     /* from where they rest, and the decay that held them apart is lifted */
static const float MOST_GATE_WEIGHT = 3; /* so that a gate can still turn back */

bool ml_gated_init(ml_job *job, ml_gated *network, const ml_batches *batches, const ml_sparse *pairs, size_t stride)
{
    const size_t count = ml_sparse_count(pairs) * (batches->features.rows + 1);
    *network = (ml_gated){batches,
                          pairs,
                          stride,
                          0,
                          0,
                          ml_new(job, float, count),
                          ml_new(job, float, count),
                          ml_new(job, float, count),
                          ml_new(job, float, ml_sparse_count(pairs))};
    for (size_t gene = 0; gene < pairs->rows; gene += stride) {
        network->pair_count += ml_sparse_row_size(pairs, gene);
        network->cells += (double)pairs->columns;
    }
    return ml_job_ok(job);
}

void ml_gated_clear(ml_gated *network)
{
    g_free(network->parameters);
    g_free(network->means);
    g_free(network->squares);
    g_free(network->gates);
}

/* sat(sigmoid(z)) is 1/2 + tanh(5 tanh(z / 2)) / 2. Writes it and its derivative. Each tanh is Lambert's continued
 * fraction, cut where it is within 1e-4 for |z| <= 3, with its constants multiplied out. */
ML_INLINE void open_gates(const ml_vector *z, ml_vector *gate, ml_vector *slope)
{
    const ml_vector s = *z * *z;
    const ml_vector x = *z * (2520.0F + s * (70.0F + s * (1.0F / 6))) / (1008.0F + s * (112.0F + s));
    const ml_vector t = x * x;
    const ml_vector half = x * (135135.0F / 56 + t * (17325.0F / 56 + t * (378.0F / 56 + t * (1.0F / 56)))) /
                           (135135.0F / 28 + t * (62370.0F / 28 + t * (3150.0F / 28 + t)));
    *gate = 0.5F + half;
    *slope = (0.25F - half * half) * (5.0F - 0.2F * t);
}

typedef struct {
    size_t batch;
    float decay, price; /* the KL term's derivative by one pair's mean gate */
    size_t features;    /* those whose u move: all, or none while the gates rest */
} step_terms;

/* One thread's room for a gene. */
typedef struct {
    ml_vector *passed, *slopes; /* gate x and the gate's derivative, for each pair and vector of the batch */
    float *gradient;
} room;

static room room_for(ml_job *job, const ml_gated *network, void **memory)
{
    const size_t widest = ml_sparse_widest(network->pairs);
    const size_t vectors = widest * ML_BATCH / ML_LANES;
    ml_vector *all = *memory =
        ml_new(job, float, 2 * widest * ML_BATCH + widest * (network->batches->features.rows + 1));
    return all ? (room){all, all + vectors, (float *)(all + 2 * vectors)} : (room){0};
}

static const ml_vector *vectors_of(const ml_matrix *matrix, size_t row, size_t first_column)
{
    return (const ml_vector *)(ml_row(matrix, row) + first_column);
}

ML_INLINE void gate_input(const ml_batches *batches, const float *u, size_t size, size_t column, ml_vector *z)
{
    *z = u[0] * *vectors_of(&batches->features, 0, column);
    for (size_t k = 1; k < batches->features.rows; k++) {
        *z += u[k * size] * *vectors_of(&batches->features, k, column);
    }
}

/* Writes a gene's gradient, and returns the sum of its pairs' mean gates. Padding has t = 0, and so a gate of 1/2. */
ML_INLINE float gene_gradient(const ml_gated *network, const step_terms *terms, size_t gene, const room *own)
{
    const ml_batches *batches = network->batches;
    const size_t size = ml_sparse_row_size(network->pairs, gene);
    const uint32_t *mirnas = network->pairs->indices + network->pairs->starts[gene];
    const float *w = ml_gated_weights(network, gene);
    const size_t first = terms->batch * batches->width;
    const size_t vectors = batches->width / ML_LANES;
    const float samples = (float)ml_batch_size(batches, terms->batch);
    ml_vector misses[ML_BATCH / ML_LANES];
    ml_vector gates = {0};
    for (size_t v = 0; v < vectors; v++) {
        ml_vector miss = -vectors_of(&batches->values, batches->mirnas + gene, first)[v];
        for (size_t n = 0; n < size; n++) {
            ml_vector z;
            ml_vector gate;
            gate_input(batches, w + size + n, size, first + v * ML_LANES, &z);
            open_gates(&z, &gate, &own->slopes[n * vectors + v]);
            own->passed[n * vectors + v] = gate * vectors_of(&batches->values, mirnas[n], first)[v];
            miss += w[n] * own->passed[n * vectors + v];
            gates += gate;
        }
        misses[v] = miss;
    }
    for (size_t n = 0; n < size; n++) {
        const ml_vector *x = vectors_of(&batches->values, mirnas[n], first);
        ml_vector by_w = {0};
        for (size_t v = 0; v < vectors; v++) {
            by_w += misses[v] * own->passed[n * vectors + v];
        }
        own->gradient[n] = ml_vector_sum(&by_w) / samples + terms->decay * w[n];
        for (size_t k = 0; k < terms->features; k++) {
            ml_vector by_u = {0};
            for (size_t v = 0; v < vectors; v++) {
                by_u += (w[n] * misses[v] * x[v] + terms->price) * own->slopes[n * vectors + v] *
                        vectors_of(&batches->features, k, first)[v];
            }
            own->gradient[(k + 1) * size + n] = ml_vector_sum(&by_u) / samples;
        }
    }
    return (ml_vector_sum(&gates) - 0.5F * (float)size * ((float)batches->width - samples)) / samples;
}

static float price_of_a_gate(const ml_gated *network, const ml_gated_training *training, double open)
{
    const double mean = CLAMP(open / network->cells, 1e-12, 1 - 1e-6);
    return (float)(training->lambda2 * ((1 - training->rho) / (1 - mean) - training->rho / mean));
}

ML_VECTORISED static double train_genes(const ml_gated *network, const step_terms *terms, const float *rates,
                                        size_t first, size_t end, const room *own)
{
    const size_t features = terms->features;
    const float limit = MOST_GATE_WEIGHT / (float)network->batches->features.rows;
    double open = 0;
    for (size_t gene = first; gene < end; gene += network->stride) {
        const size_t size = ml_sparse_row_size(network->pairs, gene);
        float *w = ml_gated_weights(network, gene);
        const size_t at = (size_t)(w - network->parameters);
        open += gene_gradient(network, terms, gene, own);
        ml_adam_step(w, network->means + at, network->squares + at, own->gradient, size, rates[0]);
        ml_adam_step(w + size, network->means + at + size, network->squares + at + size, own->gradient + size,
                     size * features, rates[1]);
#pragma omp simd
        for (size_t n = size; n < size * (features + 1); n++) {
            w[n] = CLAMP(w[n], -limit, limit);
        }
    }
    return open;
}

ML_VECTORISED static void average_gates(const ml_gated *network, size_t held_out, size_t gene)
{
    const ml_batches *batches = network->batches;
    const size_t size = ml_sparse_row_size(network->pairs, gene);
    for (size_t n = 0; n < size; n++) {
        ml_vector gates = {0};
        size_t samples = 0;
        size_t columns = 0;
        for (size_t batch = 0; batch < batches->count; batch++) {
            for (size_t v = 0; batch % ML_FOLDS != held_out && v < batches->width; v += ML_LANES, columns += ML_LANES) {
                ml_vector z;
                ml_vector gate;
                ml_vector slope;
                gate_input(batches, ml_gated_weights(network, gene) + size + n, size, batch * batches->width + v, &z);
                open_gates(&z, &gate, &slope);
                gates += gate;
            }
            samples += batch % ML_FOLDS != held_out ? ml_batch_size(batches, batch) : 0;
        }
        network->gates[network->pairs->starts[gene] + n] =
            (ml_vector_sum(&gates) - 0.5F * (float)(columns - samples)) / (float)samples;
    }
}

static void reset(const ml_gated *network, size_t gene)
{
    const size_t at = (size_t)(ml_gated_weights(network, gene) - network->parameters);
    const size_t bytes =
        ml_sparse_row_size(network->pairs, gene) * (network->batches->features.rows + 1) * sizeof(float);
    memset(network->parameters + at, 0, bytes);
    memset(network->means + at, 0, bytes);
    memset(network->squares + at, 0, bytes);
}

bool ml_gated_train(ml_job *job, ml_gated *network, const ml_gated_training *training)
{
    const size_t genes = (network->pairs->rows - 1) / network->stride + 1;
    const size_t warm_up = (size_t)(WARM_UP * (double)training->steps);
    double open[2][PARTS] = {{0}}; /* the last step's sums, which every thread reads, and this step's */
#pragma omp parallel num_threads((int)MIN((size_t)job->threads, network->pair_count / PAIRS_FOR_A_THREAD + 1))
    {
        g_autofree void *memory = NULL;
        const room own = room_for(job, network, &memory);
#pragma omp for
        for (size_t gene = 0; gene < network->pairs->rows; gene += network->stride) {
            reset(network, gene);
        }
        for (size_t step = 0; step < training->steps; step++) {
            const double done = (double)step / (double)training->steps;
            const bool going = memory && ml_job_advance(job, ml_thread() == 0);
            double all_open = 0;
            for (size_t part = 0; part < PARTS; part++) {
                all_open += open[step % 2][part];
            }
            const bool gates_move = step >= warm_up && done < SETTLING;
            const step_terms terms = {ml_training_batch(network->batches, training->held_out, step),
                                      (float)(done < SETTLING ? training->decay : 0),
                                      step ? price_of_a_gate(network, training, all_open) : 0,
                                      gates_move ? network->batches->features.rows : 0};
            const double pace = done < SETTLING ? 0.5 : (1 - done) / (1 - SETTLING);
            const float rates[] = {ml_adam_rate(WEIGHT_RATE * pace, step),
                                   gates_move ? ml_adam_rate(GATE_RATE, step - warm_up) : 0};
#pragma omp for schedule(static, 1)
            for (size_t part = 0; part < PARTS; part++) {
                if (going) {
                    open[1 - step % 2][part] =
                        train_genes(network, &terms, rates, part * genes / PARTS * network->stride,
                                    MIN((part + 1) * genes / PARTS * network->stride, network->pairs->rows), &own);
                }
            }
        }
#pragma omp for schedule(dynamic, 16)
        for (size_t gene = 0; gene < network->pairs->rows; gene += network->stride) {
            average_gates(network, training->held_out, gene);
        }
    }
    return ml_job_ok(job);
}

void ml_gated_gradient(ml_job *job, const ml_gated *network, const ml_gated_training *training, size_t batch,
                       float *gradient)
{
    g_autofree void *memory = NULL;
    room own = room_for(job, network, &memory);
    step_terms terms = {batch, (float)training->decay, 0, network->batches->features.rows};
    for (size_t pass = 0; memory && pass < 2; pass++) { /* the first finds the mean gate, which the price depends on */
        double open = 0;
        for (size_t gene = 0; gene < network->pairs->rows; gene += network->stride) {
            own.gradient = gradient + (ml_gated_weights(network, gene) - network->parameters);
            open += gene_gradient(network, &terms, gene, &own);
        }
        terms.price = price_of_a_gate(network, training, open);
    }
}

/* Adds a batch's sums of squared error and of agreement, for one gene. */
ML_VECTORISED static void evaluate_gene(const ml_gated *network, size_t gene, size_t batch, double *error,
                                        double *agreement)
{
    const ml_batches *batches = network->batches;
    const size_t start = network->pairs->starts[gene];
    const size_t size = ml_sparse_row_size(network->pairs, gene);
    const float *w = ml_gated_weights(network, gene);
    for (size_t column = batch * batches->width; column < (batch + 1) * batches->width; column += ML_LANES) {
        ml_vector residual = *vectors_of(&batches->values, batches->mirnas + gene, column);
        ml_vector signs = {0};
        ml_vector own = {0};
        for (size_t n = 0; n < size; n++) {
            const ml_vector x = *vectors_of(&batches->values, network->pairs->indices[start + n], column);
            const float edge = network->gates[start + n] > 0.5F ? w[n] * network->gates[start + n] : 0;
            residual -= edge * x;
            signs += (float)((edge > 0) - (edge < 0)) * x;
            own += fabsf(edge) * x * x;
        }
        const ml_vector squares = residual * residual;
        const ml_vector products = signs * residual + own;
        *error += ml_vector_sum(&squares);
        *agreement += ml_vector_sum(&products);
    }
}

ml_gated_score ml_gated_evaluate(const ml_gated *network, size_t fold, double *gene_errors)
{
    const ml_batches *batches = network->batches;
    ml_gated_score score = {0};
    double samples = 0;
    for (size_t batch = fold; batch < batches->count; batch += ML_FOLDS) {
        samples += (double)ml_batch_size(batches, batch);
    }
    for (size_t gene = 0; gene < network->pairs->rows; gene += network->stride) {
        double error = 0;
        for (size_t batch = fold; batch < batches->count; batch += ML_FOLDS) {
            evaluate_gene(network, gene, batch, &error, &score.agreement);
        }
        for (size_t at = network->pairs->starts[gene]; at < network->pairs->starts[gene + 1]; at++) {
            score.open += network->gates[at] > 0.5F;
        }
        score.error += error / samples / (network->cells / (double)batches->mirnas);
        if (gene_errors) {
            gene_errors[gene] = error / samples;
        }
    }
    score.agreement /= samples;
    return score;
}
