#include <math.h>

#include "cli.h"

mirloom_status command_evaluate(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    mirloom_table *metrics = NULL;
    if (mirloom_evaluate(options, monitor, &metrics, error) != MIRLOOM_OK) {
        return error->status;
    }
    terminal_clear_bar(monitor->user);
    puts("metric\tvalue");
    for (size_t row = 0; row < mirloom_table_rows(metrics); row++) {
        const char *name = mirloom_table_texts(metrics, 0)[row];
        const double value = mirloom_table_numbers(metrics, 1)[row];
        if (isnan(value)) {
            printf("%s\tNA\n", name);
        } else {
            printf("%s\t%.*g\n", name, value == floor(value) ? 15 : 6, value);
        }
    }
    mirloom_table_free(metrics);
    return MIRLOOM_OK;
}
