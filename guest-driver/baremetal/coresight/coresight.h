/*
 * A freestanding CoreSight driver
 *
 * To trace a CPU: cs_probe(), cs_sink_start(), cs_path_enable() and then, on
 * that CPU, etm4_enable() or etm3_enable(). Undo them in the opposite order;
 * cs_sink_stop() hands over the trace. Any failure ends the program.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef BAREMETAL_CORESIGHT_H
#define BAREMETAL_CORESIGHT_H

#include "arm/cpu.h"
#include "lib/fdt.h"

#define CS_MAX_OUTPUTS 2

typedef enum CsKind {
    CS_ETM3,                    /* ETMv3.5 or PTM */
    CS_ETM4,                    /* ETMv4 or ETE */
    CS_STM,
    CS_FUNNEL,
    CS_REPLICATOR,
    CS_ETB10,
    CS_ETB,
    CS_ETF,
    CS_ETR,
    CS_CATU,
    CS_TPIU,
    CS_CTI,
} CsKind;

typedef struct CsDevice CsDevice;

/* A connection from output @port of one device to input @to_port of @to. */
typedef struct CsOutput {
    unsigned port;
    CsDevice *to;
    unsigned to_port;
} CsOutput;

struct CsDevice {
    CsKind kind;
    FdtNode node;
    uintptr_t base;             /* 0 for static links and system registers */
    int cpu;                    /* or -1 */
    CsOutput outputs[CS_MAX_OUTPUTS];
    unsigned users;             /* paths through it */
    uint8_t *buffer;            /* where a running sink's trace will go */
    size_t buffer_size;
};

/* Read the components and their connections from QEMU's device tree. */
void cs_probe(void);
/* The @index-th device of a kind, in order of address, or NULL. */
CsDevice *cs_find(CsKind kind, unsigned index);
CsDevice *cs_trace_unit(unsigned cpu);

static inline uint32_t cs_read(const CsDevice *dev, unsigned offset)
{
    return read32(dev->base + offset);
}

static inline void cs_write(const CsDevice *dev, unsigned offset,
                            uint32_t value)
{
    write32(dev->base + offset, value);
}

/* Unlock a device and take its self-hosted claim tag, or give both back. */
void cs_claim(const CsDevice *dev);
void cs_release(const CsDevice *dev);
/* Wait until the bits of @mask in a register equal @value. */
void cs_wait(const CsDevice *dev, unsigned offset, uint32_t mask,
             uint32_t value);

/* Open or close the links between two devices. Paths may share links. */
void cs_path_enable(CsDevice *source, CsDevice *sink);
void cs_path_disable(CsDevice *source, CsDevice *sink);

/* Capture into @buffer, which is 4 KiB-aligned. */
void cs_sink_start(CsDevice *sink, void *buffer, size_t size);
/*
 * Flush and stop, leave the trace at the start of the buffer as 16-byte
 * frames, oldest first, and return its size.
 */
size_t cs_sink_stop(CsDevice *sink, bool *wrapped);

/* For path.c: an ETF in the middle of a path is a FIFO. */
void tmc_fifo_start(CsDevice *etf);
void tmc_fifo_stop(CsDevice *etf);

#endif
