/*
 * Watching over the QEMU that runs a bare-metal program
 *
 * Semihosting makes the program's exit status QEMU's own, so that cannot tell
 * of a failure. Hence QEMU's monitor shows whether the machine was built, and
 * trace passes through here on its way to the disk.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/capture.h"
#include "tools/firmware-process.h"

#define PIPE_SIZE (1 << 20)
#define QUIT_SECONDS 30

enum { OUTPUT, TRACE, MONITOR, SIGNALS, WATCHED };

typedef struct Process {
    GPid pid;
    struct pollfd fds[WATCHED];
    int their_fds[SIGNALS];
    pid_t parent;
    GString *monitor_text;
    int signal;
} Process;

static const int stopping_signals[] = {
    SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGPIPE,
};

static void prepare_child(void *data)
{
    static const int numbers[] = {
        [OUTPUT] = FIRMWARE_OUTPUT_FD,
        [TRACE] = FIRMWARE_TRACE_FD,
        [MONITOR] = FIRMWARE_MONITOR_FD,
    };
    Process *p = data;
    sigset_t none;

    /* Signals from the terminal are ours, to end the capture in order. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != p->parent) {
        _exit(STATUS_FAILURE);
    }
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        dup2(p->their_fds[i], numbers[i]);
    }
}

static void open_channels(Process *p)
{
    sigset_t signals;

    for (int i = 0; i < SIGNALS; i++) {
        int ends[2];

        if (i == MONITOR ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0,
                                      ends) : pipe2(ends, O_CLOEXEC)) {
            die("cannot make a pipe: %m");
        }
        p->fds[i] = (struct pollfd) { ends[0], POLLIN };
        p->their_fds[i] = ends[1];
    }
    /* QEMU sleeps whenever this is full. */
    fcntl(p->fds[TRACE].fd, F_SETPIPE_SZ, PIPE_SIZE);

    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(stopping_signals); i++) {
        struct sigaction action;

        /* Leave it to nohup and to background jobs to ignore some. */
        sigaction(stopping_signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN || stopping_signals[i] == SIGALRM) {
            sigaddset(&signals, stopping_signals[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    p->fds[SIGNALS] = (struct pollfd) {
        signalfd(-1, &signals, SFD_CLOEXEC), POLLIN
    };
    if (p->fds[SIGNALS].fd < 0) {
        die("cannot catch signals: %m");
    }
}

static void tell_monitor(Process *p, const char *text)
{
    send(p->fds[MONITOR].fd, text, strlen(text), MSG_NOSIGNAL);
}

/* The first prompt comes early, but only a whole machine answers a line. */
static bool machine_was_built(const Process *p)
{
    const char *prompt = strstr(p->monitor_text->str, "(qemu)");

    return prompt && strstr(prompt + 1, "(qemu)");
}

static void handle_signal(Process *p, int number)
{
    if (!p->signal) {
        p->signal = number;
        tell_monitor(p, "quit\n");
        alarm(QUIT_SECONDS);
    } else if (number == SIGALRM) {
        die("QEMU does not quit");
    }
}

/* A reader that has stalled must not keep a signal from ending the run. */
static void write_output(Process *p, const char *data, size_t size)
{
    while (size) {
        struct pollfd fds[] = { { STDOUT_FILENO, POLLOUT }, p->fds[SIGNALS] };
        ssize_t count;

        poll(fds, G_N_ELEMENTS(fds), p->signal ? 0 : -1);
        if (!fds[0].revents) {
            return;
        }
        count = write(STDOUT_FILENO, data, MIN(size, PIPE_BUF));
        if (count < 0 && errno == EPIPE) {
            handle_signal(p, SIGPIPE);
            return;
        }
        if (count < 0 && errno != EAGAIN) {
            die("cannot write the program's output: %m");
        }
        data += MAX(count, 0);
        size -= MAX(count, 0);
    }
}

static void read_channel(Process *p, int channel)
{
    static union {
        char bytes[PIPE_SIZE];
        struct signalfd_siginfo signal;
    } buffer;
    ssize_t count = read(p->fds[channel].fd, &buffer,
                         channel == SIGNALS ? sizeof(buffer.signal)
                                            : sizeof(buffer));

    if (count <= 0) {
        close(p->fds[channel].fd);
        p->fds[channel].fd = -1;
    } else if (channel == OUTPUT) {
        write_output(p, buffer.bytes, count);
    } else if (channel == TRACE) {
        capture_add_trace(buffer.bytes, count);
    } else if (channel == MONITOR) {
        g_string_append_len(p->monitor_text, buffer.bytes, count);
    } else {
        handle_signal(p, buffer.signal.ssi_signo);
    }
}

static bool is_connected(const Process *p)
{
    return p->fds[OUTPUT].fd >= 0 || p->fds[TRACE].fd >= 0 ||
           p->fds[MONITOR].fd >= 0;
}

FirmwareEnd firmware_supervise(char **argv, bool stay_paused, unsigned timeout)
{
    g_autoptr(GString) monitor_text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    Process p = { .parent = getpid(), .monitor_text = monitor_text };
    int status = 0;

    open_channels(&p);
    if (!g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD |
                       G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                       G_SPAWN_CHILD_INHERITS_STDIN, prepare_child, &p, &p.pid,
                       &error)) {
        die("%s", error->message);
    }
    for (int i = 0; i < SIGNALS; i++) {
        close(p.their_fds[i]);
    }
    tell_monitor(&p, stay_paused ? "\n" : "\ncont\n");
    alarm(timeout);

    while (is_connected(&p)) {
        poll(p.fds, WATCHED, -1);
        for (int i = 0; i < WATCHED; i++) {
            if (p.fds[i].revents) {
                read_channel(&p, i);
            }
        }
    }
    alarm(0);
    waitpid(p.pid, &status, 0);

    if (WIFSIGNALED(status)) {
        die("QEMU died: %s", g_strsignal(WTERMSIG(status)));
    }
    if (!machine_was_built(&p)) {
        die("QEMU failed with status %d", WEXITSTATUS(status));
    }
    return (FirmwareEnd) { WEXITSTATUS(status), p.signal };
}
