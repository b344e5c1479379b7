/*
 * What the parts of the tracebed command share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_UTIL_UTIL_H
#define TOOLS_UTIL_UTIL_H

#include <stdbool.h>
#include <glib.h>

#include "lib/guest-protocol.h"

/* Print "tracebed: " and a line to stderr. */
void report(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Report, and exit with STATUS_FAILURE. */
G_NORETURN void die(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* End as that signal would have ended us, which tells a shell to stop too. */
void end_by_signal(int number);

/* Add a formatted word to a command line. */
void add_arg(GStrvBuilder *args, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* @text as a value in one of QEMU's options */
char *escape_commas(const char *text);
/* A path at which QEMU can read @content. Nothing is left to clean up. */
char *memory_file(GBytes *content);

/* A path below the folder that holds bin/ and share/. Dies if it is missing. */
char *installed_path(const char *format, ...) G_GNUC_PRINTF(1, 2);

void sort_names(GStrv names);
/* The names in a folder, sorted; none if it cannot be read. */
GStrv list_folder(const char *path);
/* It changes whenever the file does, and is 0 if there is none. */
guint64 file_stamp(const char *path);
/* @to must not exist, and gets a new file's permissions. */
bool copy_file(const char *from, const char *to);
/*
 * flock() a folder that is opened with the further @flags. Returns the
 * descriptor that holds the lock, or -1 with errno set.
 */
int lock_folder(const char *path, int flags, int operation);
/* A new folder for remove_tree() to take away. Dies if it cannot be made. */
char *temporary_folder(void);
/* Does not follow symbolic links. */
void remove_tree(const char *path);
/* Whether @path is @folder or below it. Both are canonical. */
bool path_is_within(const char *path, const char *folder);

#endif
