/*
 * The files of saved boots, in the user's cache
 *
 * A boot is one sparse file: a header, the boot's output, and QEMU's state. It
 * is written under a name of its own and renamed, and never changes after that.
 * So no run waits for another, and a file may be removed while it is read.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxh3.h>

#include "tools/linux/boot-cache.h"
#include "tools/linux/boot-key.h"

#define CACHE_FOLDER "tracebed/saved-boots"
#define LIMIT_VARIABLE "TRACEBED_SAVED_BOOTS_MIB"
#define DEFAULT_LIMIT_MIB 2048

#define MAGIC "tracebed's saved boot\n"
#define DRAFT_SUFFIX ".draft-"
#define FILE_PATTERN "^" BOOT_KEY_PATTERN "(\\" DRAFT_SUFFIX "\\w{6})?\\z"

#define BLOCK_SIZE 4096
#define BLOCKS_PER_READ 64

/* Only the program that wrote one has its key, so the layout is free. */
typedef struct Header {
    char magic[24];
    guint64 checksum;           /* of all that follows */
    guint64 console_size;
    guint64 misuse_size;
} Header;

typedef struct Entry {
    char *path;
    gint64 last_use;
    guint64 size;
} Entry;

static guint64 cache_limit(void)
{
    const char *text = g_getenv(LIMIT_VARIABLE);
    guint64 mib = DEFAULT_LIMIT_MIB;

    if (text && *text &&
        !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &mib, NULL)) {
        die(LIMIT_VARIABLE " takes a whole number of MiB, not '%s'", text);
    }
    return mib << 20;
}

bool boot_cache_is_on(void)
{
    return cache_limit();
}

/* The folder's own, if @name is NULL. */
static char *cache_path(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), CACHE_FOLDER, name, NULL);
}

static BootFile *file_new(int fd, const char *key)
{
    BootFile *file = g_new0(BootFile, 1);

    file->fd = fd;
    file->key = g_strdup(key);
    return file;
}

/* Zeroes do not count, so it is all one which of them are stored as holes. */
static guint64 sum_blocks(guint64 sum, const char *data, size_t size, off_t at)
{
    static const char zeroes[BLOCK_SIZE];

    for (size_t i = 0; i < size; i += BLOCK_SIZE) {
        size_t length = MIN(size - i, BLOCK_SIZE);

        if (memcmp(data + i, zeroes, length)) {
            sum = XXH3_64bits_withSeed(data + i, length, sum + at + i);
        }
    }
    return sum;
}

static guint64 file_checksum(const BootFile *file)
{
    static char data[BLOCKS_PER_READ * BLOCK_SIZE];
    guint64 sum = XXH3_64bits_withSeed(file->key, strlen(file->key),
                                       lseek(file->fd, 0, SEEK_END));
    off_t at = 0;

    while ((at = lseek(file->fd, at, SEEK_DATA)) >= 0) {
        ssize_t count;

        at -= at % BLOCK_SIZE;
        count = pread(file->fd, data, sizeof(data), at);
        if (count <= 0) {
            break;
        }
        if (at == 0) {
            memset(data + offsetof(Header, checksum), 0, sizeof(sum));
        }
        sum = sum_blocks(sum, data, count, at);
        if (count < sizeof(data)) {
            break;
        }
        at += count;
    }
    return sum;
}

static bool read_header(int fd, Header *header)
{
    return pread(fd, header, sizeof(*header), 0) == sizeof(*header) &&
           !memcmp(header->magic, MAGIC, sizeof(MAGIC));
}

static bool output_fits(guint64 console_size, guint64 misuse_size)
{
    return console_size < BOOT_STATE_OFFSET &&
           misuse_size < BOOT_STATE_OFFSET &&
           sizeof(Header) + console_size + misuse_size <= BOOT_STATE_OFFSET;
}

BootFile *boot_cache_open(const char *key)
{
    g_autofree char *path = cache_path(key);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);

    return fd < 0 ? NULL : file_new(fd, key);
}

bool boot_cache_read(const BootFile *file, BootOutput *output)
{
    g_autofree char *text = NULL;
    Header header;
    size_t size;

    if (!read_header(file->fd, &header) ||
        header.checksum != file_checksum(file) ||
        !output_fits(header.console_size, header.misuse_size)) {
        return false;
    }
    size = header.console_size + header.misuse_size;
    text = g_malloc(size + 1);
    if (pread(file->fd, text, size, sizeof(header)) != size) {
        return false;
    }
    g_string_append_len(output->console, text, header.console_size);
    g_string_append_len(output->misuse, text + header.console_size,
                        header.misuse_size);
    futimens(file->fd, NULL);
    return true;
}

