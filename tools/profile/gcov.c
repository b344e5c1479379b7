/*
 * Making good what Debian's create_gcov writes
 *
 * It gives each name's length in words, which crashes a GCC that expects bytes.
 * And it succeeds though it could read no debug information.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdint.h>

#include "tools/profile/gcov.h"

#define MAGIC 0x67636461
#define TAG_FUNCTIONS 0xac000000

/* Places in the file. Each name is a length and the padded text. */
enum { WORD_MAGIC, WORD_NAME_COUNT = 5, WORD_NAMES };

GBytes *gcov_mend(GBytes *profile)
{
    size_t size = g_bytes_get_size(profile), count = size / sizeof(uint32_t);
    g_autofree uint32_t *words =
        g_memdup2(g_bytes_get_data(profile, NULL), size);
    size_t at = WORD_NAMES;

    if (count <= WORD_NAMES || words[WORD_MAGIC] != MAGIC) {
        return profile;
    }
    /* The first name is empty. */
    if (words[WORD_NAME_COUNT] <= 1) {
        g_bytes_unref(profile);
        return NULL;
    }
    for (uint32_t i = 0; i < words[WORD_NAME_COUNT] && at < count; i++) {
        size_t length = words[at];

        words[at] = length * sizeof(uint32_t);
        at += 1 + length;
    }
    /* A newer create_gcov gives bytes already. */
    if (at >= count || words[at] != TAG_FUNCTIONS) {
        return profile;
    }
    g_bytes_unref(profile);
    return g_bytes_new_take(g_steal_pointer(&words), size);
}
