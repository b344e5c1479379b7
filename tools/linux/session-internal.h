/*
 * What the parts of a session share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_LINUX_SESSION_INTERNAL_H
#define TOOLS_LINUX_SESSION_INTERNAL_H

#include "tools/linux/boot-code.h"
#include "tools/linux/saved-boot.h"
#include "tools/linux/session.h"

typedef enum Stage {
    STAGE_BOOTING,
    STAGE_RUNNING,
    STAGE_FINISHING,
} Stage;

/* The steps of STAGE_BOOTING where boots are saved */
typedef enum Step {
    STEP_NONE,
    STEP_SUSPENDING,
    STEP_SAVING,
    STEP_RESTORING,             /* in place of the boot and those two */
    STEP_RESUMING,
} Step;

typedef enum MachineState {
    MACHINE_RUNNING,
    MACHINE_STOPPING,           /* for a restart */
    MACHINE_STOPPED,            /* until the boot's last output is out */
} MachineState;

typedef enum Outcome {
    OUTCOME_NONE,
    OUTCOME_FINISHED,
    OUTCOME_SIGNAL,
    OUTCOME_TIMEOUT,
    OUTCOME_PANIC,
    OUTCOME_QEMU_EXITED,
    OUTCOME_FAILED,
    OUTCOME_NOT_RESTORED,
} Outcome;

typedef struct Session {
    const SessionOptions *options;
    Emulator qemu;
    Channel channel;
    int console_fd;
    Console console;
    GuestFiles files;
    const char *journal;
    BootCode boot;
    SavedBoot saved;

    unsigned restarts;          /* so far */
    MachineState machine;
    Stage stage;
    Step step;
    bool wants_input;
    bool interrupted;
    bool powered_off;
    bool has_stray_recording;
    GByteArray *output;         /* what output_fd has yet to take */
    int output_fd;

    Outcome outcome;
    int status;                 /* the command's, from STAGE_FINISHING on */
    int signal;                 /* with OUTCOME_SIGNAL */
    char *failure;              /* with OUTCOME_FAILED */
} Session;

void session_ask_for_names(Session *s);
void session_end_boot(Session *s);
void session_drain_console(Session *s);
void session_handle_messages(Session *s);

/* session-saving.c, which has Session.step */
void saving_start_emulator(Session *s, bool remakes_boot);
void saving_begin(Session *s);
void saving_handle_suspended(Session *s);
void saving_handle_migration(Session *s, bool succeeded);

/* session-restart.c, which has Session.machine */
bool restart_is_allowed(const Session *s);
void restart_begin_boot(Session *s);
void restart_handle_event(Session *s, MonitorEvent event);
void restart_after_panic(Session *s);
void restart_if_drained(Session *s);

/* session-streams.c */
void streams_read_input(Session *s);
void streams_take_output(Session *s, uint32_t type, const guint8 *payload,
                         size_t size);
void streams_write_output(Session *s);

/* session-outcome.c */
void outcome_set_signal(Session *s, int signal);
/* Takes @failure. */
void outcome_set_failure(Session *s, char *failure);
/* The signal that is to end us, or 0. */
int outcome_signal(const Session *s);
/* Returns our exit status. */
int outcome_report(const Session *s, int qemu_status);

#endif
