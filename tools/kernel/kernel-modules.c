/*
 * Giving the guest the modules of a user's own kernel
 *
 * The few that init loads go into the initramfs. The rest may be gigabytes, so
 * they stay where they are, behind an index for modprobe and a read-only share.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/kernel/initrd.h"
#include "tools/kernel/kernel.h"
#include "tools/util/host.h"

/* What it takes to reach the host, and the trace drivers. */
#define LOADED_AT_BOOT \
    "/(pci-host-generic|virtio_pci|virtio_console|9pnet_virtio|9p|" \
    "virtiofs|arm_spe_pmu|stm_p_basic|hwtracing/coresight/[^/]*)\\.ko"

/* How the lists of an installed kernel start each path. */
#define PREFIX "kernel/"

/*
 * The share's name beside the index. Every perf command would search it, for
 * minutes, under any name but this and "build".
 */
#define SHARE "source"

#define MARK_OF_INDEX "modules.dep.bin"

static const struct {
    const char *suffix, *program;
} formats[] = {
    { ".ko" }, { ".ko.xz", "xz" }, { ".ko.zst", "zstd" }, { ".ko.gz", "gzip" },
};

static char *staging;

static void remove_staging(void)
{
    if (staging) {
        remove_tree(staging);
    }
    g_clear_pointer(&staging, g_free);
}

static GStrv read_lines(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = read_text(path);

    return g_strsplit(g_strchomp(text), "\n", 0);
}

static void stage(const char *folder, const char *name, const char *target)
{
    g_autofree char *link = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(link);

    if (g_mkdir_with_parents(parent, 0700) || symlink(target, link)) {
        die("cannot make %s: %m", link);
    }
}

/* Stage the module on a line of modules.order, and return its name there. */
static char *stage_module(const Kernel *kernel, const char *index,
                          const char *line)
{
    const char *start = line;
    g_autofree char *stem = NULL;

    if (!g_str_equal(kernel->module_lists, kernel->module_files) &&
        g_str_has_prefix(line, PREFIX)) {
        start += strlen(PREFIX);
    }
    if (!strchr(start, '.') || strstr(start, "..")) {
        die("%s/modules.order has the bad line '%s'", kernel->module_lists,
            line);
    }
    stem = g_strndup(start, strrchr(start, '.') - start);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *file = g_strconcat(kernel->module_files, "/", stem,
                                            formats[i].suffix, NULL);

        if (g_file_test(file, G_FILE_TEST_EXISTS)) {
            char *name = g_strconcat(PREFIX, stem, formats[i].suffix, NULL);

            stage(index, name, file);
            return name;
        }
    }
    die("%s/%s.ko is missing; run 'make modules'", kernel->module_files, stem);
}

/* Returns a folder like /lib/modules/RELEASE, which is in the staging one. */
static char *make_index(const Kernel *kernel)
{
    static const char *const lists[] = {
        "modules.builtin", "modules.builtin.modinfo",
    };
    g_auto(GStrv) lines = read_lines(kernel->module_lists, "modules.order");
    g_autoptr(GString) order = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) output = NULL;
    g_autofree char *depmod = g_find_program_in_path("depmod");
    g_autofree char *order_path = NULL;
    const char *argv[] = {
        depmod ?: "/sbin/depmod", "-b", NULL, kernel->release, NULL
    };
    char *index;

    staging = temporary_folder();
    atexit(remove_staging);
    argv[2] = staging;
    index = g_build_filename(staging, "lib/modules", kernel->release, NULL);
    /* depmod's own idea of the place depends on its version. */
    stage(staging, "usr", ".");

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *file =
            g_build_filename(kernel->module_lists, lists[i], NULL);

        if (g_file_test(file, G_FILE_TEST_EXISTS)) {
            stage(index, lists[i], file);
        }
    }
    for (char **line = lines; *line; line++) {
        g_autofree char *name = stage_module(kernel, index, *line);

        g_string_append_printf(order, "%.*s.ko\n",
                               (int)(g_strrstr(name, ".ko") - name), name);
    }
    order_path = g_build_filename(index, "modules.order", NULL);
    if (!g_file_set_contents(order_path, order->str, -1, &error)) {
        die("%s", error->message);
    }
    output = program_output(argv);
    if (!output) {
        die("depmod cannot index the modules in %s", kernel->module_files);
    }
    return index;
}

/* Decompressed, since the kernel may be unable to do that. */
static GBytes *read_module(const Kernel *kernel, const char *name)
{
    g_autofree char *path = g_build_filename(
        kernel->module_lists, g_str_equal(kernel->module_lists,
                                          kernel->module_files) ?
                              name + strlen(PREFIX) : name, NULL);
    g_autofree char *magic =
        g_strconcat("vermagic=", kernel->release, " ", NULL);
    GBytes *module = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_has_suffix(name, formats[i].suffix)) {
            const char *argv[] = { formats[i].program, "-dc", path, NULL };

            module = argv[0] ? program_output(argv) : read_bytes(path);
        }
    }
    if (!module ||
        !memmem(g_bytes_get_data(module, NULL) ?: "", g_bytes_get_size(module),
                magic, strlen(magic))) {
        die("%s is not a module for release %s; run 'make modules'", path,
            kernel->release);
    }
    return module;
}

