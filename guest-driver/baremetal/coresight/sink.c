/*
 * The sinks: ETB10, and the TMC as ETB, ETF and ETR
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/coresight.h"

/* The TMC grew out of the ETB10 and keeps its offsets. */
#define RSZ     0x004
#define STS     0x00c
#define RRD     0x010
#define RRP     0x014
#define RWP     0x018
#define TRG     0x01c
#define CTL     0x020
#define MODE    0x028
#define RRPHI   0x038
#define RWPHI   0x03c
#define AXICTL  0x110
#define DBALO   0x118
#define DBAHI   0x11c
#define FFSR    0x300
#define FFCR    0x304

#define STS_FULL            BIT(0)
#define STS_READY           BIT(2)
#define CTL_CAPTURE         BIT(0)
#define MODE_CIRCULAR       0
#define MODE_HARDWARE_FIFO  2
#define AXICTL_NON_SECURE   BIT(1)
#define FFSR_STOPPED        BIT(1)
#define FFCR_FORMAT         BIT(0)
#define FFCR_FLUSH          BIT(6)
#define FFCR_STOP_ON_FLUSH  BIT(12)
#define RRD_EMPTY           0xffffffff

static void start_capture(CsDevice *dev)
{
    cs_write(dev, TRG, 0);
    cs_write(dev, FFCR, FFCR_FORMAT);
    cs_write(dev, CTL, CTL_CAPTURE);
}

static void flush_and_stop(CsDevice *dev)
{
    cs_write(dev, FFCR, FFCR_FORMAT | FFCR_STOP_ON_FLUSH);
    cs_write(dev, FFCR, FFCR_FORMAT | FFCR_STOP_ON_FLUSH | FFCR_FLUSH);
    cs_wait(dev, FFCR, FFCR_FLUSH, 0);
    if (dev->kind == CS_ETB10) {
        cs_wait(dev, FFSR, FFSR_STOPPED, FFSR_STOPPED);
    } else {
        cs_wait(dev, STS, STS_READY, STS_READY);
    }
}

static void set_tmc_mode(CsDevice *tmc, uint32_t mode)
{
    cs_wait(tmc, STS, STS_READY, STS_READY);
    cs_write(tmc, MODE, mode);
}

void tmc_fifo_start(CsDevice *etf)
{
    set_tmc_mode(etf, MODE_HARDWARE_FIFO);
    start_capture(etf);
}

void tmc_fifo_stop(CsDevice *etf)
{
    flush_and_stop(etf);
    cs_write(etf, CTL, 0);
}

/* Any CATU behind the ETR is off, and so lets physical addresses through. */
static void set_etr_buffer(CsDevice *etr)
{
    uint32_t address = (uintptr_t)etr->buffer;

    cs_write(etr, RSZ, etr->buffer_size / 4);
    cs_write(etr, AXICTL, AXICTL_NON_SECURE);
    cs_write(etr, DBALO, address);
    cs_write(etr, DBAHI, 0);
    /* A SoC-600 ETR does not reset these when capture starts. */
    cs_write(etr, RRP, address);
    cs_write(etr, RRPHI, 0);
    cs_write(etr, RWP, address);
    cs_write(etr, RWPHI, 0);
    cs_write(etr, STS, 0);
}

void cs_sink_start(CsDevice *sink, void *buffer, size_t size)
{
    sink->buffer = buffer;
    sink->buffer_size = size;
    cs_claim(sink);
    if (sink->kind != CS_ETB10) {
        set_tmc_mode(sink, MODE_CIRCULAR);
    }
    cs_write(sink, RWP, 0);
    if (sink->kind == CS_ETR) {
        set_etr_buffer(sink);
    } else if (size < cs_read(sink, RSZ) * 4) {
        panic("the buffer is smaller than %s", fdt_name(sink->node));
    }
    start_capture(sink);
}

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t byte = bytes[i];

        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
}

static size_t drain_etr(CsDevice *etr, bool wrapped)
{
    size_t head = cs_read(etr, RWP) - (uintptr_t)etr->buffer;

    dsb();
    if (!wrapped) {
        return head;
    }
    /* Rotate the oldest byte to the front. */
    reverse(etr->buffer, head);
    reverse(etr->buffer + head, etr->buffer_size - head);
    reverse(etr->buffer, etr->buffer_size);
    return etr->buffer_size;
}

static size_t drain_tmc_ram(CsDevice *tmc)
{
    uint32_t *words = (uint32_t *)tmc->buffer;
    size_t count = 0;

    for (; count < tmc->buffer_size / 4; count++) {
        words[count] = cs_read(tmc, RRD);
        if (words[count] == RRD_EMPTY) {
            break;
        }
    }
    return count * 4;
}

/* Its pointers count words, and it does not say when it is empty. */
static size_t drain_etb10(CsDevice *etb, bool wrapped)
{
    uint32_t *words = (uint32_t *)etb->buffer;
    uint32_t head = cs_read(etb, RWP);
    size_t count = wrapped ? cs_read(etb, RSZ) : head;

    cs_write(etb, CTL, 0);
    cs_write(etb, RRP, wrapped ? head : 0);
    for (size_t i = 0; i < count; i++) {
        words[i] = cs_read(etb, RRD);
    }
    return count * 4;
}

size_t cs_sink_stop(CsDevice *sink, bool *wrapped)
{
    size_t size;

    flush_and_stop(sink);
    *wrapped = cs_read(sink, STS) & STS_FULL;
    size = sink->kind == CS_ETR ? drain_etr(sink, *wrapped) :
           sink->kind == CS_ETB10 ? drain_etb10(sink, *wrapped) :
           drain_tmc_ram(sink);
    cs_write(sink, CTL, 0);
    cs_release(sink);
    return size;
}
