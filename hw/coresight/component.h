/*
 * What every CoreSight component has: the management registers, ATB ports and
 * trigger signals
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_COMPONENT_H
#define HW_CORESIGHT_COMPONENT_H

#include "compat/qemu-series.h"
#include "hw/hwtrace/fault.h"
#include "migration/vmstate.h"
#include "qom/object.h"

#define TYPE_CORESIGHT_COMPONENT "coresight-component"
OBJECT_DECLARE_TYPE(CoreSightComponent, CoreSightComponentClass,
                    CORESIGHT_COMPONENT)

#define CORESIGHT_FRAME_SIZE 0x1000
#define CORESIGHT_MAX_INPUTS 256
#define CORESIGHT_MAX_OUTPUTS 2
/* A funnel's inputs. Only these have state, and every component has them. */
#define CORESIGHT_BASIC_INPUTS 8

/* The ID of what a monitor sends: the first link that has an ID lends it. */
#define ATB_ID_NONE 0
/* Sources may use the IDs from 1 up to this; the others are reserved. */
#define ATB_ID_MAX_SOURCE 0x6f

/* The management registers */
REG32(ITCTRL, 0xf00)
    FIELD(ITCTRL, IME, 0, 1)
REG32(CLAIMSET, 0xfa0)
REG32(CLAIMCLR, 0xfa4)
REG32(DEVAFF0, 0xfa8)
REG32(DEVAFF1, 0xfac)
REG32(LAR, 0xfb0)
REG32(LSR, 0xfb4)
    FIELD(LSR, IMPLEMENTED, 0, 1)
    FIELD(LSR, LOCKED, 1, 1)
REG32(AUTHSTATUS, 0xfb8)
REG32(DEVARCH, 0xfbc)
REG32(DEVID2, 0xfc0)
REG32(DEVID1, 0xfc4)
REG32(DEVID, 0xfc8)
REG32(DEVTYPE, 0xfcc)
REG32(PIDR4, 0xfd0)
REG32(PIDR5, 0xfd4)
REG32(PIDR7, 0xfdc)
REG32(PIDR0, 0xfe0)
REG32(PIDR3, 0xfec)
REG32(CIDR0, 0xff0)
REG32(CIDR3, 0xffc)

#define CLAIM_EXTERNAL BIT(0)
#define CLAIM_SELF_HOSTED BIT(1)

/* One end of an ATB connection. */
typedef struct ATBPort {
    CoreSightComponent *peer;       /* NULL if nothing is connected */
    unsigned peer_port;
    /* An output may be wired to pass one source's trace alone. */
    CoreSightComponent *only_source;
    /* Integration mode: an output's ATVALID, or an input's ATREADY. */
    bool driven;
} ATBPort;

/*
 * To find the connections with no device tree, software raises a signal at one
 * end and looks for it at the other. This is a register bit that does so.
 */
typedef struct IntegrationBit {
    uint16_t offset;
    uint8_t bit;
    enum {
        IT_DRIVE_VALID,             /* write, of an output */
        IT_SENSE_READY,             /* read, of an output */
        IT_SENSE_VALID,             /* read, of an input */
        IT_DRIVE_READY,             /* write, of an input */
        IT_DRIVE_TRIGGER,           /* write */
        IT_SENSE_TRIGGER,           /* read */
        IT_ACKNOWLEDGE,             /* write, to no effect */
    } role;
    uint8_t port;                   /* an output or a trigger's line */
    uint8_t more;                   /* lines that follow, in the next bits */
} IntegrationBit;

/* What a slow operation does in the end. */
typedef void CoreSightEffect(CoreSightComponent *c);

/* No snapshot has one, as it ends when the machine stops. */
typedef struct CoreSightDelay {
    CoreSightEffect *effect;        /* NULL if nothing is put off */
    uint32_t polls_left;
    QEMUTimer *timer;
} CoreSightDelay;

/* What a report of misuse calls a register. */
typedef struct RegisterName {
    uint16_t offset;
    const char *name;
} RegisterName;

#define REGISTER_NAME(reg) { A_##reg, #reg }

