/*
 * What every bare-metal program has, on any architecture
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_RUNTIME_H
#define BAREMETAL_RUNTIME_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1ull << (n))
#define KiB 1024
#define MiB (1024 * KiB)
#define PRINTF(string, first) __attribute__((format(printf, string, first)))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define NORETURN __attribute__((noreturn))

static inline uint64_t bits(uint64_t value, int high, int low)
{
    return (value << (63 - high)) >> (63 - high + low);
}

/* The program. Its result is QEMU's exit status. */
int main(void);

/* The architecture provides these two. */
void console_write(const char *text, size_t length);
NORETURN void exit(int status);

void *memset(void *to, int byte, size_t length);
void *memcpy(void *to, const void *from, size_t length);
int memcmp(const void *a, const void *b, size_t length);
size_t strlen(const char *string);
int strcmp(const char *a, const char *b);

/* These know %s, %c, %d, %u and %x, with a zero-padded width and l, ll or z. */
PRINTF(3, 0)
size_t vformat(char *buffer, size_t size, const char *pattern, va_list args);
PRINTF(3, 4) size_t format(char *buffer, size_t size, const char *pattern, ...);
PRINTF(1, 2) void print(const char *pattern, ...);
PRINTF(1, 2) NORETURN void panic(const char *pattern, ...);

/* A test prints TAP with these, and ends with "return tap_finish();". */
PRINTF(2, 3) bool tap_check(bool passed, const char *description, ...);
PRINTF(3, 4)
bool tap_equal(uint64_t actual, uint64_t expected, const char *description,
               ...);
int tap_finish(void);

#endif
