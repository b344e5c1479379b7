/*
 * Formatted output and TAP
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/runtime.h"

#define LINE_SIZE 256

typedef struct Output {
    char *next;
    char *last;
} Output;

static int test_count, failure_count;

static void put_char(Output *out, char c)
{
    if (out->next < out->last) {
        *out->next++ = c;
    }
}

static void put_number(Output *out, uint64_t value, unsigned base, int width)
{
    if (value >= base || width > 1) {
        put_number(out, value / base, base, width - 1);
    }
    put_char(out, "0123456789abcdef"[value % base]);
}

size_t vformat(char *buffer, size_t size, const char *pattern, va_list args)
{
    Output out = { buffer, buffer + size - 1 };

    for (const char *p = pattern; *p; p++) {
        int width = 0, longs = 0;
        int64_t value;

        if (*p != '%' || *++p == '%') {
            put_char(&out, *p);
            continue;
        }
        for (; *p >= '0' && *p <= '9'; p++) {
            width = width * 10 + *p - '0';
        }
        for (; *p == 'l' || *p == 'z'; p++) {
            longs++;
        }
        switch (*p) {
        case 's':
            for (const char *s = va_arg(args, const char *); *s; s++) {
                put_char(&out, *s);
            }
            break;
        case 'c':
            put_char(&out, va_arg(args, int));
            break;
        case 'd':
            value = longs > 1 ? va_arg(args, long long) :
                    longs ? va_arg(args, long) : va_arg(args, int);
            if (value < 0) {
                put_char(&out, '-');
            }
            put_number(&out, value < 0 ? -(uint64_t)value : value, 10, width);
            break;
        default:
            value = longs > 1 ? va_arg(args, unsigned long long) :
                    longs ? va_arg(args, unsigned long) :
                    va_arg(args, unsigned);
            put_number(&out, value, *p == 'u' ? 10 : 16, width);
            break;
        }
    }
    *out.next = '\0';
    return out.next - buffer;
}

size_t format(char *buffer, size_t size, const char *pattern, ...)
{
    va_list args;
    size_t length;

    va_start(args, pattern);
    length = vformat(buffer, size, pattern, args);
    va_end(args);
    return length;
}

PRINTF(1, 0)
static void vprint(const char *pattern, va_list args)
{
    char line[LINE_SIZE];

    console_write(line, vformat(line, sizeof(line), pattern, args));
}

void print(const char *pattern, ...)
{
    va_list args;

    va_start(args, pattern);
    vprint(pattern, args);
    va_end(args);
}

void panic(const char *pattern, ...)
{
    va_list args;

    print("Bail out! ");
    va_start(args, pattern);
    vprint(pattern, args);
    va_end(args);
    print("\n");
    exit(2);
}

PRINTF(2, 0)
static void report(bool passed, const char *description, va_list args)
{
    failure_count += !passed;
    print("%sok %d - ", passed ? "" : "not ", ++test_count);
    vprint(description, args);
    print("\n");
}

bool tap_check(bool passed, const char *description, ...)
{
    va_list args;

    va_start(args, description);
    report(passed, description, args);
    va_end(args);
    return passed;
}

bool tap_equal(uint64_t actual, uint64_t expected, const char *description, ...)
{
    va_list args;

    va_start(args, description);
    report(actual == expected, description, args);
    va_end(args);
    if (actual != expected) {
        print("#   got 0x%llx, expected 0x%llx\n", (unsigned long long)actual,
              (unsigned long long)expected);
    }
    return actual == expected;
}

int tap_finish(void)
{
    print("1..%d\n", test_count);
    return failure_count != 0;
}
