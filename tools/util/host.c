/*
 * Reading the host's files and running its programs
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <gio/gio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/util/host.h"

GBytes *read_bytes(const char *path)
{
    /* A FIFO must not block us. */
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    g_autoptr(GMappedFile) file = NULL;
    g_autoptr(GError) error = NULL;
    struct stat info;

    if (fd < 0 || fstat(fd, &info)) {
        die("cannot read '%s': %m", path);
    }
    if (!S_ISREG(info.st_mode)) {
        die("'%s' is not a regular file", path);
    }
    file = g_mapped_file_new_from_fd(fd, false, &error);
    if (!file) {
        die("cannot read '%s': %s", path, error->message);
    }
    close(fd);
    return g_mapped_file_get_bytes(file);
}

static char *as_text(GBytes *bytes)
{
    return g_strndup(g_bytes_get_data(bytes, NULL) ?: "",
                     g_bytes_get_size(bytes));
}

char *read_text(const char *path)
{
    g_autoptr(GBytes) bytes = read_bytes(path);

    return as_text(bytes);
}

GBytes *program_output(const char *const *argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) child =
        g_subprocess_newv(argv, G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error);
    g_autoptr(GBytes) output = NULL;

    if (!child ||
        !g_subprocess_communicate(child, NULL, NULL, &output, NULL, &error)) {
        die("%s", error->message);
    }
    return g_subprocess_get_successful(child) ? g_steal_pointer(&output) : NULL;
}

char *program_text(const char *const *argv)
{
    g_autoptr(GBytes) output = program_output(argv);

    return output ? g_strchomp(as_text(output)) : NULL;
}

char *script_path(const char *name)
{
    g_autofree char *note = installed_path("share/tracebed/checkout");
    g_autofree char *folder = g_path_get_dirname(note);
    g_autofree char *text = read_text(note);
    g_autofree char *top = g_canonicalize_filename(text, folder);
    char *path = g_build_filename(top, name, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        die("%s is missing; run make", path);
    }
    return path;
}
