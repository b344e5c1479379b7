/*
 * Naming, finding and discarding the folders of past boots
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/decode/packed.h"
#include "tools/decode/store.h"
#include "tools/subcommands.h"
#include "tools/util/options.h"

/* These sort by age. */
#define NAME_PATTERN "^tracebed-[0-9]{8}-[0-9]{6}-[0-9a-f]{8}\\z"
#define NAME_TIME_OFFSET 9
/* A run in a huge tree should still be quick. */
#define MAX_SEARCHED_FILES 100000

char *guest_files_root(const GuestFiles *files)
{
    return g_strdup(files->root) ?:
           installed_path("share/tracebed/linux/%s/image/root", files->guest);
}

char *guest_files_tools(const GuestFiles *files)
{
    return installed_path("share/tracebed/linux/%s/bin", files->guest);
}

bool is_plain_path(const char *name)
{
    g_autofree char *plain = g_canonicalize_filename(name, "/");

    return *name == '/' && name[1] && name[1] != '.' &&
           g_str_equal(plain, name);
}

bool is_module_path(const char *path)
{
    return g_regex_match_simple("\\.ko(\\.[^/]*)?\\z", path, G_REGEX_RAW, 0);
}

char *store_new_name(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");

    return g_strdup_printf("tracebed-%s-%08x", time, g_random_int());
}

gint64 store_time_of(const char *name)
{
    struct tm time = { 0 };

    if (!name || !g_regex_match_simple(NAME_PATTERN, name, G_REGEX_RAW, 0) ||
        !strptime(name + NAME_TIME_OFFSET, "%Y%m%d-%H%M%S", &time)) {
        return 0;
    }
    return timegm(&time);
}

static void note_recordings(GHashTable *boots, const char *path)
{
    g_autoptr(GPtrArray) found = packed_recordings(path);

    while (found->len) {
        g_autoptr(Recording) recording = g_ptr_array_steal_index(found, 0);
        const char *name = recording->hostname;

        if (!name) {
            continue;
        }
        if (!g_hash_table_contains(boots, name)) {
            g_hash_table_insert(
                boots, g_strdup(name),
                g_ptr_array_new_with_free_func((void *)recording_free));
        }
        g_ptr_array_add(g_hash_table_lookup(boots, name),
                        g_steal_pointer(&recording));
    }
}

static bool is_folder_form(const char *name, GStrv neighbours)
{
    return g_str_equal(name, "data") &&
           g_strv_contains((const char **)neighbours, "data.0");
}

GHashTable *store_find_recordings(const char *directory, gint64 since,
                                  char **doubt)
{
    GHashTable *boots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              (void *)g_ptr_array_unref);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    unsigned files = 0, i;

    g_ptr_array_add(folders, g_strdup(directory));
    for (i = 0; i < folders->len && files < MAX_SEARCHED_FILES; i++) {
        g_auto(GStrv) names = list_folder(folders->pdata[i]);

        for (char **name = names; *name; name++, files++) {
            g_autofree char *path =
                g_build_filename(folders->pdata[i], *name, NULL);
            struct stat info;

            if (g_str_equal(*name, STORE) || stat(path, &info) ||
                !(S_ISDIR(info.st_mode) || S_ISREG(info.st_mode))) {
                continue;
            }
            if (access(path, R_OK | (S_ISDIR(info.st_mode) ? X_OK : 0))) {
                *doubt = *doubt ?:
                         g_strdup_printf("cannot read '%s': %m", path);
            } else if (S_ISDIR(info.st_mode) &&
                       !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
                g_ptr_array_add(folders, g_steal_pointer(&path));
            } else if (info.st_ctime >= since) {
                note_recordings(boots, is_folder_form(*name, names) ?
                                       folders->pdata[i] : path);
            }
        }
    }
    if (i < folders->len && !*doubt) {
        *doubt = g_strdup_printf("cannot look for recordings among more than "
                                 "%d files", MAX_SEARCHED_FILES);
    }
    return boots;
}

static char *find_at_or_above(const char *start, const char *name)
{
    g_autofree char *path = realpath(start, NULL);

    while (path) {
        char *folder = g_build_filename(path, STORE, name, NULL);
        char *parent;

        if (g_file_test(folder, G_FILE_TEST_IS_DIR)) {
            return folder;
        }
        g_free(folder);
        parent = g_str_equal(path, "/") ? NULL : g_path_get_dirname(path);
        g_free(path);
        path = parent;
    }
    return NULL;
}

char *store_find_boot(const Recording *recording, const char *path)
{
    if (!store_time_of(recording->hostname)) {
        return NULL;
    }
    return find_at_or_above(path, recording->hostname) ?:
           find_at_or_above(".", recording->hostname);
}

/* Returns whether it was the folder of a run that is gone. */
static bool remove_if_abandoned(const char *name, const char *path)
{
    g_autofree char *boot = g_str_has_suffix(name, PARTIAL_SUFFIX) ?
                            g_strndup(name, strrchr(name, '.') - name) : NULL;
    int lock = store_time_of(boot) ?
               lock_folder(path, O_NOFOLLOW, LOCK_EX | LOCK_NB) : -1;

    if (lock >= 0) {
        remove_tree(path);
        close(lock);
    }
    return lock >= 0;
}

/*
 * Only the user knows whether a recording has gone elsewhere and still needs
 * its boot, so nothing else removes one.
 */
int prune_main(int argc, char **argv)
{
    char **rest = parse_options(
        argv, NULL,
        "Remove from ./" STORE " the code of each boot that has no\n"
        "recording in or below the working directory.", NULL);
    g_auto(GStrv) names = list_folder(STORE);
    g_autoptr(GHashTable) used = NULL;
    unsigned removed = 0, kept = 0;
    g_autofree char *doubt = NULL;

    if (*rest) {
        die("'prune' takes no argument, but got '%s'", *rest);
    }
    if (g_file_test(STORE, G_FILE_TEST_IS_SYMLINK)) {
        die("cannot prune " STORE ": it is a link");
    }
    used = store_find_recordings(".", 0, &doubt);
    if (doubt) {
        die("%s; nothing is removed", doubt);
    }
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(STORE, *name, NULL);

        if (g_hash_table_contains(used, *name)) {
            kept++;
        } else if (store_time_of(*name)) {
            remove_tree(path);
            removed++;
        } else {
            removed += remove_if_abandoned(*name, path);
        }
    }
    printf("Removed %u boots, and kept %u.\n", removed, kept);
    return 0;
}