static bool write_at(int fd, const void *data, size_t size, off_t at)
{
    return pwrite(fd, data, size, at) == size;
}

BootFile *boot_cache_draft(const char *key)
{
    g_autofree char *folder = cache_path(NULL);
    g_autofree char *path =
        g_strconcat(folder, "/", key, DRAFT_SUFFIX "XXXXXX", NULL);
    Header header = { MAGIC };
    struct rlimit file_size;
    BootFile *file;
    int fd;

    /* To go past that limit would kill QEMU. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) ||
        file_size.rlim_cur != RLIM_INFINITY) {
        return NULL;
    }
    g_mkdir_with_parents(folder, 0777);
    /* QEMU inherits it, which a newer GLib's g_mkstemp() would prevent. */
    fd = mkstemp(path);
    if (fd < 0) {
        return NULL;
    }
    file = file_new(fd, key);
    file->draft = g_steal_pointer(&path);
    /* The lock tells it from the draft of a run that was killed. */
    if (flock(fd, LOCK_EX) || !write_at(fd, &header, sizeof(header), 0)) {
        g_clear_pointer(&file, boot_cache_close);
    }
    return file;
}

/* Only a file with both our kind of name and our header is ours to remove. */
static void survey_file(GArray *entries, const char *name)
{
    g_autofree char *path = cache_path(name);
    int fd = g_regex_match_simple(FILE_PATTERN, name, G_REGEX_RAW, 0) ?
             open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW) : -1;
    struct stat info;
    Header header;

    if (fd < 0) {
        return;
    }
    if (read_header(fd, &header) && !fstat(fd, &info)) {
        if (!strstr(name, DRAFT_SUFFIX)) {
            Entry entry = {
                .path = g_steal_pointer(&path),
                .last_use = info.st_mtim.tv_sec * G_USEC_PER_SEC +
                            info.st_mtim.tv_nsec / 1000,
                .size = info.st_blocks * S_BLKSIZE,
            };

            g_array_append_val(entries, entry);
        } else if (!flock(fd, LOCK_SH | LOCK_NB)) {
            unlink(path);
        }
    }
    close(fd);
}

static int compare_newest_first(const void *a, const void *b)
{
    const Entry *x = a, *y = b;

    return (x->last_use < y->last_use) - (x->last_use > y->last_use);
}

static void cache_trim(void)
{
    g_autofree char *folder = cache_path(NULL);
    g_auto(GStrv) names = list_folder(folder);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    guint64 room = cache_limit();

    for (char **name = names; *name; name++) {
        survey_file(entries, *name);
    }
    g_array_sort(entries, compare_newest_first);
    for (unsigned i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);

        if (entry->size <= room) {
            room -= entry->size;
        } else {
            unlink(entry->path);
        }
        g_free(entry->path);
    }
}

static bool complete_draft(const BootFile *file, const BootOutput *output)
{
    const GString *console = output->console, *misuse = output->misuse;
    Header header = { MAGIC, 0, console->len, misuse->len };

    if (!output_fits(console->len, misuse->len) ||
        !write_at(file->fd, &header, sizeof(header), 0) ||
        !write_at(file->fd, console->str, console->len, sizeof(header)) ||
        !write_at(file->fd, misuse->str, misuse->len,
                  sizeof(header) + console->len)) {
        return false;
    }
    /* It needs no fsync(): what a crash loses, the checksum shows. */
    header.checksum = file_checksum(file);
    return write_at(file->fd, &header, sizeof(header), 0);
}

void boot_cache_publish(BootFile *file, const BootOutput *output)
{
    g_autofree char *path = cache_path(file->key);

    if (complete_draft(file, output) && !rename(file->draft, path)) {
        g_clear_pointer(&file->draft, g_free);
    }
    cache_trim();
}

void boot_cache_close(BootFile *file)
{
    if (file->draft) {
        /* QEMU has it open too, and would keep its space. */
        g_warn_if_fail(ftruncate(file->fd, 0) == 0);
        unlink(file->draft);
    }
    close(file->fd);
    g_free(file->draft);
    g_free(file->key);
    g_free(file);
}
