/*
 * Reading the host's files and running its programs. All of these die on error.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_UTIL_HOST_H
#define TOOLS_UTIL_HOST_H

#include "tools/util/util.h"

/* A regular file's content. */
GBytes *read_bytes(const char *path);
char *read_text(const char *path);

/* What a program prints. Its messages go to our stderr. NULL if it fails. */
GBytes *program_output(const char *const *argv);
/* Likewise, with no white space at the end. */
char *program_text(const char *const *argv);

/* A script of the source tree, or of the part that an installation has. */
char *script_path(const char *name);

#endif
