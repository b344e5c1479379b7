/*
 * QEMU's reports of misuse, and the names of the code that they point at
 *
 * A report is a line: "DEVICE: RULE: REGISTER: WHY (CPU N, PC ADDRESS)".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tools/qemu/misuse.h"
#include "tools/qemu/strict.h"

/* Linux does this at every boot, and no harm comes of it. */
#define HARMLESS_RULE "early-os-unlock"
#define CPU_LABEL " (CPU "
#define PC_LABEL ", PC "
/* More than QEMU ever sends, so that it need not wait for a reader. */
#define PIPE_SIZE (1 << 20)

typedef struct Misuse {
    char *line;
    bool wants_name;
    guint64 pc;
    char *name;                 /* NULL if there is none */
} Misuse;

static struct {
    int fd;
    GString *text;              /* all that has come */
    size_t taken;               /* its whole lines, in bytes */
    GQueue reports;
} misuse = { .fd = -1 };

void misuse_listen(GStrvBuilder *args)
{
    int ends[2];

    if (pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) ||
        fcntl(ends[0], F_SETFL, O_NONBLOCK)) {
        die("cannot make a pipe: %m");
    }
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
    misuse.fd = ends[0];
    misuse.text = g_string_new(NULL);
    g_strv_builder_add(args, "-chardev");
    add_arg(args, "file,id=misuse,path=/proc/self/fd/%d", ends[1]);
    g_strv_builder_add_many(args, "-device",
                            "coresight-misuse-log,chardev=misuse", NULL);
}

int misuse_fd(void)
{
    return misuse.fd;
}

/* QEMU reports each place once, but knows nothing of a saved boot's. */
static bool is_repeat(const char *line)
{
    const char *cpu = g_strrstr(line, CPU_LABEL);
    const char *pc = g_strrstr(line, PC_LABEL);

    for (GList *link = misuse.reports.head; cpu && pc && link;
         link = link->next) {
        const Misuse *m = link->data;

        if (!strncmp(m->line, line, cpu - line) &&
            g_str_has_suffix(m->line, pc)) {
            return true;
        }
    }
    return false;
}

static void add_report(const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, ": ", 3);
    const char *rule = fields[0] && fields[1] ? fields[1] : "";
    const char *pc = g_strrstr(line, PC_LABEL);
    Misuse *m;

    if (g_str_equal(rule, HARMLESS_RULE) || strict_knows(rule) ||
        is_repeat(line)) {
        return;
    }
    m = g_new0(Misuse, 1);
    m->line = g_strdup(line);
    if (pc) {
        m->wants_name = true;
        m->pc = g_ascii_strtoull(pc + strlen(PC_LABEL), NULL, 16);
    }
    g_queue_push_tail(&misuse.reports, m);
}

static void take_text(const char *data, size_t size)
{
    const char *start, *end;

    g_string_append_len(misuse.text, data, size);
    for (start = misuse.text->str + misuse.taken; (end = strchr(start, '\n'));
         start = end + 1) {
        g_autofree char *line = g_strndup(start, end - start);

        add_report(line);
    }
    misuse.taken = start - misuse.text->str;
}

static void read_reports(void)
{
    char data[4096];
    ssize_t count;

    while (misuse.fd >= 0 &&
           (count = read(misuse.fd, data, sizeof(data))) > 0) {
        take_text(data, count);
    }
}

const char *misuse_so_far(void)
{
    read_reports();
    return misuse.text->str;
}

void misuse_replay(const char *text)
{
    take_text(text, strlen(text));
}

bool misuse_next_pc(guint64 *pc)
{
    read_reports();
    for (GList *link = misuse.reports.head; link; link = link->next) {
        Misuse *m = link->data;

        if (m->wants_name) {
            m->wants_name = false;
            *pc = m->pc;
            return true;
        }
    }
    return false;
}

void misuse_name_pc(guint64 pc, const char *name)
{
    for (GList *link = misuse.reports.head; link; link = link->next) {
        Misuse *m = link->data;

        if (m->pc == pc && !m->name) {
            m->name = g_strescape(name, NULL);
        }
    }
}

bool misuse_print(void)
{
    bool found = false;

    read_reports();
    for (GList *link = misuse.reports.head; link; link = link->next) {
        const Misuse *m = link->data;

        if (!m->name || !strict_knows(m->name)) {
            report("misuse: %s%s%s", m->line, m->name ? " in " : "",
                   m->name ?: "");
            found = true;
        }
    }
    return found;
}
