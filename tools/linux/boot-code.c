/*
 * Keeping the code of this boot, so that its recordings decode on the host
 *
 * The code may be private, so all of it is for the user alone, as perf.data is.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/decode/jit-map.h"
#include "tools/decode/packed.h"
#include "tools/linux/boot-code.h"
#include "tools/linux/journal.h"

/* From this many on, a run that adds one speaks of "tracebed prune". */
#define MANY_BOOTS 100
/* File times may be coarse, or come from a file server's clock. */
#define CLOCK_SLACK_S 60
/* Many times what a kernel with every checker takes. */
#define MAX_GUEST_CODE (1 << 30)
/* bzip2 gives nothing before it has a block of 900 kB. */
#define MAX_FIRST_OUTPUT (1 << 20)

#define GUEST_FILE \
    "^(kallsyms|kcore|modules|vdso|(" KEPT_PROGRAMS "|" KEPT_VERSIONS ")/.*)$"

void boot_code_init(BootCode *boot, const GuestFiles *files,
                    const char *journal)
{
    *boot = (BootCode) {
        .name = store_new_name(),
        .files = files,
        .journal = journal,
        .first_output = g_byte_array_new(),
        .guest_paths = g_ptr_array_new_with_free_func(g_free),
        .folder_fd = -1,
        .fd = -1,
    };
}

void boot_code_note_output(BootCode *boot, const void *data, size_t size)
{
    g_byte_array_append(boot->first_output, data,
                        MIN(size, MAX_FIRST_OUTPUT - boot->first_output->len));
}

/* The guest can reach the folder too, so this follows no link. */
static int create_kept(const BootCode *boot, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", 0);
    int fd = dup(boot->folder_fd);

    for (char **part = parts; *part && fd >= 0; part++) {
        int parent = fd, error;

        if (g_str_equal(*part, "..")) {
            fd = -1;
            errno = EINVAL;
        } else if (part[1]) {
            mkdirat(parent, *part, 0700);
            fd = openat(parent, *part, O_PATH | O_DIRECTORY | O_NOFOLLOW);
        } else {
            fd = openat(parent, *part, O_WRONLY | O_CREAT | O_EXCL, 0600);
        }
        error = errno;
        close(parent);
        errno = error;
    }
    return fd;
}

static void keep_bytes(const BootCode *boot, const char *name, GBytes *content)
{
    int fd = create_kept(boot, name);
    size_t size;
    const char *data = g_bytes_get_data(content, &size);
    ssize_t count = 1;

    if (fd < 0 && errno == EEXIST) {
        return;
    }
    while (size && (count = write(fd, data, size)) > 0) {
        data += count;
        size -= count;
    }
    if (count <= 0) {
        report("warning: cannot keep %s/%s: %m", boot->partial, name);
        unlinkat(boot->folder_fd, name, 0);
    }
    close(fd);
}

/* The file @name below @folder, unless a link leads out of that. */
static GBytes *read_within(const char *folder, const char *name)
{
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(GMappedFile) file =
        real && real_folder && path_is_within(real, real_folder) &&
        g_file_test(real, G_FILE_TEST_IS_REGULAR) ?
        g_mapped_file_new(real, false, NULL) : NULL;

    return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* The guest could read all that this finds, so a copy gives nothing away. */
static GBytes *read_as_guest(const GuestFiles *files, const char *path)
{
    g_autofree char *root = guest_files_root(files);
    g_autofree char *tools = guest_files_tools(files);

    if (path_is_within(path, files->directory)) {
        return read_within(files->directory, path + strlen(files->directory));
    }
    if (path_is_within(path, GUEST_TOOLS_FOLDER)) {
        return read_within(tools, path + strlen(GUEST_TOOLS_FOLDER));
    }
    return files->perf && g_str_equal(path, OWN_PERF) ?
           read_within("/", files->perf) : read_within(root, path);
}

/* What is at @path now, and each other content in @notes that has been. */
static void keep_path(BootCode *boot, const char *path, const GPtrArray *notes)
{
    g_autoptr(GBytes) present = read_as_guest(boot->files, path);
    g_autofree char *name = g_strconcat(KEPT_PROGRAMS, path, NULL);

    if (present) {
        keep_bytes(boot, name, present);
    } else if (!path_is_within(path, boot->files->directory)) {
        g_ptr_array_add(boot->guest_paths, g_strdup(path));
    }
    for (unsigned i = 0; notes && i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        g_autofree char *version =
            g_strdup_printf(KEPT_VERSIONS "/%u%s", note->number, path);
        /* With no copy to compare, the last that was opened is still there. */
        bool is_present = g_bytes_get_size(note->content) ?
                          present && g_bytes_equal(present, note->content) :
                          present && i == notes->len - 1;

        if (!is_present) {
            keep_bytes(boot, version, note->content);
        }
    }
}

static void add_mapped_paths(GHashTable *paths, Recording *recording)
{
    GHashTableIter iter;
    const Mapping *mapping;

    recording_read_maps(recording);
    g_hash_table_iter_init(&iter, recording->mappings);
    while (g_hash_table_iter_next(&iter, (void **)&mapping, NULL)) {
        if (mapping->jit_process) {
            g_hash_table_add(paths, g_strdup_printf(JIT_MAP_PATH,
                                                    mapping->jit_process));
        } else if (is_plain_path(mapping->path) &&
                   !is_module_path(mapping->path)) {
            g_hash_table_add(paths, g_strdup(mapping->path));
        }
    }
}

/* An array of the notes of code, by each path */
static GHashTable *code_by_path(GArray *notes)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                              (void *)g_ptr_array_unref);

    for (unsigned i = 0; i < notes->len; i++) {
        Note *note = &g_array_index(notes, Note, i);

        if (note->kind != JOURNAL_CODE || !is_plain_path(note->path)) {
            continue;
        }
        if (!g_hash_table_contains(table, note->path)) {
            g_hash_table_insert(table, note->path, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(table, note->path), note);
    }
    return table;
}

