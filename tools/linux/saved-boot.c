/*
 * Starting from a saved boot, and saving one where there is none
 *
 * The machine is saved while init waits for the host, with no folder mounted
 * and nothing known of the run. The run that saves it goes on from there just
 * as those that restore it do.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "tools/linux/boot.h"
#include "tools/linux/boot-key.h"
#include "tools/linux/saved-boot.h"

/* So a boot whose transcript is cut short is never kept. */
G_STATIC_ASSERT(MAX_TRANSCRIPT >= BOOT_STATE_OFFSET);

bool saved_boot_suits(const Machine *machine, const SoftwareOptions *software)
{
    /* Each boot is to place the kernel anew, also by arm64_sw.nokaslr=0. */
    for (char **text = software->append; text && *text; text++) {
        if (strstr(*text, "kaslr")) {
            return false;
        }
    }
    /*
     * QEMU cannot save a POWER machine. A fault or a debugger is to see the
     * boot, and a user's argument may do anything, or name any file.
     */
    return machine->board->platform != &platform_power &&
           !machine->has_faults && !machine->waits_for_gdb &&
           !machine->user_args && boot_cache_is_on();
}

bool saved_boot_prepare(SavedBoot *saved, Emulator *qemu,
                        const Software *software, bool remake)
{
    g_autofree char *key = NULL;

    saved->output = (BootOutput) { g_string_new(NULL), g_string_new(NULL) };
    saved->command = emulator_command(qemu);
    saved->misuse = qemu->machine->misuse;
    saved->root = boot_root(software);
    key = boot_key(saved->command, saved->root);

    saved->file = remake ? NULL : boot_cache_open(key);
    if (!saved->file) {
        saved->file = boot_cache_draft(key);
        return false;
    }
    g_strv_builder_add_many(qemu->args, "-incoming", "defer", NULL);
    return true;
}

bool saved_boot_restore(SavedBoot *saved, Monitor *monitor)
{
    if (!boot_cache_read(saved->file, &saved->output)) {
        return false;
    }
    monitor_restore(monitor, saved->file->fd, BOOT_STATE_OFFSET);
    return true;
}

void saved_boot_replay(SavedBoot *saved, Console *console,
                       const char *console_log)
{
    const GString *text = saved->output.console;

    console_take(console, text->str, text->len);
    misuse_replay(saved->misuse, saved->output.misuse->str);
    if (console_log) {
        int fd = open(console_log, O_WRONLY | O_TRUNC | O_CLOEXEC);

        if (write(fd, text->str, text->len) != text->len) {
            report("cannot write the console log '%s': %m", console_log);
        }
        close(fd);
    }
}

void saved_boot_save(SavedBoot *saved, Monitor *monitor)
{
    monitor_save(monitor, saved->file->fd, BOOT_STATE_OFFSET);
}

void saved_boot_keep(SavedBoot *saved)
{
    g_autofree char *key = boot_key(saved->command, saved->root);
    const GString *console = saved->output.console;

    /*
     * A build may have replaced a file before QEMU read it. And a bug that
     * shows in one boot of many must not show in every run from now on.
     */
    if (g_str_equal(key, saved->file->key) &&
        !strict_finds_bug(console->str, console->len)) {
        g_string_assign(saved->output.misuse, misuse_so_far(saved->misuse));
        boot_cache_publish(saved->file, &saved->output);
    }
}

void saved_boot_resume(Channel *channel, const Software *software)
{
    Resumption resumption = { .time_us = GUINT64_TO_LE(g_get_real_time()) };

    if (getentropy(resumption.entropy, sizeof(resumption.entropy))) {
        die("cannot get entropy for the guest: %m");
    }
    channel_send(channel, MSG_RESUME, &resumption, sizeof(resumption));
    channel_send_archive(channel, software->late_modules);
}

void saved_boot_clear(SavedBoot *saved)
{
    g_clear_pointer(&saved->file, boot_cache_close);
    if (saved->command) {
        g_string_free(saved->output.console, true);
        g_string_free(saved->output.misuse, true);
    }
    g_strfreev(saved->command);
    g_free(saved->root);
    *saved = (SavedBoot) { 0 };
}
