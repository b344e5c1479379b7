/*
 * Cross triggers
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/trigger.h"

#define CTICONTROL      0x000
#define CTIINEN(n)      (0x020 + 4 * (n))
#define CTIOUTEN(n)     (0x0a0 + 4 * (n))

#define SINK_STS        0x00c
#define SINK_TRG        0x01c
#define SINK_CTL        0x020
#define SINK_FFSR       0x300
#define SINK_FFCR       0x304

#define STS_TRIGGERED       BIT(1)
#define FFSR_STOPPED        BIT(1)
#define FFCR_FORMAT         BIT(0)
#define FFCR_ALLOW_MARKS    BIT(1)
#define FFCR_MARK_TRIGGER   BIT(8)
#define FFCR_STOP_ON_EVENT  BIT(13)

#define MAX_SIGNALS     32

static bool is_for(FdtNode node, const CsDevice *dev)
{
    uint32_t phandle = fdt_cell(dev->node, "phandle", 0);

    return phandle && fdt_cell(node, "arm,cs-dev-assoc", 0) == phandle;
}

/* The offset of the register that puts the signal on channels, or 0. */
static unsigned find_signal(const CsDevice *cti, const CsDevice *dev,
                            CsSignalType type)
{
    if (is_for(cti->node, dev) && type == CS_SIGNAL_ETM_EVENT) {
        return CTIINEN(V8_FIRST_ETM_SIGNAL);
    }
    if (is_for(cti->node, dev) && type == CS_SIGNAL_ETM_INPUT) {
        return CTIOUTEN(V8_FIRST_ETM_SIGNAL);
    }
    FDT_FOR_EACH_CHILD(connection, cti->node) {
        for (int i = 0; is_for(connection, dev) && i < MAX_SIGNALS; i++) {
            if (fdt_cell(connection, "arm,trig-in-types", i) == type) {
                return CTIINEN(fdt_cell(connection, "arm,trig-in-sigs", i));
            }
            if (fdt_cell(connection, "arm,trig-out-types", i) == type) {
                return CTIOUTEN(fdt_cell(connection, "arm,trig-out-sigs", i));
            }
        }
    }
    return 0;
}

void cs_route(const CsDevice *dev, CsSignalType type, uint32_t channels)
{
    const CsDevice *cti;

    for (unsigned i = 0; (cti = cs_find(CS_CTI, i)); i++) {
        unsigned offset = find_signal(cti, dev, type);

        if (offset) {
            cs_claim(cti);
            cs_write(cti, offset, channels);
            cs_write(cti, CTICONTROL, 1);
            return;
        }
    }
    panic("no CTI has signal type %u of %s", type, fdt_name(dev->node));
}

void cs_sink_stop_on_trigger(const CsDevice *sink, uint32_t words)
{
    cs_write(sink, SINK_CTL, 0);
    cs_write(sink, SINK_TRG, words);
    cs_write(sink, SINK_FFCR, FFCR_FORMAT | FFCR_ALLOW_MARKS |
                              FFCR_MARK_TRIGGER | FFCR_STOP_ON_EVENT);
    cs_write(sink, SINK_CTL, 1);
}

bool cs_sink_has_stopped_on_trigger(const CsDevice *sink)
{
    return (cs_read(sink, SINK_STS) & STS_TRIGGERED) &&
           (cs_read(sink, SINK_FFSR) & FFSR_STOPPED);
}
