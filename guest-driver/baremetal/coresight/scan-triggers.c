/*
 * Finding what each CTI's signals lead to
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/scan.h"

#define CTI_ITTRIGOUT   0xee8
#define CTI_ITTRIGIN    0xef8
#define DEVID           0xfc8

#define DEVTYPE_TPIU    0x11
#define DEVTYPE_BUFFER  0x21
#define DEVTYPE_ETF     0x32
#define DEVTYPE_STM     0x63

/* A run of signals in an integration register. A list ends with no offset. */
typedef struct Pins {
    uint16_t offset;
    uint8_t bit, count, first;
    CsSignalType type;
    bool is_input;
} Pins;

static const Pins sink_pins[] = {
    { 0xee0, 0, 1, 0, CS_SIGNAL_SINK_COMPLETE },
    { 0xee0, 1, 1, 0, CS_SIGNAL_SINK_FULL },
    { 0xee0, 2, 1, 0, CS_SIGNAL_SINK_FLUSHED },
    { 0xee8, 0, 1, 0, CS_SIGNAL_SINK_TRIGGER, true },
    { 0xee8, 1, 1, 0, CS_SIGNAL_SINK_FLUSH, true },
    { }
};

static const Pins stm_pins[] = {
    { 0xee8, 0, 1, 0, CS_SIGNAL_STM_PORT },
    { 0xee8, 1, 1, 0, CS_SIGNAL_STM_SOFTWARE },
    { 0xee8, 2, 1, 0, CS_SIGNAL_STM_MATCHED_EVENT },
    { 0xee8, 3, 1, 0, CS_SIGNAL_STM_SYNC },
    { }
};

static const Pins a57_pins[] = {
    { 0xedc, 8, 4, 0, CS_SIGNAL_ETM_EVENT },
    { 0xee0, 0, 4, 0, CS_SIGNAL_ETM_INPUT, true },
    { }
};

static const Pins etm3_pins[] = {
    { 0xee8, 0, 1, 0, CS_SIGNAL_ETM_EVENT },
    { 0xedc, 8, 2, 1, CS_SIGNAL_ETM_EVENT },
    { 0xee0, 0, 4, 0, CS_SIGNAL_ETM_INPUT, true },
    { }
};

static const Pins *pins_of(const ScanComponent *c)
{
    switch (c->devtype) {
    case DEVTYPE_TPIU:
    case DEVTYPE_BUFFER:
    case DEVTYPE_ETF:
        return sink_pins;
    case DEVTYPE_STM:
        return stm_pins;
    case DEVTYPE_ETM:
        return !c->has_devarch ? etm3_pins :
               scan_is_like_a57(c) ? a57_pins : NULL;
    default:
        return NULL;
    }
}

static void add_trigger(Scan *scan, ScanTrigger trigger)
{
    if (scan->trigger_count == SCAN_MAX_LINKS) {
        panic("too many CoreSight triggers");
    }
    scan->triggers[scan->trigger_count++] = trigger;
}

static bool is_wired(uintptr_t drive, unsigned out, uintptr_t sense,
                     unsigned in)
{
    bool follows = !(read32(sense) & BIT(in));

    write32(drive, BIT(out));
    follows &= !!(read32(sense) & BIT(in));
    write32(drive, 0);
    return follows;
}

static void probe_pins(Scan *scan, const ScanComponent *cti,
                       const ScanComponent *device, const Pins *pins)
{
    unsigned signals = bits(read32(cti->base + DEVID), 15, 8);
    uintptr_t pin = device->base + pins->offset;

    for (unsigned n = 0; n < pins->count; n++) {
        for (unsigned signal = 0; signal < signals; signal++) {
            unsigned bit = pins->bit + n;

            if (pins->is_input ?
                is_wired(cti->base + CTI_ITTRIGOUT, signal, pin, bit) :
                is_wired(pin, bit, cti->base + CTI_ITTRIGIN, signal)) {
                add_trigger(scan, (ScanTrigger) {
                    cti, device, signal, pins->type, pins->first + n
                });
            }
        }
    }
}

/* Armv8 fixes the signals between a CPU's CTI and its trace unit. */
static void assume_pins(Scan *scan, const ScanComponent *cti,
                        const ScanComponent *etm)
{
    for (unsigned n = 0; n < V8_ETM_SIGNALS; n++) {
        ScanTrigger trigger = {
            cti, etm, V8_FIRST_ETM_SIGNAL + n, CS_SIGNAL_ETM_EVENT, n
        };

        add_trigger(scan, trigger);
        trigger.type = CS_SIGNAL_ETM_INPUT;
        add_trigger(scan, trigger);
    }
}

static void probe_cti(Scan *scan, const ScanComponent *cti)
{
    SCAN_FOR_EACH(device, scan) {
        const Pins *pins = pins_of(device);

        if (!pins && device->devtype == DEVTYPE_ETM &&
            device->cpu == cti->cpu) {
            assume_pins(scan, cti, device);
        }
        for (; pins && pins->offset; pins++) {
            probe_pins(scan, cti, device, pins);
        }
    }
}

void scan_triggers(Scan *scan)
{
    scan->trigger_count = 0;
    scan_set_integration_mode(scan, true);
    SCAN_FOR_EACH(c, scan) {
        if (c->devtype == DEVTYPE_CTI) {
            probe_cti(scan, c);
        }
    }
    scan_set_integration_mode(scan, false);
}