static void keep_link(BootCode *boot, const char *name, const char *target)
{
    if (target && symlinkat(target, boot->folder_fd, name)) {
        report("cannot make %s/%s: %m", boot->partial, name);
    }
}

/* With @keeps_all, there is a recording besides those in @recordings. */
static void keep_programs(BootCode *boot, GPtrArray *recordings, GArray *notes,
                          bool keeps_all)
{
    g_autoptr(GHashTable) code = code_by_path(notes);
    g_autoptr(GHashTable) paths =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iter;
    char *path;

    for (unsigned i = 0; i < recordings->len; i++) {
        Recording *recording = recordings->pdata[i];

        boot->needs_kernel |= recording->covers_kernel;
        add_mapped_paths(paths, recording);
    }
    if (keeps_all) {
        boot->needs_kernel = true;
        g_ptr_array_add(boot->guest_paths, g_strdup(""));
        g_hash_table_iter_init(&iter, code);
        while (g_hash_table_iter_next(&iter, (void **)&path, NULL)) {
            g_hash_table_add(paths, g_strdup(path));
        }
    }
    g_hash_table_iter_init(&iter, paths);
    while (g_hash_table_iter_next(&iter, (void **)&path, NULL)) {
        keep_path(boot, path, g_hash_table_lookup(code, path));
    }
    /* These lead to the rest, such as debug information, while it lasts. */
    keep_link(boot, KEPT_ROOT, boot->files->root);
    keep_link(boot, KEPT_PERF, boot->files->perf);
    keep_link(boot, KEPT_KERNEL, boot->files->kernel);
}

/* Add those that the search missed. Returns false if one has gone since. */
static bool add_begun(const BootCode *boot, GPtrArray *found, GArray *notes)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    bool sees_all = true;

    for (unsigned i = 0; i < found->len; i++) {
        g_hash_table_add(paths, ((Recording *)found->pdata[i])->path);
    }
    for (unsigned i = 0; i < notes->len; i++) {
        const Note *note = &g_array_index(notes, Note, i);
        g_autoptr(Recording) recording = NULL;

        if (note->kind != JOURNAL_RECORDING ||
            !g_hash_table_add(paths, note->path)) {
            continue;
        }
        recording = recording_open(note->path);
        sees_all &= !!recording;
        if (recording && !g_strcmp0(recording->hostname, boot->name)) {
            g_ptr_array_add(found, g_steal_pointer(&recording));
        }
    }
    return sees_all;
}

static bool make_partial(BootCode *boot)
{
    g_autofree char *store =
        g_build_filename(boot->files->directory, STORE, NULL);
    g_autofree char *ignore = g_build_filename(store, ".gitignore", NULL);
    g_autofree char *partial =
        g_strdup_printf("%s/%s" PARTIAL_SUFFIX, store, boot->name);

    if (mkdir(store, 0777) == 0) {
        g_file_set_contents(ignore, "*\n", -1, NULL);
    }
    /* A link, which the guest may have made, could lead anywhere. */
    if (g_file_test(store, G_FILE_TEST_IS_SYMLINK)) {
        report("cannot keep the guest's code in %s: it is a link", store);
        return false;
    }
    if (!mkdir(partial, 0700)) {
        boot->folder_fd = lock_folder(partial, O_NOFOLLOW | O_CLOEXEC, LOCK_SH);
    }
    if (boot->folder_fd < 0) {
        report("cannot keep the guest's code in %s: %m", store);
        return false;
    }
    boot->partial = g_steal_pointer(&partial);
    return true;
}