/* What the identification registers read. Set it no later than realize. */
typedef struct CoreSightIdentity {
    uint32_t pid;                   /* PIDR3..0; the "pid" property */
    uint32_t devarch;
    uint32_t devid;
    uint32_t devid1;
    uint32_t devtype;
    uint32_t authstatus;
    uint64_t devaff;
} CoreSightIdentity;

/*
 * QEMU interface:
 *  + sysbus MMIO region 0: the 4 KiB register frame, unless the class has no
 *    read method
 *  + GPIO input CORESIGHT_CLOCK: low stops the clock; may be left unconnected
 *  + property "pid": the peripheral ID, where the default does not suit
 *  + property "name": what messages call the component
 */
struct CoreSightComponent {
    SysBusDevice parent_obj;

    MemoryRegion frame;
    char *name;
    CoreSightIdentity id;
    ATBPort *in;
    unsigned inputs;
    ATBPort out[CORESIGHT_MAX_OUTPUTS];

    /* Links may form a ring, so each walk along them marks where it is. */
    const uint8_t *passing;
    size_t passing_size;
    unsigned flushing;
    bool is_walked_up, is_walked_down;

    bool locked;
    bool clock_stopped;
    bool clock_held;                /* by a probe, for the trace alone */
    bool integration_mode;
    uint32_t triggers_sensed;       /* the inputs that are held high */
    uint32_t triggers_driven;
    uint32_t claim;
    bool driver_claims;             /* it has set its tag since the reset */
    CoreSightDelay delay;

    Fault error_response;
    Fault external_claim;
    Fault stale_claim;
    /* AUTHSTATUS shows this one. A subclass that obeys it initialises it. */
    Fault not_authorized;
    /* Likewise for this, by which coresight_delay() goes. */
    Fault slow;

    /* Trace bytes that the component took or made, and that it threw away. */
    uint64_t bytes_passed;
    uint64_t bytes_dropped;
};

/*
 * All methods are called with the BQL held. Any may be NULL, but write and
 * trace_id each need is_enabled.
 */
struct CoreSightComponentClass {
    SysBusDeviceClass parent_class;

    /*
     * Access a 32-bit register below the management registers, which start at
     * 0xf00. Return false if there is no such register, or it cannot be
     * accessed that way; the caller logs the guest's error. Writes do not
     * arrive while the software lock is set.
     */
    bool (*read)(CoreSightComponent *c, hwaddr offset, uint32_t *value);
    bool (*write)(CoreSightComponent *c, hwaddr offset, uint32_t value);

    /* Take trace from input @port. Return the bytes not thrown away. */
    size_t (*receive)(CoreSightComponent *c, unsigned port, uint8_t trace_id,
                      const uint8_t *data, size_t size);

    /* Whether the component listens to input @port. NULL means always. */
    bool (*listens)(CoreSightComponent *c, unsigned port);

    /* Whether trace with this ID leaves by output @port. NULL means always. */
    bool (*forwards)(CoreSightComponent *c, unsigned port, uint8_t trace_id);

    /*
     * A sink downstream of output @port wants all the trace that is held here.
     * A link passes the request on. A source that must wait until the CPUs are
     * held asks for that, and returns false.
     */
    bool (*flush)(CoreSightComponent *c, unsigned port);

    /* Whether the guest has set the component to make, pass or keep trace. */
    bool (*is_enabled)(CoreSightComponent *c);

    /* Whether the register at @offset has power. NULL means always. */
    bool (*is_powered)(CoreSightComponent *c, hwaddr offset);

    /* The trace ID that a source uses, or that a link lends. */
    uint8_t (*trace_id)(CoreSightComponent *c);

    /* Sources: whether trace may come from output 0. */
    bool (*is_live)(CoreSightComponent *c);

    /* Sinks: whether trace ends here, as it does not in a hardware FIFO. */
    bool (*keeps_trace)(CoreSightComponent *c);

    /* Sinks: the bytes held and the room there is for them. */
    void (*get_fill)(CoreSightComponent *c, uint64_t *used, uint64_t *size);

    /* The integration registers, which read and write never see. Ends in {}. */
    const IntegrationBit *(*integration)(CoreSightComponent *c);

    /* The writable registers' names: a table that ends in {}, or a method. */
    const RegisterName *register_names;
    const char *(*register_name)(CoreSightComponent *c, hwaddr offset);

