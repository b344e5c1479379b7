/*
 * Finding the parts of a user's own kernel
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdlib.h>
#include <string.h>

#include "tools/host.h"
#include "tools/kconfig.h"
#include "tools/kernel.h"

#define BANNER "Linux version "

typedef struct Architecture {
    const char *option;
    const Platform *platform;
    const char *image;          /* in a build tree */
} Architecture;

static const Architecture architectures[] = {
    { "CONFIG_ARM64", &platform_arm64, "arch/arm64/boot/Image" },
    { "CONFIG_ARM", &platform_armhf, "arch/arm/boot/zImage" },
    { "CONFIG_PPC", &platform_power, "vmlinux" },
};

static const Architecture *read_config(Kernel *kernel, char *path)
{
    kernel->config_path = path;
    kernel->config = read_text(path);
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++) {
        if (kconfig_has(kernel->config, architectures[i].option)) {
            kernel->platform = architectures[i].platform;
            return &architectures[i];
        }
    }
    die("%s is not for arm64, arm or powerpc; was ARCH= set?", path);
}

/* The first path if it exists, or else the second. Frees the other. */
static char *either(char *first, char *second)
{
    bool exists = g_file_test(first, G_FILE_TEST_EXISTS);

    g_free(exists ? second : first);
    return exists ? first : second;
}

static void open_build_tree(Kernel *kernel, const char *folder, char *config)
{
    g_autofree char *release =
        g_build_filename(folder, "include/config/kernel.release", NULL);

    kernel->image =
        g_build_filename(folder, read_config(kernel, config)->image, NULL);
    if (!g_file_test(kernel->image, G_FILE_TEST_EXISTS)) {
        die("%s is missing; build the kernel first", kernel->image);
    }
    kernel->release = g_strchomp(read_text(release));
    kernel->module_lists = g_strdup(folder);
    kernel->module_files = g_strdup(folder);
}

static void open_installed(Kernel *kernel, const char *folder)
{
    g_autofree char *boot = g_build_filename(folder, "boot", NULL);
    g_auto(GStrv) names = list_folder(boot);
    char *release = NULL;

    for (char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, "config-")) {
            continue;
        }
        if (release) {
            die("%s has more than one kernel", boot);
        }
        release = g_strdup(*name + strlen("config-"));
    }
    if (!release) {
        die("'%s' has no kernel: there is neither .config nor "
            "boot/config-RELEASE", folder);
    }
    read_config(kernel, g_strconcat(boot, "/config-", release, NULL));
    kernel->release = release;
    kernel->image = either(g_strconcat(boot, "/vmlinux-", release, NULL),
                           g_strconcat(boot, "/vmlinuz-", release, NULL));
    kernel->module_lists =
        either(g_build_filename(folder, "usr/lib/modules", release, NULL),
               g_build_filename(folder, "lib/modules", release, NULL));
    kernel->module_files =
        g_build_filename(kernel->module_lists, "kernel", NULL);
}

/* Otherwise it would boot with no modules. A compressed image cannot tell. */
static void check_image_release(const Kernel *kernel)
{
    g_autoptr(GBytes) image = read_bytes(kernel->image);
    g_autofree char *banner = g_strconcat(BANNER, kernel->release, " ", NULL);
    size_t size;
    const void *data = g_bytes_get_data(image, &size);

    if (size && !memmem(data, size, banner, strlen(banner)) &&
        memmem(data, size, BANNER, strlen(BANNER))) {
        die("%s is not of release %s; build it again", kernel->image,
            kernel->release);
    }
}

Kernel *kernel_open(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *config = NULL;
    Kernel *kernel = g_new0(Kernel, 1);

    if (!real) {
        die("cannot read the kernel '%s': %m", folder);
    }
    config = g_build_filename(real, ".config", NULL);
    if (g_file_test(config, G_FILE_TEST_IS_REGULAR)) {
        open_build_tree(kernel, real, g_steal_pointer(&config));
    } else {
        open_installed(kernel, real);
    }
    if (!*kernel->release || strchr(kernel->release, '/')) {
        die("'%s' has a kernel with the bad release '%s'", folder,
            kernel->release);
    }
    check_image_release(kernel);
    return kernel;
}

void kernel_free(Kernel *kernel)
{
    g_free(kernel->release);
    g_free(kernel->image);
    g_free(kernel->config_path);
    g_free(kernel->config);
    g_free(kernel->module_lists);
    g_free(kernel->module_files);
    g_free(kernel);
}

char *kernel_variable(const Platform *platform)
{
    g_autofree char *guest = g_ascii_strup(platform->guest, -1);

    return g_strconcat("TRACEBED_KERNEL_", guest, NULL);
}
