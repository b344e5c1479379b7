/*
 * Console, exit and files, through Arm semihosting
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE = 0x02,
    SYS_WRITE = 0x05,
    SYS_GET_CMDLINE = 0x15,
    SYS_EXIT_EXTENDED = 0x20,
};

#define OPEN_WRITE_BINARY 5
#define APPLICATION_EXIT 0x20026

#define SEMIHOST(operation, ...) \
    semihost_call(operation, (uintptr_t[]) { __VA_ARGS__ })

static intptr_t open_file(const char *name)
{
    return SEMIHOST(SYS_OPEN, (uintptr_t)name, OPEN_WRITE_BINARY, strlen(name));
}

void console_write(const char *text, size_t length)
{
    static intptr_t console;

    if (!console) {
        console = open_file(":tt");
    }
    SEMIHOST(SYS_WRITE, console, (uintptr_t)text, length);
}

void exit(int status)
{
    for (;;) {
        SEMIHOST(SYS_EXIT_EXTENDED, APPLICATION_EXIT, status);
    }
}

const char *command_line(void)
{
    static char line[4096];
    const char *arguments = line;

    if (SEMIHOST(SYS_GET_CMDLINE, (uintptr_t)line, sizeof(line))) {
        panic("the command line is too long");
    }
    /* The first word is the program's file name. */
    while (*arguments && *arguments++ != ' ') {
        continue;
    }
    return arguments;
}

void write_file(const char *name, const void *data, size_t size)
{
    intptr_t file = open_file(name);

    if (file < 0 ||
        (size && SEMIHOST(SYS_WRITE, file, (uintptr_t)data, size))) {
        panic("cannot write %s", name);
    }
    SEMIHOST(SYS_CLOSE, file);
}
