/*
 * The code that a recording's processes had mapped
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>
#include <sys/mman.h>

#include "tools/decode/recording-internal.h"
#include "tools/util/build-id.h"

static guint mapping_hash(const void *key)
{
    const Mapping *mapping = key;

    return g_str_hash(mapping->build_id ?: mapping->path) + mapping->inode +
           mapping->generation + mapping->jit_process;
}

static gboolean mapping_equal(const void *one, const void *other)
{
    const Mapping *a = one, *b = other;

    return g_str_equal(a->path, b->path) &&
           !g_strcmp0(a->build_id, b->build_id) && a->inode == b->inode &&
           a->generation == b->generation && a->jit_process == b->jit_process;
}

static void mapping_free(Mapping *mapping)
{
    g_free(mapping->path);
    g_free(mapping->build_id);
    g_free(mapping->new_name);
    g_free(mapping);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* perf looks for a JIT's names for these. */
static bool is_anonymous(const char *name)
{
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[heap]", "[stack",
        JIT_PREFIX,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i])) {
            return true;
        }
    }
    return false;
}

/* What perf inject made from a copy of ours has the copy's names. */
static char *original_path(const char *name)
{
    const char *removed = g_str_has_suffix(name, " (deleted)") ?
                          strrchr(name, ' ') : strchr(name, '\0');

    if (g_str_has_prefix(name, RENAMED_PREFIX) &&
        g_ascii_isdigit(name[strlen(RENAMED_PREFIX)])) {
        name = MIN(strchrnul(name + 1, '/'), removed);
    }
    return g_strndup(name, removed - name);
}

static Mapping *mapping_new(const Record *record)
{
    const Mmap2Record *map = &record->map;
    const char *name = (const char *)(map + 1);
    Mapping *mapping;

    if (record->header.type != PERF_RECORD_MMAP2 ||
        !(map->protection & PROT_EXEC || *name == '[')) {
        return NULL;
    }
    mapping = g_new0(Mapping, 1);
    if (is_anonymous(name)) {
        mapping->path = g_strdup("");
        mapping->jit_process = map->protection & PROT_EXEC ? map->pid : 0;
        return mapping;
    }
    mapping->path = original_path(name);
    if (!(record->header.misc & MISC_MMAP_BUILD_ID)) {
        mapping->inode = map->inode;
        mapping->generation = map->generation;
    } else if (map->id_size) {
        BuildId id = { .size = MAX(map->id_size, 2) };

        memcpy(id.bytes, map->id, sizeof(id.bytes));
        mapping->build_id = build_id_text(&id);
    }
    return mapping;
}

Mapping *recording_find_mapping(const Recording *recording,
                                const Record *record)
{
    g_autoptr(Mapping) mapping = mapping_new(record);

    return mapping ? g_hash_table_lookup(recording->mappings, mapping) : NULL;
}

static void read_record(Record *record, void *opaque)
{
    Recording *recording = opaque;
    g_autoptr(Mapping) mapping = mapping_new(record);

    if (record->header.type == RECORD_AUXTRACE_INFO) {
        recording->auxtrace = record->words[1];
    } else if (record->header.type == RECORD_BUILD_ID) {
        recording_add_build_id(recording, record);
    }
    if (!mapping) {
        return;
    }
    recording->maps_vdso |= g_str_equal(mapping->path, RECORDING_VDSO);
    if (g_str_has_prefix(mapping->path, RECORDING_KERNEL) &&
        mapping->build_id) {
        g_hash_table_insert(recording->build_ids, g_strdup(RECORDING_KERNEL),
                            g_strdup(mapping->build_id));
    } else if (*mapping->path == '/' || mapping->jit_process) {
        g_hash_table_add(recording->mappings, g_steal_pointer(&mapping));
    }
}

/* perf record --threads writes bare records into further files. */
static void read_other_files(Recording *recording)
{
    for (unsigned i = 0;; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/data.%u", recording->path, i);
        g_autoptr(GMappedFile) file =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
            g_mapped_file_new(path, false, NULL) : NULL;

        if (!file) {
            return;
        }
        recording_for_each(&(Recording) {
            .file = file,
            .data.size = g_mapped_file_get_length(file),
        }, read_record, recording);
    }
}

/* The oldest kind of map, which we do not read, has only the header's ID. */
static void add_unmapped(Recording *recording)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iter;
    Mapping *mapping;
    char *path;

    g_hash_table_iter_init(&iter, recording->mappings);
    while (g_hash_table_iter_next(&iter, (void **)&mapping, NULL)) {
        g_hash_table_add(paths, mapping->path);
    }
    g_hash_table_iter_init(&iter, recording->build_ids);
    while (g_hash_table_iter_next(&iter, (void **)&path, NULL)) {
        if (*path == '/' && !g_hash_table_contains(paths, path)) {
            mapping = g_new0(Mapping, 1);
            mapping->path = g_strdup(path);
            g_hash_table_add(recording->mappings, mapping);
        }
    }
}

void recording_read_maps(Recording *recording)
{
    if (recording->mappings) {
        return;
    }
    recording->mappings = g_hash_table_new_full(
        mapping_hash, mapping_equal, (GDestroyNotify)mapping_free, NULL);
    recording->has_bad_record =
        !recording_for_each(recording, read_record, recording);
    read_other_files(recording);
    add_unmapped(recording);
}
