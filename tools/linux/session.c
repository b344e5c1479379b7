/*
 * The host's side of a run: talking to the guest's init until the command ends
 *
 * One loop serves the guest, our own streams and signals. Nothing in it blocks,
 * so a timeout or Ctrl-C works even when the guest or a reader has stalled.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "tools/linux/boot.h"
#include "tools/linux/journal.h"
#include "tools/linux/session-internal.h"
#include "tools/util/terminal.h"

/* Only the boot that ran the code can name it, and the sooner the surer. */
void session_ask_for_names(Session *s)
{
    guint64 pc;

    while (misuse_next_pc(s->options->machine->misuse, &pc)) {
        g_autofree char *text = g_strdup_printf("%" G_GINT64_MODIFIER "x", pc);

        channel_send_text(&s->channel, MSG_NAME_CODE, text);
    }
}

static void take_name(Session *s, const guint8 *payload, size_t size)
{
    g_autofree char *text = g_strndup((const char *)payload, size);
    char *name;
    guint64 pc = g_ascii_strtoull(text, &name, 16);

    misuse_name_pc(s->options->machine->misuse, pc, g_strchug(name));
}

void session_end_boot(Session *s)
{
    boot_code_finish(&s->boot, s->stage == STAGE_FINISHING &&
                               s->outcome != OUTCOME_FINISHED);
}

/* The user's shell may have reached the directory through a link. */
static void send_directory_alias(Session *s)
{
    g_autofree char *alias = g_get_current_dir();
    g_autofree char *variable = g_strconcat("PWD=", alias, NULL);

    if (!g_str_equal(alias, s->options->directory)) {
        channel_send_text(&s->channel, MSG_ENVIRONMENT, variable);
    }
}

static void start_command(Session *s)
{
    g_autofree char *boot_number =
        g_strdup_printf("TRACEBED_BOOT=%u", s->restarts + 1);

    if (restart_is_allowed(s) || s->options->rescue) {
        boot_code_hold(&s->boot);
        channel_send_text(&s->channel, MSG_KEEP_VDSO, "");
        channel_send_text(&s->channel, MSG_KEEP_KERNEL, "");
    }
    channel_send_text(&s->channel, MSG_ENVIRONMENT, boot_number);
    channel_send_text(&s->channel, MSG_HOSTNAME, s->boot.name);
    channel_send_text(&s->channel, MSG_DIRECTORY, s->options->directory);
    send_directory_alias(s);
    channel_send_number(&s->channel, MSG_USER, geteuid());
    for (char **word = s->options->command; *word; word++) {
        channel_send_text(&s->channel, MSG_ARGUMENT, *word);
    }
    if (s->options->files) {
        channel_send_archive(&s->channel, s->options->files);
    }
    if (s->options->software->netdev) {
        channel_send_text(&s->channel, MSG_NETWORK, "");
    }
    if (s->options->on_terminal) {
        g_autofree char *term = g_strconcat("TERM=", g_getenv("TERM"), NULL);

        channel_send_text(&s->channel, MSG_ENVIRONMENT, term);
        channel_send_number(&s->channel, MSG_TERMINAL, terminal_size());
        terminal_make_raw();
    }
    channel_send_text(&s->channel, MSG_START, "");
    s->stage = STAGE_RUNNING;
    s->wants_input = true;
}

static void handle_ready(Session *s, const guint8 *payload, size_t size)
{
    /* A restart can pass us by: kexec's, skiboot's, or one of --qemu-arg. */
    if (s->stage == STAGE_RUNNING) {
        if (s->options->reboots && !restart_is_allowed(s)) {
            s->outcome = OUTCOME_QEMU_EXITED;
            return;
        }
        restart_begin_boot(s);
        console_clear(&s->console);
    }
    channel_send(&s->channel, MSG_SYNC, payload, size);
    if (s->options->uses_saved_boot) {
        saving_begin(s);
    } else {
        start_command(s);
    }
}

void session_drain_console(Session *s)
{
    while (console_read(&s->console, s->console_fd)) {
        continue;
    }
}

