/*
 * What the device fuzzer and its guest program agree on
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_FUZZ_ORDERS_H
#define TESTS_FUZZ_ORDERS_H

/* Each CPU reads the address of its next orders here, or 0 if it must wait. */
#define DOORBELL 0x0d000000
/*
 * It writes a command for the monitor here, plus MONITOR_COMMANDS times any
 * argument, and then reads 1 until that is done.
 */
#define MONITOR_BELL (DOORBELL + 4)

typedef enum OrderKind {
    ORDER_END,
    ORDER_MEMORY,
    ORDER_UNIT,                 /* a trace unit's system register, by offset */
    ORDER_CONTROL,              /* one of the CPU's own, from the lists below */
    ORDER_WORK,                 /* the address picks it, and it takes a value */
    ORDER_MONITOR,              /* likewise */
} OrderKind;

/* In the guest's byte order */
typedef struct Order {
    uint64_t kind;
    uint64_t is_write;
    uint64_t size;
    uint64_t address;
    uint64_t value;
} Order;

enum {
    CONTROL_CONTEXTIDR,
    CONTROL_TRBLIMITR,
    CONTROL_TRBPTR,
    CONTROL_TRBBASER,
    CONTROL_TRBSR,
    CONTROL_TRBMAR,
    CONTROL_TRBTRG,
    CONTROL_TRBIDR,
    CONTROL_OSLAR,
    CONTROL_TRFCR_EL1,
    CONTROL_TRFCR_EL2,
    CONTROL_BUFFER_OWNER,
    CONTROL_VTTBR,
    CONTROL_CONTEXTIDR_EL2,
    ARM_CONTROLS
};

enum { CONTROL_LDBAR, CONTROL_RUN_LATCH, POWER_CONTROLS };

enum {
    MONITOR_SNAPSHOT,           /* savevm the first time, and then loadvm */
    MONITOR_PAUSE,
    MONITOR_ARM_FAULT,
    MONITOR_CLEAR_FAULTS,
    MONITOR_QUERY,
    MONITOR_COMMANDS
};

#define WORKLOADS 12
#define BRIEF_WORKLOAD 3

#endif
