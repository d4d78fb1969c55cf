#include "cli.h"

mirloom_status command_predict(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    return mirloom_predict(options, monitor, error);
}
