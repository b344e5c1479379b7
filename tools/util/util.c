/*
 * Messages and paths for the tracebed command
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <ftw.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/util/util.h"

static void G_GNUC_PRINTF(1, 0) vreport(const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);

    fprintf(stderr, "tracebed: %s\n", text);
}

void report(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vreport(format, args);
    va_end(args);
}

void die(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vreport(format, args);
    va_end(args);
    exit(STATUS_FAILURE);
}

void end_by_signal(int number)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    raise(number);
}

void add_arg(GStrvBuilder *args, const char *format, ...)
{
    g_autofree char *word = NULL;
    va_list values;

    va_start(values, format);
    word = g_strdup_vprintf(format, values);
    va_end(values);
    g_strv_builder_add(args, word);
}

char *escape_commas(const char *text)
{
    GString *escaped = g_string_new(text);

    g_string_replace(escaped, ",", ",,", 0);
    return g_string_free(escaped, false);
}

char *memory_file(GBytes *content)
{
    size_t size;
    const void *data = g_bytes_get_data(content, &size);
    int fd = memfd_create("tracebed", 0);

    if (fd < 0 || write(fd, data, size) != size) {
        die("cannot make a file in memory: %m");
    }
    return g_strdup_printf("/proc/self/fd/%d", fd);
}

char *installed_path(const char *format, ...)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *top = NULL;
    g_autofree char *name = NULL;
    char *path;
    va_list args;

    if (!self) {
        die("cannot find its own files: /proc is not mounted");
    }
    va_start(args, format);
    name = g_strdup_vprintf(format, args);
    va_end(args);

    top = g_canonicalize_filename("../..", self);
    path = g_build_filename(top, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *inventory =
            g_build_filename(top, "share/tracebed/inventory", NULL);

        die("%s is missing; %s", path,
            g_file_test(inventory, G_FILE_TEST_EXISTS) ?
            "this installation may have been made for other GUESTS" :
            "run make");
    }
    return path;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void sort_names(GStrv names)
{
    qsort(names, g_strv_length(names), sizeof(*names), compare_names);
}

GStrv list_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    const char *name;

    while (folder && (name = g_dir_read_name(folder))) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_add(names, NULL);
    sort_names((GStrv)names->pdata);
    return (GStrv)g_ptr_array_free(names, false);
}

guint64 file_stamp(const char *path)
{
    struct stat info;

    return stat(path, &info) ? 0 :
           info.st_ino + ((guint64)info.st_ctim.tv_sec << 32 |
                          info.st_ctim.tv_nsec);
}

bool copy_file(const char *from, const char *to)
{
    g_autoptr(GFile) source = g_file_new_for_path(from);
    g_autoptr(GFile) target = g_file_new_for_path(to);

    return g_file_copy(source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL,
                       NULL, NULL, NULL);
}

int lock_folder(const char *path, int flags, int operation)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | flags);

    if (fd >= 0 && flock(fd, operation)) {
        close(fd);
        return -1;
    }
    return fd;
}

char *temporary_folder(void)
{
    g_autoptr(GError) error = NULL;
    char *folder = g_dir_make_tmp("tracebed-XXXXXX", &error);

    if (!folder) {
        die("%s", error->message);
    }
    return folder;
}

static int remove_entry(const char *path, const struct stat *info, int type,
                        struct FTW *position)
{
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    return !strncmp(path, folder, length) &&
           (!path[length] || path[length] == '/' || g_str_equal(folder, "/"));
}
