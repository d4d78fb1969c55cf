#include "cli.h"

mirloom_status command_prepare(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    mirloom_study *study = NULL;
    mirloom_status status = mirloom_study_read(options, monitor, &study, error);
    if (status == MIRLOOM_OK) {
        status = mirloom_study_write(study, options, monitor, error);
    }
    mirloom_study_free(study);
    return status;
}
