/*
 * Running the host's perf to its end
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/decode/perf-process.h"

/* Time for perf to end by itself after a signal */
#define GRACE_SECONDS 1

#define UNWIND_REMARK "unwind: target platform=arm64 is not supported\n"
/* Each read takes all that is there, so it cuts no line in two. */
#define PIPE_SIZE (64 << 10)

static GPid perf_pid;
static volatile sig_atomic_t ending_signal;

static void pass_signal_on(int number)
{
    ending_signal = number;
    if (perf_pid) {
        kill(perf_pid, number);
        alarm(GRACE_SECONDS);
    }
}

void perf_process_catch_signals(void)
{
    static const int passed[] = { SIGINT, SIGQUIT, SIGHUP, SIGTERM };

    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        struct sigaction old;

        sigaction(passed[i],
                  &(struct sigaction) { .sa_handler = pass_signal_on,
                                        .sa_flags = SA_RESTART }, &old);
        /* Under nohup */
        if (passed[i] == SIGHUP && old.sa_handler == SIG_IGN) {
            signal(SIGHUP, SIG_IGN);
        }
    }
}

static void interrupt_wait(int number)
{
}

/* As against waiting for a key, or for its pager */
static bool perf_is_busy(void)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", perf_pid);
    g_autofree char *status = NULL;

    return g_file_get_contents(path, &status, NULL, NULL) &&
           strstr(status, "\nState:\tR");
}

/* Outlive perf, to clean up. While it decodes trace it heeds no signal. */
static int await_perf(void)
{
    bool is_killed = false;
    int status = 0;

    sigaction(SIGALRM, &(struct sigaction) { .sa_handler = interrupt_wait },
              NULL);
    while (waitpid(perf_pid, &status, 0) < 0 && errno == EINTR) {
        is_killed = perf_is_busy() && !kill(perf_pid, SIGKILL);
        alarm(GRACE_SECONDS);
    }
    alarm(0);
    return is_killed ? W_EXITCODE(0, ending_signal) : status;
}

static void *relay_errors(void *opaque)
{
    const char *unwanted = UNWIND_REMARK;
    int fd = GPOINTER_TO_INT(opaque);
    char text[PIPE_SIZE];
    ssize_t size;

    while ((size = read(fd, text, sizeof(text))) > 0 ||
           (size && errno == EINTR)) {
        char *found = memmem(text, MAX(size, 0), unwanted, strlen(unwanted));

        if (found) {
            size -= strlen(unwanted);
            memmove(found, found + strlen(unwanted), text + size - found);
        }
        fwrite(text, 1, MAX(size, 0), stderr);
    }
    close(fd);
    return NULL;
}

int perf_process_run(char **argv, bool hides_unwind_remark)
{
    g_autoptr(GError) error = NULL;
    GThread *relay = NULL;
    int status, errors;

    if (ending_signal) {
        return 128 + ending_signal;
    }
    signal(SIGCHLD, SIG_DFL);
    if (!g_spawn_async_with_pipes(
            NULL, argv, NULL,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
            G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
            NULL, NULL, &perf_pid, NULL, NULL,
            hides_unwind_remark ? &errors : NULL, &error)) {
        report("%s", error->message);
        return STATUS_FAILURE;
    }
    signal(SIGPIPE, SIG_IGN);
    if (hides_unwind_remark) {
        relay = g_thread_new("errors", relay_errors, GINT_TO_POINTER(errors));
    }
    status = await_perf();
    if (relay) {
        g_thread_join(relay);
    }
    if (!WIFSIGNALED(status)) {
        return WEXITSTATUS(status);
    }
    switch (WTERMSIG(status)) {
    case SIGHUP:
    case SIGINT:
    case SIGQUIT:
    case SIGPIPE:
    case SIGTERM:
        return 128 + WTERMSIG(status);
    default:
        report("perf died: %s", g_strsignal(WTERMSIG(status)));
        return STATUS_FAILURE;
    }
}
