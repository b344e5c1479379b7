/*
 * Reading one CPU's list, step by step
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_PC_LIST_LIST_H
#define LIB_PC_LIST_LIST_H

#include <glib.h>

#include "lib/pc-list/format.h"

typedef enum StepKind {
    STEP_END,
    STEP_INSTRUCTION,
    STEP_EXCEPTION,
} StepKind;

typedef struct Step {
    StepKind kind;
    uint64_t number;            /* of instructions before it */
    uint64_t pc;                /* an exception's return address */
    Level level;                /* the one that an exception leaves */
    Context context;
    Cause cause;
    bool hyp_trap;
    uint32_t opcode;
    unsigned size;
    Isa isa;
    bool failed;
    uint64_t order;             /* for a MARK_ORDER */
    /* If the list has accesses. The addresses are those of the first. */
    bool loads, stores;
    uint64_t address, physical;
} Step;

typedef struct List List;

/* A place in a list. Copy it to look ahead. */
typedef struct Cursor {
    Step step;
    const List *list;
    const Record *next;
    const Record *notes;        /* the first record after the previous block */
    const Record *code;
    unsigned index, count;      /* in the current block */
} Cursor;

/* A CPU that ran nothing has no file, and so an empty list. */
List *list_open(const char *path);
Cursor list_start(const List *list);
void list_advance(Cursor *cursor);

/* Whether two different codes ran at one address, in the page of @address. */
bool list_is_rewritten(const List *list, uint64_t address);
/* Whether what ran at @address was A64 code. */
bool list_is_a64(const List *list, uint64_t address);
/*
 * Read the code that ran, as a decoder's memory, up to the first page that is
 * rewritten. Returns the bytes read.
 */
size_t list_read_code(const List *list, uint64_t address, size_t size,
                      uint8_t *out);

void step_print(const Step *step);

#endif
