/* What the unit tests share. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/random.h"

#define assert_near(value, expected, tolerance)                                                                        \
    do {                                                                                                               \
        if (!(fabs((double)(value) - (double)(expected)) <= (tolerance))) {                                            \
            fail_msg("%s is %.10g, not %.10g", #value, (double)(value), (double)(expected));                           \
        }                                                                                                              \
    } while (0)

/* A job on two threads, with the seed in MIRLOOM_TEST_SEED or else 1. */
static inline ml_job test_job(mirloom_error *error)
{
    const char *chosen = g_getenv("MIRLOOM_TEST_SEED");
    const uint64_t seed = chosen ? g_ascii_strtoull(chosen, NULL, 10) : 1;
    printf("seed %" G_GUINT64_FORMAT "\n", seed);
    return ml_job_start(NULL, error, 2, seed);
}