void boot_code_prepare(BootCode *boot)
{
    g_autofree char *doubt = NULL;
    g_autoptr(GHashTable) boots = store_find_recordings(
        boot->files->directory, store_time_of(boot->name) - CLOCK_SLACK_S,
        &doubt);
    GPtrArray *ours = g_hash_table_lookup(boots, boot->name);
    g_autoptr(GPtrArray) found = ours ? g_ptr_array_ref(ours) :
        g_ptr_array_new_with_free_func((void *)recording_free);
    g_autoptr(GArray) notes = journal_read(boot->journal);
    bool sees_all;

    boot->is_prepared = true;
    g_clear_pointer(&boot->held, g_byte_array_unref);
    sees_all = add_begun(boot, found, notes) &&
               !packed_is_recording(boot->first_output);
    if ((found->len || !sees_all) && make_partial(boot)) {
        keep_programs(boot, found, notes, !sees_all);
    }
}

void boot_code_hold(BootCode *boot)
{
    boot->held = g_byte_array_new();
}

/* A file that is there already stays. */
static bool start_file(BootCode *boot, const char *text, size_t size)
{
    g_autofree char *name = g_strndup(text, size);

    close(boot->fd);
    errno = EINVAL;
    boot->fd = g_regex_match_simple(GUEST_FILE, name,
                                    G_REGEX_RAW | G_REGEX_DOTALL, 0) ?
               create_kept(boot, name) : -1;
    return boot->fd >= 0 || errno == EEXIST;
}

static bool take_message(BootCode *boot, MessageType type, const void *payload,
                         size_t size)
{
    uint32_t hole = 0;

    if (type == MSG_FILE) {
        return start_file(boot, payload, size);
    }
    if (type == MSG_FILE_HOLE) {
        memcpy(&hole, payload, MIN(size, sizeof(hole)));
        return boot->fd < 0 ||
               lseek(boot->fd, GUINT32_FROM_LE(hole), SEEK_CUR) >= 0;
    }
    /* That is what a short write means. */
    errno = ENOSPC;
    return boot->fd < 0 || write(boot->fd, payload, size) == size;
}

static void give_up(BootCode *boot, const char *reason)
{
    report("cannot keep the guest's code: %s", reason);
    if (boot->partial) {
        remove_tree(boot->partial);
    }
    g_clear_pointer(&boot->partial, g_free);
    g_clear_pointer(&boot->held, g_byte_array_unref);
}

void boot_code_receive(BootCode *boot, MessageType type, const void *payload,
                       size_t size)
{
    MessageHeader header = { type, size };

    if (!boot->held && !boot->partial) {
        return;
    }
    /* Even an empty file takes room. */
    boot->received += type == MSG_FILE ? MAX_PAYLOAD : size + sizeof(header);
    if (boot->received > MAX_GUEST_CODE) {
        give_up(boot, "there is over 1 GiB of it");
    } else if (boot->held) {
        g_byte_array_append(boot->held, (void *)&header, sizeof(header));
        g_byte_array_append(boot->held, payload, size);
    } else if (!take_message(boot, type, payload, size)) {
        give_up(boot, g_strerror(errno));
    }
}

/* The boot has ended early, so what the guest sent before must do. */
static void prepare_without_guest(BootCode *boot)
{
    g_autoptr(GByteArray) held = g_steal_pointer(&boot->held);
    MessageHeader header;

    boot_code_prepare(boot);
    boot->received = 0;
    for (size_t at = 0; held && at < held->len; at += header.size) {
        memcpy(&header, held->data + at, sizeof(header));
        at += sizeof(header);
        boot_code_receive(boot, header.type, held->data + at, header.size);
    }
}

void boot_code_finish(BootCode *boot, bool is_cut_off)
{
    g_autofree char *store =
        g_build_filename(boot->files->directory, STORE, NULL);
    g_autofree char *folder = g_build_filename(store, boot->name, NULL);

    if (!boot->is_prepared) {
        prepare_without_guest(boot);
    }
    if (boot->partial && !is_cut_off && rename(boot->partial, folder) == 0) {
        g_auto(GStrv) names = list_folder(store);

        if (g_strv_length(names) > MANY_BOOTS) {
            report("%s has the code of over %d boots; see 'tracebed prune "
                   "--help'", store, MANY_BOOTS);
        }
    } else if (boot->partial) {
        remove_tree(boot->partial);
    }
    close(boot->fd);
    close(boot->folder_fd);
    g_byte_array_unref(boot->first_output);
    g_ptr_array_unref(boot->guest_paths);
    g_free(boot->partial);
    g_free(boot->name);
}
