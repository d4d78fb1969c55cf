#include "base/sort.h"

#include <math.h>

enum { DIGIT_BITS = 11, BUCKETS = 1 << DIGIT_BITS, DIGITS = 6 };

/* Bits that order as the numbers do. */
static uint64_t sort_key(double value, ml_direction direction)
{
    if (isnan(value)) {
        return UINT64_MAX;
    }
    const double signed_value = (direction == ML_DESCENDING ? -value : value) + 0.0; /* + 0.0 turns -0 into 0 */
    uint64_t bits = 0;
    memcpy(&bits, &signed_value, sizeof bits);
    const uint64_t sign = (uint64_t)1 << 63;
    return bits & sign ? -bits : bits | sign;
}

static size_t digit(uint64_t key, size_t place)
{
    return (key >> (place * DIGIT_BITS)) & (BUCKETS - 1);
}

uint32_t *ml_order(ml_job *job, const double *values, size_t count, ml_direction direction)
{
    g_autofree uint64_t *keys = ml_new(job, uint64_t, count);
    g_autofree uint64_t *next_keys = ml_new(job, uint64_t, count);
    g_autofree uint32_t *order = ml_new(job, uint32_t, count);
    g_autofree uint32_t *next_order = ml_new(job, uint32_t, count);
    if (!keys || !next_keys || !order || !next_order) {
        return NULL;
    }
    g_autofree uint32_t *tallies = g_new0(uint32_t, (size_t)DIGITS * BUCKETS);
    for (size_t n = 0; n < count; n++) {
        keys[n] = sort_key(values[n], direction);
        order[n] = (uint32_t)n;
        for (size_t place = 0; place < DIGITS; place++) {
            tallies[place * BUCKETS + digit(keys[n], place)]++;
        }
    }
    for (size_t place = 0; count && place < DIGITS; place++) {
        uint32_t *slots = tallies + place * BUCKETS;
        if (slots[digit(keys[0], place)] == count) {
            continue;
        }
        for (uint32_t bucket = 0, before = 0; bucket < BUCKETS; bucket++) {
            before += slots[bucket];
            slots[bucket] = before - slots[bucket];
        }
        for (size_t n = 0; n < count; n++) {
            const uint32_t slot = slots[digit(keys[n], place)]++;
            next_keys[slot] = keys[n];
            next_order[slot] = order[n];
        }
        uint64_t *spent_keys = keys;
        uint32_t *spent_order = order;
        keys = next_keys;
        order = next_order;
        next_keys = spent_keys;
        next_order = spent_order;
    }
    return g_steal_pointer(&order);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer names)
{
    const char *const *name = names;
    return strcmp(name[*(const uint32_t *)a], name[*(const uint32_t *)b]);
}

uint32_t *ml_order_names(const char *const *names, size_t count)
{
    GArray *order = g_array_sized_new(TRUE, FALSE, sizeof(uint32_t), (guint)count);
    for (uint32_t n = 0; n < count; n++) {
        g_array_append_val(order, n);
    }
    g_array_sort_with_data(order, compare_names, (gpointer)names);
    return (uint32_t *)(void *)g_array_free(order, FALSE);
}

float ml_select(float *values, size_t count, size_t rank)
{
    for (;;) {
        const float first = values[0];
        const float last = values[count - 1];
        const float pivot = CLAMP(values[count / 2], MIN(first, last), MAX(first, last));
        size_t below = 0;
        size_t above = 0;
        for (size_t n = 0; n < count; n++) {
            below += values[n] < pivot;
            above += values[n] > pivot;
        }
        if (rank >= below && rank < count - above) {
            return pivot;
        }
        /* Keep one side, without the branch that the processor would guess wrong half of the time. */
        const float side = rank < below ? -1.0F : 1.0F;
        size_t kept = 0;
        for (size_t n = 0; n < count; n++) {
            const float value = values[n];
            values[kept] = value;
            kept += side * value > side * pivot;
        }
        rank -= rank < below ? 0 : count - above;
        count = kept;
    }
}
