/*
 * "tracebed test": the guest tests, on a user's own kernel
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdlib.h>
#include <unistd.h>

#include "tools/host.h"
#include "tools/kconfig.h"
#include "tools/kernel.h"

int test_main(int argc, char **argv)
{
    g_autofree char *folder = NULL;
    gboolean list = false;
    const GOptionEntry entries[] = {
        { "kernel", 0, 0, G_OPTION_ARG_FILENAME, &folder,
          "A built kernel tree, or an unpacked kernel package", "DIR" },
        { "list", 0, 0, G_OPTION_ARG_NONE, &list,
          "Name the tests for that kernel, and run none" },
        { NULL }
    };
    char **names = parse_options(
        argv, "[TEST...]",
        "Run the guest tests, or those named, on a kernel, and print TAP.\n"
        "The exit status is 1 if a test fails, and 125 if none could be run.",
        entries);
    g_autofree char *script = checkout_path("tests/kernel/suite.sh");
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autoptr(Kernel) kernel = NULL;
    g_autofree char *variable = NULL;
    g_autofree char *absolute = NULL;

    if (!folder) {
        die("'test' needs --kernel DIR; see 'tracebed test --help'");
    }
    kernel = kernel_open(folder);
    kconfig_check(kernel->config, folder, kernel->platform, PURPOSE_TEST);

    variable = kernel_variable(kernel->platform);
    absolute = realpath(folder, NULL);
    g_setenv(variable, absolute, true);
    g_strv_builder_add_many(args, script, list ? "list" : "run",
                            kernel->platform->guest, kernel->config_path, NULL);
    g_strv_builder_addv(args, (const char **)names);
    execv(script, g_strv_builder_end(args));
    die("cannot run %s: %m", script);
}