static void finish(Session *s)
{
    terminal_restore();
    session_ask_for_names(s);
    boot_code_prepare(&s->boot);
    if (s->boot.partial) {
        channel_send_text(&s->channel, MSG_KEEP_VDSO, "");
        if (s->boot.needs_kernel) {
            channel_send_text(&s->channel, MSG_KEEP_KERNEL, "");
        }
        for (unsigned i = 0; i < s->boot.guest_paths->len; i++) {
            channel_send_text(&s->channel, MSG_KEEP_PATH,
                              s->boot.guest_paths->pdata[i]);
        }
    }
    channel_send_text(&s->channel, MSG_FINISH, "");
    s->stage = STAGE_FINISHING;
    s->wants_input = false;
}

static void report_stray(Session *s, const guint8 *payload, size_t size)
{
    g_autofree char *path = g_strndup((const char *)payload, size);
    g_autofree char *printable = g_strescape(path, NULL);

    report("the recording %s is lost with the guest, which shares only the "
           "working directory; record in or below that", printable);
    s->has_stray_recording = true;
}

static void handle_message(Session *s, uint32_t type, const guint8 *payload,
                           size_t size)
{
    if (type == MSG_READY && s->stage != STAGE_FINISHING) {
        handle_ready(s, payload, size);
    } else if (type == MSG_SUSPENDED && s->step == STEP_SUSPENDING) {
        saving_handle_suspended(s);
    } else if (type == MSG_RESUMED && s->step == STEP_RESUMING) {
        s->step = STEP_NONE;
        start_command(s);
    } else if (type == MSG_STDOUT || type == MSG_STDERR) {
        streams_take_output(s, type, payload, size);
    } else if (type == MSG_STRAY) {
        report_stray(s, payload, size);
    } else if (type == MSG_INPUT_TAKEN) {
        s->wants_input = s->stage == STAGE_RUNNING;
    } else if (type == MSG_EXITED && size && s->stage == STAGE_RUNNING) {
        s->status = payload[0];
        finish(s);
    } else if (type == MSG_FILE || type == MSG_FILE_DATA ||
               type == MSG_FILE_HOLE) {
        boot_code_receive(&s->boot, type, payload, size);
    } else if (type == MSG_CODE_NAME) {
        take_name(s, payload, size);
    } else if (type == MSG_FINISHED && s->stage == STAGE_FINISHING) {
        s->outcome = OUTCOME_FINISHED;
    } else if (type == MSG_FAILED) {
        outcome_set_failure(s, g_strndup((const char *)payload, size));
    } else {
        outcome_set_failure(s,
                            g_strdup("the guest sent an unexpected message"));
    }
}

/* Pending output holds back the messages behind it, and so the guest. */
void session_handle_messages(Session *s)
{
    while (!s->outcome && !s->output->len) {
        uint32_t type;
        g_autoptr(GBytes) payload = channel_take(&s->channel, &type);

        if (!payload) {
            if (s->channel.is_closed) {
                s->outcome = OUTCOME_QEMU_EXITED;
            }
            return;
        }
        handle_message(s, type, g_bytes_get_data(payload, NULL) ?: "",
                       g_bytes_get_size(payload));
    }
}

static void handle_signal(Session *s)
{
    int number = emulator_read_signal(&s->qemu);

    if (number == SIGALRM) {
        s->outcome = OUTCOME_TIMEOUT;
    } else if (number == SIGWINCH) {
        if (s->stage == STAGE_RUNNING && s->options->on_terminal) {
            channel_send_number(&s->channel, MSG_TERMINAL, terminal_size());
        }
    } else if (number == SIGINT && s->stage == STAGE_RUNNING &&
               !s->interrupted) {
        /* The first goes to the command, so that perf can finish its file. */
        channel_send_text(&s->channel, MSG_INTERRUPT, "");
        s->interrupted = true;
    } else if (number) {
        outcome_set_signal(s, number);
    }
}

static void handle_monitor(Session *s)
{
    MonitorEvent event = monitor_read(&s->qemu.monitor);

    if (event == MONITOR_MIGRATED || event == MONITOR_MIGRATION_FAILED) {
        saving_handle_migration(s, event == MONITOR_MIGRATED);
    } else if (event) {
        restart_handle_event(s, event);
    }
}

