/*
 * The guest's init: interfaces between its files
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef GUEST_DRIVER_LINUX_INIT_INIT_H
#define GUEST_DRIVER_LINUX_INIT_INIT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "lib/guest-protocol.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

typedef struct Message {
    MessageType type;
    size_t size;
    uint32_t number;    /* the payload, if it is one */
    char *text;         /* the payload, terminated; valid until the next */
} Message;

typedef struct Command {
    char **argv;
    uid_t user;
    bool on_terminal;
    uint32_t terminal_size;
} Command;

/* channel.c */
extern int channel_fd;
bool channel_open(void);
void channel_send_ready(void);
Message channel_receive(void);
void channel_send(MessageType type, const void *payload, size_t size);
void channel_send_number(MessageType type, uint32_t number);
/* Tell the host, or failing that the console, and stop. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE;
/* A string that is never freed. */
char *format(const char *format, ...) PRINTF_LIKE;
/* All of a file, to be freed; empty if it cannot be read. */
char *read_file(const char *path);

/* command.c: run it to its end, relaying its input and output. */
uint32_t command_run(const Command *command);

/* keep.c: send a file for the boot's folder. */
void send_file_name(const char *name);
void send_file_data(const void *data, size_t size);
/* If the host asks about this boot's code, answer and return true. */
bool answer_request(const Message *message);

/* programs.c: the code that only the guest has */
/* Returns a descriptor to call programs_note() for, when it can be read. */
int programs_watch(void);
void programs_note(void);
void programs_keep(const char *path);

/* resume.c: wait for RESUME and ARCHIVE, and put what they bring in place. */
void await_resumption(void);
/* Unpack the archive that begins with @first. */
void receive_archive(Message first);

/* share.c: the working directory */
/* Before anything is made on the way there */
void share_expect(const char *path);
void share_mount(void);
void share_report_strays(char **argv);

/* main.c */
/* With its parents */
void make_folder(const char *path);
/* It makes the folder first. */
bool mount_at(const char *path, const char *source, const char *type,
              unsigned long flags, const char *options);

/* symbols.c: send the name of the kernel's code at a hexadecimal address. */
void name_code(const char *text);

#endif