static void add_guest_file(GByteArray *initrd, const char *parent,
                           const Kernel *kernel, const char *name,
                           GBytes *content)
{
    g_autofree char *path =
        g_build_filename(parent, kernel->release, name, NULL);

    initrd_add_file(initrd, path, content);
    g_bytes_unref(content);
}

static void add_boot_modules(const Kernel *kernel, const char *index,
                             GByteArray *initrd)
{
    g_auto(GStrv) lines = read_lines(index, "modules.dep");
    g_autoptr(GRegex) wanted =
        g_regex_new(LOADED_AT_BOOT, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) added =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *order = g_string_new(NULL);

    for (char **line = lines; *line; line++) {
        /* A module, then all that it needs, with the most basic last. */
        g_auto(GStrv) names = g_strsplit_set(*line, ": ", 0);

        if (!*names || !g_regex_match(wanted, *names, 0, NULL)) {
            continue;
        }
        for (int i = g_strv_length(names) - 1; i >= 0; i--) {
            if (*names[i] && g_hash_table_add(added, g_strdup(names[i]))) {
                add_guest_file(initrd, BOOT_MODULES_FOLDER, kernel, names[i],
                               read_module(kernel, names[i]));
                g_string_append_printf(order, "%s\n", names[i]);
            }
        }
    }
    add_guest_file(initrd, BOOT_MODULES_FOLDER, kernel, MODULE_LIST,
                   g_string_free_to_bytes(order));
}

/* Make the paths in modules.dep or its binary form lead to the share. */
static GBytes *point_at_share(GBytes *list)
{
    size_t size;
    char *text = g_bytes_unref_to_data(list, &size);
    char *end = text + size;

    G_STATIC_ASSERT(sizeof(SHARE "/") == sizeof(PREFIX));
    for (char *path = text;
         size && (path = memmem(path, end - path, PREFIX, strlen(PREFIX)));) {
        memcpy(path, SHARE, strlen(SHARE));
        while (path < end && g_ascii_isgraph(*path)) {
            path++;
        }
    }
    return g_bytes_new_take(text, size);
}

static void add_index(const Kernel *kernel, const char *index,
                      GByteArray *initrd)
{
    g_auto(GStrv) names = list_folder(index);
    g_autofree char *link =
        g_build_filename(OWN_INDEX_FOLDER, kernel->release, SHARE, NULL);

    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(index, *name, NULL);

        if (g_str_has_prefix(*name, "modules.") &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            GBytes *list = read_bytes(path);

            if (g_str_has_prefix(*name, "modules.dep")) {
                list = point_at_share(list);
            }
            add_guest_file(initrd, OWN_INDEX_FOLDER, kernel, *name, list);
        }
    }
    initrd_add_link(initrd, link, OWN_MODULES_FOLDER);
}

/* depmod takes many seconds over a distribution's modules. */
static void keep_index(const Kernel *kernel, const char *index)
{
    g_auto(GStrv) names = list_folder(index);

    /* MARK_OF_INDEX goes last, for the sake of other runs. */
    for (int last = false; last <= true; last++) {
        for (char **name = names; *name; name++) {
            g_autofree char *from = g_build_filename(index, *name, NULL);
            g_autofree char *to =
                g_build_filename(kernel->module_lists, *name, NULL);
            g_autofree char *data = NULL;
            size_t size;

            if (g_str_equal(*name, MARK_OF_INDEX) == last &&
                g_file_get_contents(from, &data, &size, NULL) &&
                !g_file_set_contents(to, data, size, NULL)) {
                return;
            }
        }
    }
}

bool kernel_add_modules(const Kernel *kernel, GByteArray *initrd)
{
    g_autofree char *order =
        g_build_filename(kernel->module_lists, "modules.order", NULL);
    g_autofree char *installed_index =
        g_build_filename(kernel->module_lists, MARK_OF_INDEX, NULL);
    g_autofree char *index = NULL;

    if (!strstr(kernel->config, "=m\n")) {
        return false;
    }
    if (!g_file_test(order, G_FILE_TEST_EXISTS)) {
        die("%s is missing; run 'make modules'", order);
    }
    index = g_file_test(installed_index, G_FILE_TEST_EXISTS) ?
            g_strdup(kernel->module_lists) : make_index(kernel);
    add_boot_modules(kernel, index, initrd);
    add_index(kernel, index, initrd);
    if (staging && kernel->is_in_cache) {
        keep_index(kernel, index);
    }
    remove_staging();
    return true;
}
