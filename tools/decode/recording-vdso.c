/*
 * Making perf take the guest's vDSO for a recording that does not name it
 *
 * Unless the header has the vDSO's build ID, perf decodes with the vDSO of its
 * own process, and no option says otherwise. Newer perfs leave it out by
 * default, as older ones do with -B. A copy takes little time beside a decode.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/recording-format.h"
#include "tools/decode/recording-vdso.h"
#include "tools/util/build-id.h"

#define MAX_FEATURES (8 * G_SIZEOF_MEMBER(FileHeader, features))
#define HOST_MACHINE_PID (-1)

/* Copy @section to the file's end, and make it say so. */
static bool move_to_end(int fd, Section *section)
{
    g_autofree void *data = g_try_malloc(section->size + 1);
    bool done = data && pread(fd, data, section->size, section->offset) ==
                        section->size;

    section->offset = lseek(fd, 0, SEEK_END);
    return done && write(fd, data, section->size) == section->size;
}

static bool add_build_id(int fd, const BuildId *id)
{
    struct {
        BuildIdRecord record;
        char name[68];
    } entry = {
        .record = {
            .header.misc = PERF_RECORD_MISC_USER | MISC_BUILD_ID_SIZE,
            .header.size = sizeof(entry),
            .pid = HOST_MACHINE_PID,
            .id = *id,
        },
        .name = RECORDING_VDSO,
    };
    Section table[MAX_FEATURES + 1] = { 0 };
    size_t count = 0, index;
    uint64_t start;
    FileHeader header;
    bool done = pread(fd, &header, sizeof(header), 0) == sizeof(header);

    for (size_t i = 0; done && i < G_N_ELEMENTS(header.features); i++) {
        count += __builtin_popcountll(header.features[i]);
    }
    start = header.data.offset + header.data.size;
    if (!done || pread(fd, table, count * sizeof(*table), start) !=
                 count * sizeof(*table)) {
        return false;
    }

    index = __builtin_popcountll(header.features[0] &
                                 ((1 << FEATURE_BUILD_ID) - 1));
    if (!(header.features[0] >> FEATURE_BUILD_ID & 1)) {
        header.features[0] |= 1 << FEATURE_BUILD_ID;
        memmove(&table[index + 1], &table[index],
                (count++ - index) * sizeof(*table));
        table[index] = (Section) { 0 };
    }
    /* The table may have grown over the start of what follows it. */
    for (size_t i = 0; i < count; i++) {
        if (i != index && table[i].offset < start + count * sizeof(*table)) {
            done &= move_to_end(fd, &table[i]);
        }
    }
    done &= move_to_end(fd, &table[index]);
    table[index].size += sizeof(entry);

    return done && write(fd, &entry, sizeof(entry)) == sizeof(entry) &&
           pwrite(fd, table, count * sizeof(*table), start) > 0 &&
           pwrite(fd, &header, sizeof(header), 0) > 0;
}

/* In the folder form, only "data" has a header. Returns its new path. */
static char *copy_recording(const char *path, const char *copy)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *from = recording_file(path);
    g_autofree char *to =
        g_build_filename(copy, is_folder ? "data" : NULL, NULL);
    g_auto(GStrv) names = list_folder(path);
    bool done = !is_folder || !g_mkdir_with_parents(copy, 0700);

    for (char **name = names; done && *name; name++) {
        g_autofree char *file = g_build_filename(absolute, *name, NULL);
        g_autofree char *link = g_build_filename(copy, *name, NULL);

        done = g_str_equal(link, to) || !symlink(file, link);
    }
    return done && copy_file(from, to) ? g_steal_pointer(&to) : NULL;
}

static gboolean is_vdso(void *id, void *name, void *unused)
{
    return g_str_equal(name, RECORDING_VDSO);
}

bool recording_copy_with_vdso(Recording *recording, const char *vdso,
                              const char *copy)
{
    BuildId id = build_id_of_file(vdso);
    g_autofree char *file = NULL;
    bool done;
    int fd;

    if (!id.size || !recording->maps_vdso || recording->is_pipe_form ||
        g_hash_table_find(recording->build_ids, is_vdso, NULL)) {
        return false;
    }
    file = copy_recording(recording->path, copy);
    fd = file ? open(file, O_RDWR) : -1;
    done = fd >= 0 && add_build_id(fd, &id);
    close(fd);
    if (done) {
        g_hash_table_insert(recording->build_ids, build_id_text(&id),
                            g_strdup(RECORDING_VDSO));
    } else {
        report("warning: the vDSO's part of %s will not decode: it is damaged, "
               "or there is no room for a copy in %s", recording->path,
               g_get_tmp_dir());
    }
    return done;
}
