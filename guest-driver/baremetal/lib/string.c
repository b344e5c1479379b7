/*
 * The string functions that the compiler and the drivers call
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/runtime.h"

void *memset(void *to, int byte, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((uint8_t *)to)[i] = byte;
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

int memcmp(const void *a, const void *b, size_t length)
{
    const uint8_t *left = a, *right = b;

    for (size_t i = 0; i < length; i++) {
        if (left[i] != right[i]) {
            return left[i] - right[i];
        }
    }
    return 0;
}

size_t strlen(const char *string)
{
    size_t length = 0;

    while (string[length]) {
        length++;
    }
    return length;
}

int strcmp(const char *a, const char *b)
{
    return memcmp(a, b, strlen(a) + 1);
}
