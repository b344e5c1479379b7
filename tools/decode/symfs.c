/*
 * A folder of links that looks to perf like the guest's root
 *
 * perf would decode with whatever it finds at a path. So each path leads to the
 * content that ran.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/decode/code-search.h"
#include "tools/decode/jit-map.h"
#include "tools/decode/symfs.h"
#include "tools/util/build-id.h"

/* It is in every recording of whole CPUs, but only in the initramfs. */
#define GUEST_INIT "/init"

static const char *const image_folders[] = { IMAGE_FOLDERS };

/* The one that die() must not leave behind */
static Symfs *current;

/* Link @symfs/@name to @target, unless it exists. No parent may be a link. */
static void add_link(const char *symfs, const char *name, const char *target)
{
    g_autofree char *link = g_build_filename(symfs, name, NULL);
    g_autofree char *folder = g_path_get_dirname(link);

    if (g_mkdir_with_parents(folder, 0700) ||
        (symlink(target, link) && errno != EEXIST)) {
        die("cannot make %s: %m", link);
    }
}

/* Give the folder @links a link to each file in @folder. */
static void link_each(const char *links, const char *folder, bool hidden_too)
{
    g_auto(GStrv) names = list_folder(folder);

    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);

        if (hidden_too || **name != '.') {
            add_link(links, *name, path);
        }
    }
}

/*
 * Remove @symfs/@name. Each link on the way there first becomes a folder of
 * links, so that nothing outside @symfs is touched.
 */
static void remove_link(const char *symfs, const char *name)
{
    g_autofree char *path = g_strconcat(symfs, name, NULL);

    for (char *end = path + strlen(symfs); (end = strchr(end + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, end - path);
        g_autofree char *target = g_file_read_link(folder, NULL);

        if (target && unlink(folder)) {
            die("cannot remove %s: %m", folder);
        }
        if (mkdir(folder, 0700) && errno != EEXIST) {
            die("cannot make %s: %m", folder);
        }
        if (target) {
            link_each(folder, target, true);
        }
    }
    unlink(path);
}

static void free_current(void)
{
    if (current) {
        symfs_free(current);
    }
}

/* Besides the code, perf looks for debug information and sources. */
Symfs *symfs_new(const char *guest, const char *boot)
{
    g_autofree char *kept_root = kept_link(boot, KEPT_ROOT);
    const GuestFiles files = { guest, kept_root };
    g_autofree char *root = guest_files_root(&files);
    Symfs *symfs = g_new0(Symfs, 1);
    g_autofree char *usr = NULL;

    symfs->path = temporary_folder();
    symfs->guest = guest;
    symfs->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         g_free);
    current = symfs;
    atexit(free_current);
    usr = g_build_filename(symfs->path, "usr", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(image_folders); i++) {
        g_autofree char *target =
            g_build_filename(root, "usr", image_folders[i], NULL);

        add_link(usr, image_folders[i], target);
        add_link(symfs->path, image_folders[i], target);
    }
    link_each(usr, "/usr", false);
    link_each(symfs->path, "/", false);
    return symfs;
}

void symfs_free(Symfs *symfs)
{
    current = NULL;
    remove_tree(symfs->path);
    g_hash_table_unref(symfs->files);
    g_free(symfs->path);
    g_free(symfs);
}

static void add_to_cache(Symfs *symfs, const char *file, const char *id)
{
    g_autofree char *link =
        g_strdup_printf(SYMFS_CACHE "/.build-id/%.2s/%s", id, id + 2);

    add_link(symfs->path, link, file);
}

/* Returns false if @name already stands for something else. */
static bool place(Symfs *symfs, const char *name, const char *file)
{
    const char *there = g_hash_table_lookup(symfs->files, name);

    if (there) {
        return g_str_equal(there, file);
    }
    g_hash_table_insert(symfs->files, g_strdup(name), g_strdup(file));
    remove_link(symfs->path, name);
    if (*file) {
        add_link(symfs->path, name, file);
    }
    return true;
}

static void place_code(Symfs *symfs, const CodeSearch *search, Mapping *mapping)
{
    const char *path = mapping->path;
    const char *named = g_hash_table_lookup(search->recording->build_ids, path);
    const char *id = mapping->build_id ?: named;
    bool has_other = false;
    g_autofree char *file = code_search_find(search, mapping, &has_other);
    bool fits_id = file && id && file_has_build_id(file, id);
    /* perf would take the header's ID for it, and the file by that. */
    bool needs_name = id && !mapping->build_id && !fits_id &&
                      (file || has_other);

    if (fits_id) {
        add_to_cache(symfs, file, id);
    }
    if (!file && !symfs->is_quiet && !g_str_equal(path, GUEST_INIT) &&
        !is_module_path(path)) {
        g_autofree char *printable = g_strescape(path, NULL);

        report("warning: %s %s, so its part will not decode", printable,
               has_other ? "has changed since it was recorded" : "is missing");
    }
    for (unsigned n = 1;
         needs_name || !place(symfs, mapping->new_name ?: path, file ?: "");
         n++) {
        g_free(mapping->new_name);
        mapping->new_name = g_strdup_printf(RENAMED_PREFIX "%u%s", n, path);
        needs_name = false;
    }
}

/* By itself, perf would read the map of the host's process with that ID. */
static void place_jit(Symfs *symfs, const CodeSearch *search, Mapping *mapping)
{
    g_autofree char *path = g_strdup_printf(JIT_MAP_PATH, mapping->jit_process);
    g_autofree char *map = file_at(search->boot, KEPT_PROGRAMS, path);
    g_autofree char *name = g_strdup_printf(JIT_PREFIX "%u",
                                            mapping->jit_process);
    g_autofree char *file = g_strdup_printf("%s/.jit-%u", symfs->path,
                                            g_hash_table_size(symfs->files));

    if (!map && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        return;
    }
    if (!jit_map_convert(map, file)) {
        die("cannot make %s: %m", file);
    }
    mapping->new_name = g_strdup(name);
    for (unsigned n = 1; !place(symfs, mapping->new_name, file); n++) {
        g_free(mapping->new_name);
        mapping->new_name = g_strdup_printf(RENAMED_PREFIX "%u%s", n, name);
    }
}

bool symfs_add(Symfs *symfs, Recording *recording, const char *boot)
{
    g_autoptr(CodeSearch) search =
        code_search_new(recording, symfs->guest, boot);
    g_autofree char *vdso = file_at(boot, "", "vdso");
    bool has_renamed = false;
    GHashTableIter iter;
    Mapping *mapping;

    recording_read_maps(recording);
    g_hash_table_iter_init(&iter, recording->mappings);
    while (g_hash_table_iter_next(&iter, (void **)&mapping, NULL)) {
        if (mapping->jit_process) {
            place_jit(symfs, search, mapping);
        } else if (is_plain_path(mapping->path)) {
            place_code(symfs, search, mapping);
        }
        has_renamed |= !!mapping->new_name;
    }
    if (vdso && recording->maps_vdso) {
        BuildId id = build_id_of_file(vdso);
        g_autofree char *text = build_id_text(&id);

        if (id.size > 1) {
            add_to_cache(symfs, vdso, text);
        }
    }
    return has_renamed;
}
