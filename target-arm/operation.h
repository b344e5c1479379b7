/*
 * How an A64 instruction accesses memory, by its encoding
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_OPERATION_H
#define TARGET_ARM_HWTRACE_OPERATION_H

typedef enum A64AccessKind {
    A64_ACCESS_NONE,            /* A prefetch, too, accesses nothing here. */
    A64_ACCESS_GENERAL,
    A64_ACCESS_SIMD,
    A64_ACCESS_ORDERED,
    A64_ACCESS_EXCLUSIVE,
    A64_ACCESS_ATOMIC,

    /* The translator may find no one address for those from here on. */
    A64_ACCESS_TAG,
    A64_ACCESS_COPY,
    A64_ACCESS_SET,
    A64_ACCESS_UNSPECIFIED,     /* SVE, SME, and the zeroing of a block */
} A64AccessKind;

typedef struct A64Access {
    A64AccessKind kind;
    bool loads;
    bool stores;
    bool ordered;               /* it acquires or releases */
    bool literal;               /* its address is @offset from its own */
    int32_t offset;
} A64Access;

/* @insn is one that has executed. */
A64Access a64_access(uint32_t insn);

#endif