static void serve_once(Session *s)
{
    enum {
        SIGNALS, CONSOLE, FROM_GUEST, TO_GUEST, INPUT, OUTPUT, MISUSE, MONITOR
    };
    int misuse = misuse_fd(s->options->machine->misuse);
    bool is_sending = s->channel.unsent->len;
    struct pollfd fds[] = {
        [SIGNALS] = { s->qemu.signal_fd, POLLIN },
        [CONSOLE] = { s->console.closed ? -1 : s->console_fd, POLLIN },
        [FROM_GUEST] = { s->output->len ? -1 : s->channel.fd, POLLIN },
        [TO_GUEST] = { is_sending ? s->channel.fd : -1, POLLOUT },
        [INPUT] = { s->wants_input && !is_sending ? STDIN_FILENO : -1, POLLIN },
        [OUTPUT] = { s->output->len ? s->output_fd : -1, POLLOUT },
        [MISUSE] = { s->stage == STAGE_RUNNING ? misuse : -1, POLLIN },
        [MONITOR] = { s->qemu.monitor.fd, POLLIN },
    };

    poll(fds, G_N_ELEMENTS(fds), -1);
    if (fds[TO_GUEST].revents) {
        channel_write(&s->channel);
    }
    if (fds[MISUSE].revents) {
        session_ask_for_names(s);
    }
    if (fds[MONITOR].revents) {
        handle_monitor(s);
    }
    if (fds[INPUT].revents) {
        streams_read_input(s);
    }
    if (fds[OUTPUT].revents) {
        streams_write_output(s);
    }
    if (fds[FROM_GUEST].revents) {
        channel_read(&s->channel);
    }
    session_handle_messages(s);
    if (fds[CONSOLE].revents || s->outcome) {
        console_read(&s->console, s->console_fd);
    }
    if (s->console.panic_ended && !s->outcome) {
        restart_after_panic(s);
    }
    if (s->machine == MACHINE_STOPPED) {
        restart_if_drained(s);
    }
    if (fds[SIGNALS].revents && !s->outcome) {
        handle_signal(s);
    }
}

static void start_emulator(Session *s, bool remakes_boot)
{
    const SessionOptions *options = s->options;

    emulator_init(&s->qemu, options->machine);
    channel_init(&s->channel, emulator_add_socket(&s->qemu, CHARDEV_CHANNEL));
    s->console_fd = emulator_add_socket(&s->qemu, CHARDEV_CONSOLE);
    boot_add_args(s->qemu.args, options->software, options->directory,
                  s->journal);
    if (options->reboots) {
        g_strv_builder_add_many(s->qemu.args, "-action", "shutdown=pause",
                                NULL);
    }
    saving_start_emulator(s, remakes_boot);
}

/* Returns QEMU's wait status. */
static int run_emulator(Session *s, bool remakes_boot)
{
    start_emulator(s, remakes_boot);
    while (!s->outcome) {
        serve_once(s);
    }
    terminal_restore();
    if (s->options->rescue && s->outcome == OUTCOME_PANIC) {
        rescue_ask(s->options->rescue, s->options->machine, &s->qemu.monitor);
    }
    s->console.transcript = NULL;
    saved_boot_clear(&s->saved);
    /* A CPU that is writing to a full socket would keep QEMU from quitting. */
    channel_clear(&s->channel);
    close(s->console_fd);
    return emulator_finish(&s->qemu);
}

int session_run(const SessionOptions *options, int *ending)
{
    g_autoptr(GByteArray) output = g_byte_array_new();
    g_autofree char *journal = journal_new();
    Session s = {
        .options = options,
        .files = {
            .guest = options->software->platform->guest,
            .root = options->software->root,
            .perf = options->software->perf,
            .directory = options->directory,
            .kernel = options->software->tree,
        },
        .console.strict = options->machine->strict,
        .journal = journal,
        .output = output,
    };
    int status;

    boot_code_init(&s.boot, &s.files, journal);
    if (options->rescue) {
        rescue_prepare(options->rescue, options->machine);
    }
    status = run_emulator(&s, false);
    if (s.outcome == OUTCOME_NOT_RESTORED ||
        (s.outcome == OUTCOME_QEMU_EXITED && s.step == STEP_RESTORING)) {
        s.outcome = OUTCOME_NONE;
        console_clear(&s.console);
        status = run_emulator(&s, true);
    }
    if (options->rescue && s.outcome == OUTCOME_PANIC) {
        rescue_finish(options->rescue, options->machine, s.boot.name);
    }
    session_end_boot(&s);

    *ending = outcome_signal(&s);
    status = outcome_report(&s, status);
    if (journal_report_lost_write(journal) || s.has_stray_recording) {
        status = status ?: STATUS_FAILURE;
    }
    console_clear(&s.console);
    g_free(s.failure);
    return status;
}
