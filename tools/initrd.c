/*
 * Adding files to the guest's initramfs, which is in cpio's "newc" format
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>
#include <sys/stat.h>

#include "tools/host.h"
#include "tools/initrd.h"

static void append_aligned(GByteArray *initrd, const void *data, size_t size)
{
    static const guint8 padding[3];

    g_byte_array_append(initrd, data, size);
    g_byte_array_append(initrd, padding, -initrd->len % 4);
}

static void add_entry(GByteArray *initrd, const char *name, mode_t mode,
                      const void *data, size_t size)
{
    /* Inode, mode, user, group, links, time, size, devices, name size, sum */
    g_autofree char *header =
        g_strdup_printf("070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x%s", 0,
                        mode, 0, 1, 0, size, 0, strlen(name) + 1, 0, name);

    if (size > G_MAXINT32 - (gint64)initrd->len) {
        die("%s is too large for the guest's initramfs", name);
    }
    append_aligned(initrd, header, strlen(header) + 1);
    append_aligned(initrd, data, size);
}

static void add_folders(GByteArray *initrd, const char *path)
{
    for (const char *end = strchr(path + 1, '/'); end;
         end = strchr(end + 1, '/')) {
        g_autofree char *folder = g_strndup(path, end - path);

        add_entry(initrd, folder, S_IFDIR | 0755, NULL, 0);
    }
}

GByteArray *initrd_new(const Platform *platform)
{
    g_autofree char *path =
        installed_path("share/tracebed/linux/%s/initrd", platform->guest);

    return g_bytes_unref_to_array(read_bytes(path));
}

void initrd_add_file(GByteArray *initrd, const char *path, GBytes *content)
{
    add_folders(initrd, path);
    add_entry(initrd, path, S_IFREG | 0755, g_bytes_get_data(content, NULL),
              g_bytes_get_size(content));
}

void initrd_add_link(GByteArray *initrd, const char *path, const char *target)
{
    add_folders(initrd, path);
    add_entry(initrd, path, S_IFLNK | 0777, target, strlen(target));
}

char *initrd_finish(GByteArray *initrd)
{
    g_autoptr(GBytes) content = NULL;

    add_entry(initrd, "TRAILER!!!", 0, NULL, 0);
    content = g_byte_array_free_to_bytes(initrd);
    return memory_file(content);
}
