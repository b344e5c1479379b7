/*
 * The System Trace Macrocell
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/stm.h"

#define STMSPER     0xe00
#define STMSPSCR    0xe60
#define STMTCSR     0xe80
#define STMSYNCR    0xe90
#define STMDEVID    0xfc8

#define TCSR_ENABLE     BIT(0)
#define TCSR_TIMESTAMPS BIT(1)
#define TCSR_BUSY       BIT(23)

#define CHANNEL_SIZE    256
/* The port for plain data. Each option clears its bit of the address. */
#define PORT_DATA       0x18

Stm stm_enable(const CsDevice *dev, uint8_t trace_id, unsigned sync_bytes)
{
    cs_claim(dev);
    cs_write(dev, STMSPSCR, 0);
    cs_write(dev, STMSPER, UINT32_MAX);
    cs_write(dev, STMSYNCR, sync_bytes);
    cs_write(dev, STMTCSR, trace_id << 16 | TCSR_TIMESTAMPS | TCSR_ENABLE);

    return (Stm) {
        .dev = dev,
        .ports = fdt_cell(dev->node, "reg", 5),
        .channels = bits(cs_read(dev, STMDEVID), 16, 0),
    };
}

void stm_disable(const Stm *stm)
{
    dsb();
    cs_write(stm->dev, STMTCSR, 0);
    cs_wait(stm->dev, STMTCSR, TCSR_BUSY, 0);
    cs_release(stm->dev);
}

void stm_write(const Stm *stm, unsigned channel, unsigned options,
               uint64_t data, size_t size)
{
    uintptr_t port = stm->ports + channel * CHANNEL_SIZE +
                     (PORT_DATA & ~options);

    switch (size) {
    case 1:
        *(volatile uint8_t *)port = data;   /* volatile: the size matters */
        break;
    case 2:
        *(volatile uint16_t *)port = data;  /* volatile: as above */
        break;
    case 4:
        write32(port, data);
        break;
    default:
        *(volatile uint64_t *)port = data;  /* volatile: as above */
        break;
    }
}
