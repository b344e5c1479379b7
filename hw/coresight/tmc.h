/*
 * The Trace Memory Controller's core, as its configurations see it
 *
 * The core has the capture state and the ring buffer's logic. A subclass has
 * the memory, and knows how an address in it follows from the one before.
 *
 * At an enable, a SoC-400 ETR's RWP goes to the buffer's start. An ETB's or
 * ETF's stays in circular mode. RRP follows it and Full is cleared, but on a
 * SoC-600 ETR, where all three stay as software left them.
 *
 * A circular buffer keeps the newest trace; RRD reads once it has stopped, and
 * gives 0xffffffff when it is empty or locked. A software FIFO keeps the
 * oldest, is read while it runs, and is Full by BUFWM. Empty and CBUFLEVEL read
 * 0 while capture is disabled, and both levels do with scatter-gather.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TMC_H
#define HW_CORESIGHT_TMC_H

#include "hw/coresight/sink.h"

#define TYPE_CORESIGHT_TMC "coresight-tmc"
OBJECT_DECLARE_TYPE(CoreSightTMC, CoreSightTMCClass, CORESIGHT_TMC)

REG32(RSZ, 0x004)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, TRIGGERED, 1, 1)
    FIELD(STS, TMC_READY, 2, 1)
    FIELD(STS, FT_EMPTY, 3, 1)
    FIELD(STS, EMPTY, 4, 1)
    FIELD(STS, MEM_ERR, 5, 1)
REG32(CTL, 0x020)
    FIELD(CTL, TRACE_CAPT_EN, 0, 1)
REG32(MODE, 0x028)
    FIELD(MODE, MODE, 0, 2)
REG32(AXICTL, 0x110)
REG32(DBALO, 0x118)
REG32(DBAHI, 0x11c)
FIELD(DEVID, CONFIG_TYPE, 6, 2)
FIELD(DEVID, MEM_WIDTH, 8, 3)
FIELD(DEVID, AW_VALID, 16, 1)
FIELD(DEVID, AW, 17, 7)
FIELD(DEVID, NO_SCAT, 24, 1)

enum { TMC_CONFIG_ETB, TMC_CONFIG_ETR, TMC_CONFIG_ETF };

/* A place in the buffer. */
typedef struct TMCPointer {
    uint64_t address;               /* what RRP or RWP reads */
    uint64_t entry;                 /* scatter-gather: the page's entry... */
    bool in_last_page;              /* ...and whether it ends the table */
} TMCPointer;

struct CoreSightTMC {
    CoreSightSink parent_obj;

    /* Subclasses set these. */
    uint64_t size;                  /* of the buffer, in bytes */
    uint64_t pointer_mask;          /* the bits that RRP and RWP have */
    bool keeps_pointers;            /* a capture goes on from RRP and RWP */
    bool keeps_write_pointer;       /* a circular one goes on from RWP */

    bool enabled;
    bool wrapped;
    bool memory_error;
    TMCPointer read;
    TMCPointer write;
    uint64_t level;                 /* bytes that are yet to be read */
    uint64_t peak_level;
    uint32_t watermark;
    uint32_t sync_period;
    bool is_saving;                 /* in tmc_save() */
};

/* Methods that return bool return false for a memory error. */
struct CoreSightTMCClass {
    CoreSightSinkClass parent_class;

    /* Point @p at the buffer's first byte. */
    bool (*rewind)(CoreSightTMC *s, TMCPointer *p);

    /* The bytes from @p to the end of its contiguous stretch; 0 if outside. */
    uint64_t (*span)(CoreSightTMC *s, const TMCPointer *p);

    /*
     * Move @p from the end of a stretch to the next one, or set @is_end if
     * there is none. NULL if the buffer is in one piece.
     */
    bool (*next_span)(CoreSightTMC *s, TMCPointer *p, bool *is_end);

    /* Whether the buffer is in pieces, and so has no level. NULL if never. */
    bool (*is_scattered)(CoreSightTMC *s);

    /* Read or write within one stretch. */
    bool (*access)(CoreSightTMC *s, uint64_t address, void *data, size_t size,
                   bool is_write);
};

/* The registers that all configurations have. */
bool tmc_read(CoreSightComponent *c, hwaddr offset, uint32_t *value);
bool tmc_write(CoreSightComponent *c, hwaddr offset, uint32_t value);

/* Write what it holds of a capture to @fd. */
bool tmc_save(CoreSightTMC *s, int fd, Error **errp);

/* Whether the capture's settings may change now. Logs why not. */
bool tmc_may_configure(CoreSightTMC *s, hwaddr offset);

/* For a subclass, once it has loaded the size. */
int tmc_post_load(void *opaque, int version_id);

extern const VMStateDescription vmstate_coresight_tmc;

#define VMSTATE_CORESIGHT_TMC(_field, _state) \
    VMSTATE_STRUCT(_field, _state, 1, vmstate_coresight_tmc, CoreSightTMC)

#endif
