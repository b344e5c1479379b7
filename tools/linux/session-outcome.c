/*
 * How a run has ended, as a message and an exit status
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <signal.h>
#include <sys/wait.h>

#include "tools/linux/session-internal.h"

void outcome_set_signal(Session *s, int signal)
{
    s->outcome = OUTCOME_SIGNAL;
    s->signal = signal;
}

void outcome_set_failure(Session *s, char *failure)
{
    g_free(s->failure);
    s->outcome = OUTCOME_FAILED;
    s->failure = failure;
}

int outcome_signal(const Session *s)
{
    return s->outcome == OUTCOME_SIGNAL ? s->signal :
           s->outcome == OUTCOME_FINISHED && s->interrupted &&
           s->status == 128 + SIGINT ? SIGINT : 0;
}

int outcome_report(const Session *s, int qemu_status)
{
    static const char *const stages[] = {
        [STAGE_BOOTING] = "while the guest was booting",
        [STAGE_RUNNING] = "while the command ran",
        [STAGE_FINISHING] = "after the command had ended",
    };
    const char *when = stages[s->stage];
    int status = STATUS_FAILURE;

    if (s->outcome == OUTCOME_FINISHED) {
        return s->status;
    } else if (s->outcome == OUTCOME_SIGNAL) {
        return 128 + s->signal;
    } else if (s->outcome == OUTCOME_FAILED) {
        report("%s", s->failure);
    } else if (s->console.panic) {
        report("kernel panic %s: %s", when, s->console.panic);
        status = STATUS_PANIC;
    } else if (s->outcome == OUTCOME_TIMEOUT) {
        report("timed out after %u s %s", s->options->machine->timeout,
               when);
        status = STATUS_TIMEOUT;
    } else if (WIFSIGNALED(qemu_status)) {
        report("QEMU died %s: %s", when, g_strsignal(WTERMSIG(qemu_status)));
    } else if (WEXITSTATUS(qemu_status)) {
        report("QEMU failed with status %d", WEXITSTATUS(qemu_status));
    } else {
        report("the machine was powered off or reset %s", when);
    }
    console_print_tail(&s->console);
    return status;
}
