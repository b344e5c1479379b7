/*
 * A recording that perf is to read, and all that is made ready for that
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sys/stat.h>
#include <unistd.h>

#include "tools/decode/copy.h"
#include "tools/decode/input.h"
#include "tools/decode/packed.h"
#include "tools/util/build-id.h"

static bool is_stream(const char *name)
{
    struct stat info;

    return g_str_equal(name, "-") ||
           (!stat(name, &info) && S_ISFIFO(info.st_mode));
}

Input *input_open(const char *name)
{
    g_autofree char *path = is_stream(name) ? packed_spool(name)
                                            : g_strdup(name);
    g_autoptr(GPtrArray) found = packed_recordings(path);
    Input *input = g_new0(Input, 1);

    if (found->len > 1) {
        die("%s holds %u recordings; unpack the one to read", name, found->len);
    }
    input->name = g_strdup(name);
    if (found->len) {
        input->recording = g_ptr_array_steal_index(found, 0);
        input->boot = store_find_boot(input->recording, name);
    }
    input->path = g_strdup(input->recording ? input->recording->path : path);
    return input;
}

void input_free(Input *input)
{
    g_clear_pointer(&input->recording, recording_free);
    g_free(input->name);
    g_free(input->path);
    g_free(input->boot);
    g_free(input);
}

const Platform *input_platform(const Input *input, const char *board_name)
{
    const char *machine = input->recording ? input->recording->machine : NULL;
    const Platform *recorded = machine ? platform_for_uname(machine) : NULL;
    g_autoptr(Board) board = NULL;

    if (machine && !recorded) {
        die("%s was recorded on %s, not in a guest", input->name, machine);
    }
    if (recorded && !board_name) {
        return recorded;
    }
    board = board_load(board_name ?: DEFAULT_BOARD);
    if (recorded && recorded != board->platform) {
        die("%s was recorded on %s, but the board '%s' is %s", input->name,
            recorded->guest, board_name, board->platform->guest);
    }
    return board->platform;
}

void input_check_whole(const Input *input)
{
    recording_read_maps(input->recording);
    if (input->recording->is_empty) {
        die("%s is empty: perf record failed before it recorded anything",
            input->name);
    }
    if (input->recording->is_cut_short) {
        die("%s is cut short or damaged", input->name);
    }
    if (input->recording->is_unfinished) {
        report("warning: %s is unfinished: perf record failed or was killed",
               input->name);
    } else if (input->recording->has_bad_record) {
        report("warning: %s is cut short or damaged, so some of it is missing",
               input->name);
    }
}

/* NULL if the boot's folder lacks it. */
static char *kept_file(const Input *input, const char *name)
{
    g_autofree char *path = g_build_filename(input->boot ?: "", name, NULL);

    return input->boot && g_file_test(path, G_FILE_TEST_EXISTS) ?
           g_steal_pointer(&path) : NULL;
}

static bool needs_kernel(const Input *input)
{
    g_autofree char *own =
        g_build_filename(input->recording->path, KERNEL_FOLDER, NULL);

    return input->recording->covers_kernel &&
           !g_file_test(own, G_FILE_TEST_IS_DIR);
}

char *input_kallsyms(const Input *input)
{
    return needs_kernel(input) ? kept_file(input, "kallsyms") : NULL;
}

static void warn_unkept(const Input *input, const char *part)
{
    report("warning: the %s's part of %s will not decode: %s", part,
           input->name, input->boot ? "its run ended before that was kept" :
           "there is no " STORE " folder for its boot in or above its "
           "directory");
}

/* The ID that its header lacks, if it needs one */
static BuildId vdso_to_name(const Input *input)
{
    const Recording *recording = input->recording;
    g_autofree char *vdso = kept_file(input, "vdso");

    if (!vdso && recording->maps_vdso &&
        recording->auxtrace == AUXTRACE_CORESIGHT) {
        warn_unkept(input, "vDSO");
    }
    return vdso && recording->maps_vdso &&
           !g_hash_table_contains(recording->build_ids, RECORDING_VDSO) ?
           build_id_of_file(vdso) : (BuildId) { 0 };
}

static void link_into(const char *folder, const char *name, const char *target)
{
    g_autofree char *link = g_build_filename(folder, name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(target, NULL);

    if (!g_file_test(link, G_FILE_TEST_EXISTS) && symlink(absolute, link)) {
        die("cannot make %s: %m", link);
    }
}

/* Fill @folder up with the other files of the folder form. */
static void complete_folder(const Input *input, const char *folder,
                            bool adds_kernel)
{
    g_auto(GStrv) names = list_folder(input->path);

    for (char **name = names; *name; name++) {
        g_autofree char *file = g_build_filename(input->path, *name, NULL);

        link_into(folder, *name, file);
    }
    link_into(folder, "data", input->path);
    if (adds_kernel) {
        link_into(folder, KERNEL_FOLDER, input->boot);
    }
}

static void move_to_copy(Input *input, Symfs *symfs, const BuildId *vdso,
                         bool rewrites, bool adds_kernel)
{
    g_autofree char *folder =
        g_build_filename(symfs->path, ".recording-XXXXXX", NULL);
    g_autofree char *data = g_build_filename(g_mkdtemp(folder) ?: "", "data",
                                             NULL);

    if (rewrites && !copy_recording(&input->survey, vdso, data)) {
        die("cannot copy %s into %s: %m", input->name, g_get_tmp_dir());
    }
    if (adds_kernel || g_file_test(input->path, G_FILE_TEST_IS_DIR)) {
        complete_folder(input, folder, adds_kernel);
        g_free(data);
        data = g_steal_pointer(&folder);
    }
    g_free(input->path);
    input->path = g_steal_pointer(&data);
}

void input_prepare(Input *input, Symfs *symfs, const Preparation *preparation)
{
    Recording *recording = input->recording;
    bool has_renamed = symfs_add(symfs, recording, input->boot);
    g_autofree char *kallsyms = input_kallsyms(input);
    bool adds_kernel = kallsyms && !preparation->takes_kallsyms;
    bool rewrites;
    BuildId vdso;

    if (!preparation->decodes) {
        return;
    }
    if (needs_kernel(input) && !kallsyms) {
        warn_unkept(input, "kernel");
    }
    vdso = vdso_to_name(input);
    input->survey = coresight_survey(recording);
    input->survey.needs_amending &= preparation->avoids_perf_bugs;
    if (input->survey.needs_amending && input->survey.merges_cpus) {
        report("the thread in %s moved between sinks, so perf shows all its "
               "trace as one CPU's", input->name);
    }
    if (recording->is_pipe_form && !preparation->avoids_perf_bugs) {
        return;
    }
    rewrites = has_renamed || vdso.size || input->survey.needs_amending ||
               (adds_kernel && recording->is_pipe_form);
    if ((rewrites || adds_kernel) && !recording->is_unfinished) {
        move_to_copy(input, symfs, &vdso, rewrites, adds_kernel);
    }
}

bool input_report_loss(const Input *input)
{
    if (input->survey.repeats) {
        report("%s is not whole: %u times, Linux left the ETR stopped while a "
               "CPU ran, and then took its old trace for new (etr-restart in "
               "docs/findings.md); 'tracebed record' loses nothing",
               input->name, input->survey.repeats);
    }
    return input->survey.repeats;
}
