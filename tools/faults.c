/*
 * The bench's options: --fault, reports of misuse, and --strict
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdio.h>
#include <string.h>

#include "tools/faults.h"

/* "quiet" keeps warnings, which are of level 4, from the console. */
#define SHOW_WARNINGS " loglevel=5"

/* WARN, lockdep, KASAN and the other checkers, and an oops */
#define KERNEL_REPORT \
    "^(\\[[^]]*\\] ?)*(WARNING: |BUG: |UBSAN: |INFO: trying to register" \
    "|Internal error: |Oops: )"
#define KERNEL_REPORT_END "---[ end trace"
#define MAX_REPORT_LINES 80

/* Linux does this at every boot, and no harm comes of it. */
#define KNOWN_MISUSE ": early-os-unlock: "

static struct {
    bool strict;
    char *misuse_log;
    GPtrArray *report;          /* the lines of the kernel's first */
    bool report_ended;
} run;

/* QEMU knows the names and the devices. Only our keys may reach it, though. */
static void check_fault(const char *text)
{
    static const char *const keys[] = {
        "device", "after", "count", "one-in", "seed", "polls", NULL
    };
    g_auto(GStrv) items = g_strsplit(text, ",", 0);

    for (unsigned i = 1; i < g_strv_length(items); i++) {
        char *value = strchr(items[i], '=');

        if (value) {
            *value++ = '\0';
        }
        if (!g_strv_contains(keys, items[i])) {
            die("--fault has no setting '%s'; there are: %s", items[i],
                g_strjoinv(", ", (char **)keys));
        }
        if (!value || !*value) {
            die("--fault: %s needs a value", items[i]);
        }
    }
}

void faults_apply(GStrv faults, bool strict, EmulatorOptions *qemu)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);

    for (char **fault = faults; fault && *fault; fault++) {
        check_fault(*fault);
        g_strv_builder_add(args, "-device");
        add_arg(args, "trace-fault,fault=%s", *fault);
    }
    if (qemu->board->platform != &platform_power) {
        run.misuse_log = memory_file(nothing);
        g_strv_builder_add(args, "-chardev");
        add_arg(args, "file,id=misuse,path=%s", run.misuse_log);
        g_strv_builder_add_many(args, "-device",
                                "coresight-misuse-log,chardev=misuse", NULL);
    }
    if (qemu->extra_args) {
        g_strv_builder_addv(args, (const char **)qemu->extra_args);
    }
    qemu->extra_args = g_strv_builder_end(args);

    run.strict = strict;
    if (strict) {
        qemu->append = g_strconcat(SHOW_WARNINGS, qemu->append, NULL);
    }
}

void faults_see_console_line(const char *line)
{
    if (run.strict && !run.report &&
        g_regex_match_simple(KERNEL_REPORT, line, G_REGEX_RAW, 0)) {
        run.report = g_ptr_array_new();
    }
    if (run.report && !run.report_ended) {
        g_ptr_array_add(run.report, g_strdup(line));
        run.report_ended = run.report->len == MAX_REPORT_LINES ||
                           strstr(line, KERNEL_REPORT_END);
    }
}

static bool report_misuse(void)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = NULL;
    bool found = false;

    if (!run.misuse_log ||
        !g_file_get_contents(run.misuse_log, &text, NULL, NULL)) {
        return false;
    }
    lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (**line && !strstr(*line, KNOWN_MISUSE)) {
            report("misuse: %s", *line);
            found = true;
        }
    }
    return found;
}

int faults_report(int status)
{
    bool misused = report_misuse();

    /* A panic's report has shown the console already. */
    if (run.report && status != STATUS_PANIC) {
        report("the kernel reported a bug:");
        for (unsigned i = 0; i < run.report->len; i++) {
            fprintf(stderr, "  %s\n", (char *)run.report->pdata[i]);
        }
    }
    if (run.strict && (misused || run.report) && !status) {
        report("the command succeeded, but --strict fails the run");
        return STATUS_STRICT;
    }
    return status;
}
