/*
 * A component's register frame: what stands between the bus and the registers
 *
 * On silicon, an access to a block with no clock or power stalls the bus or
 * aborts. Here it reads as zero and is reported, and aborts on demand.
 *
 * The reference is the CoreSight Architecture Specification (Arm IHI 0029).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/component-internal.h"

#define TRACE_UNIT_OSLAR 0x300

static bool coresight_answers(CoreSightComponent *c, hwaddr offset)
{
    CoreSightComponentClass *cc = CORESIGHT_COMPONENT_GET_CLASS(c);

    return !c->clock_stopped && (!cc->is_powered || cc->is_powered(c, offset));
}

static MemTxResult coresight_refuse(CoreSightComponent *c, hwaddr offset)
{
    coresight_misuse(c, offset, MISUSE_UNPOWERED);
    return fault_is_armed(&c->error_response) ? MEMTX_ERROR : MEMTX_OK;
}

static MemTxResult coresight_frame_read(void *opaque, hwaddr offset,
                                        uint64_t *data, unsigned size,
                                        MemTxAttrs attrs)
{
    CoreSightComponent *c = opaque;
    uint32_t value;

    *data = 0;
    if (!coresight_answers(c, offset)) {
        return coresight_refuse(c, offset);
    }
    if (coresight_read(c, offset, &value)) {
        *data = value;
    } else {
        coresight_guest_error(c, "bad read at offset 0x%03" HWADDR_PRIx,
                              offset);
    }
    return MEMTX_OK;
}

static MemTxResult coresight_frame_write(void *opaque, hwaddr offset,
                                         uint64_t value, unsigned size,
                                         MemTxAttrs attrs)
{
    CoreSightComponent *c = opaque;

    if (!coresight_answers(c, offset)) {
        return coresight_refuse(c, offset);
    }
    if (c->locked && offset != A_LAR) {
        /* Linux does this at every probe, so it has a rule of its own. */
        bool is_os_unlock = CORESIGHT_COMPONENT_GET_CLASS(c)->has_os_lock &&
                            offset == TRACE_UNIT_OSLAR && !value;

        coresight_misuse(c, offset, is_os_unlock ? MISUSE_EARLY_OS_UNLOCK
                                                 : MISUSE_LOCKED_WRITE);
    } else if (!coresight_write(c, offset, value)) {
        coresight_guest_error(c, "bad write of 0x%" PRIx64 " at offset 0x%03"
                              HWADDR_PRIx, value, offset);
    }
    return MEMTX_OK;
}

static const MemoryRegionOps frame_ops = {
    .read_with_attrs = coresight_frame_read,
    .write_with_attrs = coresight_frame_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    /* Linux reaches a trace unit's register pairs with 64-bit accesses. */
    .valid = { .min_access_size = 4, .max_access_size = 8 },
    .impl = { .min_access_size = 4, .max_access_size = 4 },
};

static void coresight_set_clock(void *opaque, int line, int level)
{
    CoreSightComponent *c = opaque;

    c->clock_stopped = !level;
}

void coresight_init_frame(CoreSightComponent *c)
{
    Object *obj = OBJECT(c);

    memory_region_init_io(&c->frame, obj, &frame_ops, c,
                          object_get_typename(obj), CORESIGHT_FRAME_SIZE);
    sysbus_init_mmio(SYS_BUS_DEVICE(c), &c->frame);
    qdev_init_gpio_in_named(DEVICE(c), coresight_set_clock, CORESIGHT_CLOCK, 1);
    fault_init(&c->error_response, obj, TRACE_FAULT_KIND_ERROR_RESPONSE, NULL);
}
