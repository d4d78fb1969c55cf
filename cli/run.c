#include "cli.h"

mirloom_status command_run(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    mirloom_study *study = NULL;
    mirloom_result *result = NULL;
    if (mirloom_study_read(options, monitor, &study, error) == MIRLOOM_OK &&
        mirloom_fit(study, options, monitor, &result, error) == MIRLOOM_OK &&
        mirloom_result_write(result, options, monitor, error) == MIRLOOM_OK && !mirloom_result_converged(result)) {
        terminal_clear_bar(monitor->user);
        fputs("mirloom: warning: The method did not converge. The result is written, but may be rough.\n", stderr);
    }
    mirloom_result_free(result);
    mirloom_study_free(study);
    return error->status;
}
