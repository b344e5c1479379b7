/*
 * The list of executed instructions, as the plugin writes it
 *
 * The file PREFIX.WINDOW.CPU is an array of records in host byte order. Windows
 * count from 1, one for each MARK_LIST_ON.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_PC_LIST_FORMAT_H
#define LIB_PC_LIST_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/pc-list/marks.h"

#define PACKED __attribute__((packed))

typedef enum Isa {
    ISA_A64,
    ISA_A32,
    ISA_T32,
    /* Under AArch64, QEMU shows a plugin none of the AArch32 state. */
    ISA_A32_OR_T32,
} Isa;

typedef enum Cause {
    CAUSE_CALL,
    CAUSE_HYPERVISOR_CALL,
    CAUSE_MONITOR_CALL,
    CAUSE_TRAP,
    CAUSE_ALIGNMENT,            /* of the PC or SP */
    CAUSE_INSTRUCTION_FAULT,
    CAUSE_DATA_FAULT,
    CAUSE_INSTRUCTION_DEBUG,
    CAUSE_DATA_DEBUG,
    CAUSE_IRQ,
    CAUSE_FIQ,
    CAUSE_SYSTEM_ERROR,
} Cause;

typedef enum RecordKind {
    RECORD_CODE,                /* one instruction of a block, ahead of use */
    RECORD_FAILED,              /* in the next block, a failed condition */
    RECORD_ORDER,               /* in the next block, a MARK_ORDER's number */
    RECORD_BLOCK,               /* a block ran */
    RECORD_EXCEPTION,
    RECORD_CONTEXT,             /* as of the last context synchronization */
    RECORD_ACCESS,              /* in the next block, a load or a store */
    RECORD_PHYSICAL,            /* and that one's physical address */
} RecordKind;

/* In AArch32, Secure state's privileged modes are EL3, and Hyp mode is EL2. */
typedef struct PACKED Level {
    uint8_t el:2;
    bool secure:1;
} Level;

typedef struct Context {
    uint32_t el1_id;
    uint32_t el2_id;
    uint32_t vmid;
} Context;

typedef struct PACKED Record {
    uint8_t kind;
    union PACKED {
        struct PACKED {
            uint32_t block;
            uint32_t opcode;
            uint8_t size;
            uint8_t isa;
        } code;
        uint16_t failed_index;
        uint64_t order;
        struct PACKED {
            uint64_t pc;
            uint32_t id;
            uint16_t completed; /* instructions, from the first */
            Level level;
        } block;
        struct PACKED {
            uint64_t return_address;
            uint8_t cause;
            Level from;
            bool hyp_trap;      /* it came through that vector of Hyp mode */
        } exception;
        Context context;
        struct PACKED {
            uint64_t address;
            uint16_t index;
            bool is_store;
        } access;
    };
} Record;

static inline bool is_mark(uint32_t opcode, uint32_t mark)
{
    return opcode == MARK_A64(mark) || opcode == MARK_A32(mark) ||
           opcode == MARK_T32(mark);
}

#endif
