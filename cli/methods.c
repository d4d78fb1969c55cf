#include "cli.h"

mirloom_status command_methods(const mirloom_options *options, const mirloom_monitor *monitor, mirloom_error *error)
{
    (void)options;
    (void)monitor;
    (void)error;
    const mirloom_variant *const *methods = mirloom_command_find("run")->variants;
    printf("Choose one with 'mirloom run --method NAME'. The default is %s.\n", methods[0]->name);
    for (; *methods; methods++) {
        putchar('\n');
        help_variant(*methods);
    }
    return MIRLOOM_OK;
}
