/* Filling in a mirloom_error. Each function returns false, so that a caller can write `return ml_bad_input(...)`. */
#pragma once

#include "base/text.h"
#include "mirloom.h"

/* `file` may be NULL and `line` 0. The message gives the cause, then the remedy. */
void ml_error_set(mirloom_error *error, mirloom_status status, const char *file, size_t line, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

#define ml_fail(error, status, ...) (ml_error_set(error, status, __VA_ARGS__), false)
#define ml_bad_input(error, file, line, ...) ml_fail(error, MIRLOOM_BAD_INPUT, file, line, __VA_ARGS__)
#define ml_bad_usage(error, ...) ml_fail(error, MIRLOOM_BAD_USAGE, NULL, 0, __VA_ARGS__)