    /* Whether it may stay enabled when its driver gives up the claim tag. */
    bool outlives_claim;

    /* Whether it is a trace unit, with an OS lock. */
    bool has_os_lock;

    /* Whether it has no software lock. */
    bool is_never_locked;

    /* A ROM table has its own component class, and no lock or claim tags. */
    bool is_rom_table;
};

/* The part number in the peripheral ID. */
static inline unsigned coresight_part(CoreSightComponent *c)
{
    return extract32(c->id.pid, 0, 12);
}

/*
 * The guest has asked for something that takes time on silicon. If the "slow"
 * fault fires, return true, and call @effect once the guest has polled enough
 * or a while has passed. That takes the place of any effect that was put off.
 */
bool coresight_delay(CoreSightComponent *c, CoreSightEffect *effect);
/* The guest reads a status register. */
void coresight_poll(CoreSightComponent *c);
/* Have the effect now, or never. There need not be one. */
void coresight_end_delay(CoreSightComponent *c);
void coresight_cancel_delay(CoreSightComponent *c);

static inline bool coresight_awaits(CoreSightComponent *c,
                                    CoreSightEffect *effect)
{
    return c->delay.effect == effect;
}

/* Reset it, but for the byte counts, which are the monitor's. */
void coresight_lose_power(CoreSightComponent *c);

/* An is_enabled method for components that have no switch. */
bool coresight_always_enabled(CoreSightComponent *c);

/*
 * Register access as the frame does it, for components that can also be
 * reached through system registers. The software lock does not apply.
 */
bool coresight_read(CoreSightComponent *c, hwaddr offset, uint32_t *value);
bool coresight_write(CoreSightComponent *c, hwaddr offset, uint32_t value);

/* Access system RAM. Anything else, such as a device's registers, fails. */
bool coresight_dma(uint64_t address, void *data, size_t size, bool is_write);

/* AUTHSTATUS where non-secure debug, invasive or not, is allowed. */
#define CORESIGHT_AUTH_NON_SECURE 0x0f

/* The "name" property, or else the type's name. */
const char *coresight_name(CoreSightComponent *c);

/* The answers of the class's listens and forwards methods. */
bool coresight_listens(CoreSightComponent *c, unsigned in_port);
bool coresight_forwards(CoreSightComponent *c, unsigned out_port,
                        uint8_t trace_id);

/* The ID with which trace leaves @c, if it came with @trace_id. */
uint8_t coresight_lend_id(CoreSightComponent *c, uint8_t trace_id);

/*
 * How many of the live sources behind a link reach a sink. A write to its
 * register at @offset must leave that as it was @before.
 */
unsigned coresight_count_live_paths(CoreSightComponent *link);
void coresight_check_live_paths(CoreSightComponent *link, hwaddr offset,
                                unsigned before);

/* The access that the guest is now making to @offset breaks @rule. */
void coresight_misuse(CoreSightComponent *c, hwaddr offset,
                      TraceMisuseRule rule);

/* Log a guest error under the component's name. No newline is needed. */
void coresight_guest_error(CoreSightComponent *c, const char *fmt, ...)
    G_GNUC_PRINTF(2, 3);

/*
 * Trigger signals are named GPIO lines, pulsed once for each event. A CTI's
 * inputs are wired to components' outputs, and its outputs to their inputs.
 */
#define CORESIGHT_TRIGGER_IN "trigger-in"
#define CORESIGHT_TRIGGER_OUT "trigger-out"
#define CORESIGHT_CLOCK "clock"

/* Call this as a trigger input changes. Return whether to act on it. */
bool coresight_trigger_arrives(CoreSightComponent *c, int line, int level);

extern const VMStateDescription vmstate_coresight_component;

/*
 * Format version 1 has a static funnel where a board has a TPDA or a TNOC.
 * Their state is a later version of that funnel's, so that its snapshots load.
 */
#define CORESIGHT_VERSION_OF_STAND_IN 1
#define CORESIGHT_VERSION_OF_AGGREGATOR 2

#define VMSTATE_CORESIGHT_COMPONENT(_field, _state) \
    VMSTATE_STRUCT(_field, _state, 1, vmstate_coresight_component, \
                   CoreSightComponent)

#endif
