/*
 * What "latest" stands for: Debian's newest backported Linux and perf
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/kernel/latest.h"
#include "tools/util/host.h"

bool is_latest(const char *value)
{
    return !g_strcmp0(value, LATEST) && !g_file_test(value, G_FILE_TEST_EXISTS);
}

char *latest_image(const Platform *platform)
{
    g_autofree char *script = script_path("guest-driver/linux/latest.sh");
    g_autofree char *stable =
        installed_path("share/tracebed/linux/%s/image", platform->guest);
    const char *argv[] = { script, platform->guest, stable, NULL };
    char *image = program_text(argv);

    if (!image) {
        die("cannot get the latest kernel for the %s guest, which takes "
            "Debian's archive and the tools to cross-compile perf",
            platform->guest);
    }
    return image;
}

char *latest_host_perf(void)
{
    g_autofree char *script = script_path("tools/decode/host-perf.sh");
    const char *argv[] = { script, LATEST, NULL };
    char *root = program_text(argv);

    if (!root) {
        die("cannot get the latest perf for the host; --perf takes your own");
    }
    return root;
}
