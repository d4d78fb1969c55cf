#include "cli.h"

mirloom_status command_simulate(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    return mirloom_simulate(options, monitor, error);
}
