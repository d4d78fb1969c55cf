#include "cli.h"

mirloom_status command_diff(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    return mirloom_diff(options, monitor, error);
}
