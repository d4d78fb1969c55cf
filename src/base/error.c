#include "base/error.h"

#include <stdarg.h>

enum { EXAMPLES = 3 };

char *ml_printable(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
    for (char *at = copy; *at; at++) {
        if (g_ascii_iscntrl(*at)) {
            *at = ' ';
        }
    }
    return copy;
}

void ml_error_set(mirloom_error *error, mirloom_status status, const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = ml_printable(message);
    error->status = status;
    error->line = line;
    g_strlcpy(error->file, file ? file : "", sizeof error->file);
    g_strlcpy(error->message, printable, sizeof error->message);
}

char *ml_examples(const char *const *names, size_t count)
{
    GString *list = g_string_new(count ? "" : "none");
    for (size_t n = 0; n < MIN(count, EXAMPLES); n++) {
        g_string_append_printf(list, "%s'%.80s'", n ? ", " : "", names[n]);
    }
    if (count > EXAMPLES) {
        g_string_append_printf(list, " and %zu more", count - EXAMPLES);
    }
    return g_string_free(list, FALSE);
}
