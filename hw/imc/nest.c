/*
 * Nest IMC: a chip's counters and their control block, in HOMER
 *
 * On hardware, microcode polls the control block and copies the counters to
 * memory. Here both are regions laid over that memory, so commands act at once
 * and nothing polls. A counter shows its value at the last collection.
 *
 * TCG sees no bus traffic, so only the clocks count, at a nominal 1 GHz of
 * guest time.
 *
 * This follows no IBM manual, but the software that drives the hardware:
 * skiboot's hw/imc.c and include/imc.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "qemu/timer.h"
#include "compat/qemu-series.h"
#include "hw/ppc/pnv_chip.h"
#include "nest.h"
#include "trace.h"

#define HOMER_COUNTERS      0x180000
#define HOMER_CONTROL       0x1bfc00

#define CLOCK_SCALE         256

enum { STATUS_RUNNING = 1, STATUS_PAUSED };
enum { COMMAND_NOP, COMMAND_RESUME, COMMAND_PAUSE, COMMAND_RESTART };

/* The time between collections, by the control block's speed */
static const int collection_us[] = {
    128, 256, 1000, 4000, 16000, 64000, 256000, 1000000
};

static int64_t imc_nest_uncounted_ns(PnvImcNest *s)
{
    if (s->dead || s->control[IMC_NEST_STATUS] != STATUS_RUNNING) {
        return 0;
    }
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) - s->since_ns;
}

static void imc_nest_collect(PnvImcNest *s)
{
    s->cycles += imc_nest_uncounted_ns(s);
    s->since_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void imc_nest_obey(PnvImcNest *s, uint64_t command)
{
    trace_imc_nest_command(s->homer->chip->chip_id, command);

    s->command_waits = s->dead;
    if (s->dead) {
        return;
    }

    switch (command) {
    case COMMAND_NOP:
        break;
    case COMMAND_RESUME:
    case COMMAND_PAUSE:
    case COMMAND_RESTART:
        imc_nest_collect(s);
        if (command == COMMAND_RESTART) {
            s->cycles = 0;
        }
        s->control[IMC_NEST_STATUS] =
            command == COMMAND_PAUSE ? STATUS_PAUSED : STATUS_RUNNING;
        break;
    default:
        qemu_log_mask(LOG_GUEST_ERROR,
                      "imc: unknown nest command 0x%" PRIx64 "\n", command);
    }
}

/* Until the microcode has run, the control block is blank. */
static void imc_nest_start_microcode(PnvImcNest *s)
{
    if (!s->dead && !s->control[IMC_NEST_STATUS]) {
        s->control[IMC_NEST_STATUS] = STATUS_RUNNING;
        s->control[IMC_NEST_UNITS] = s->model->nest_units;
    }
}

static void imc_nest_fault_changed(Object *obj)
{
    PnvImcNest *s = PNV_IMC_NEST(obj);

    imc_nest_collect(s);
    s->dead = fault_is_armed(&s->dead_microcode);
    imc_nest_start_microcode(s);
    if (s->command_waits) {
        imc_nest_obey(s, s->control[IMC_NEST_COMMAND]);
    }
}

/* These regions stand in for memory, so they take accesses of any size. */
static unsigned imc_nest_field_shift(hwaddr addr, unsigned size)
{
    return (8 - addr % 8 - size) * 8;
}

static uint64_t imc_nest_control_read(void *opaque, hwaddr addr, unsigned size)
{
    PnvImcNest *s = opaque;

    return extract64(s->control[addr / 8], imc_nest_field_shift(addr, size),
                     size * 8);
}

static void imc_nest_control_write(void *opaque, hwaddr addr, uint64_t value,
                                   unsigned size)
{
    PnvImcNest *s = opaque;
    unsigned word = addr / 8;

    value = deposit64(s->control[word], imc_nest_field_shift(addr, size),
                      size * 8, value);
    switch (word) {
    case IMC_NEST_COMMAND:
        imc_nest_obey(s, value);
        break;
    case IMC_NEST_SPEED:
        if (value >= ARRAY_SIZE(collection_us)) {
            qemu_log_mask(LOG_GUEST_ERROR,
                          "imc: unknown nest speed 0x%" PRIx64 "\n", value);
            return;
        }
        imc_nest_collect(s);
        break;
    case IMC_NEST_MODE:
        if (value) {
            qemu_log_mask(LOG_UNIMP, "imc: nest debug modes count nothing\n");
        }
        break;
    default:
        qemu_log_mask(LOG_GUEST_ERROR, "imc: word %u of the nest control block "
                      "is read-only\n", word);
        return;
    }
    s->control[word] = value;
}

static const MemoryRegionOps control_ops = {
    .read = imc_nest_control_read,
    .write = imc_nest_control_write,
    .endianness = DEVICE_BIG_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

static uint64_t imc_nest_clock_read(void *opaque, hwaddr addr, unsigned size)
{
    PnvImcNest *s = opaque;
    int64_t interval_ns =
        (int64_t)collection_us[s->control[IMC_NEST_SPEED]] * SCALE_US;
    int64_t ns = imc_nest_uncounted_ns(s);
    uint64_t cycles = s->cycles + QEMU_ALIGN_DOWN(ns, interval_ns);

    return extract64(cycles / CLOCK_SCALE, imc_nest_field_shift(addr, size),
                     size * 8);
}

static void imc_nest_clock_write(void *opaque, hwaddr addr, uint64_t value,
                                 unsigned size)
{
    qemu_log_mask(LOG_GUEST_ERROR, "imc: nest counters are read-only\n");
}

static const MemoryRegionOps clock_ops = {
    .read = imc_nest_clock_read,
    .write = imc_nest_clock_write,
    .endianness = DEVICE_BIG_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

static void imc_nest_realize(DeviceState *dev, Error **errp)
{
    PnvImcNest *s = PNV_IMC_NEST(dev);

    fault_init(&s->dead_microcode, OBJECT(s), TRACE_FAULT_KIND_DEAD_MICROCODE,
               imc_nest_fault_changed);

    memory_region_init_io(&s->control_region, OBJECT(s), &control_ops, s,
                          "imc-nest-control", sizeof(s->control));
    memory_region_add_subregion(&s->homer->mem, HOMER_CONTROL,
                                &s->control_region);

    for (unsigned i = 0; i < s->model->num_nest_clocks; i++) {
        memory_region_init_io(&s->clock_region[i], OBJECT(s), &clock_ops, s,
                              "imc-nest-clock", 8);
        memory_region_add_subregion(&s->homer->mem,
                                    HOMER_COUNTERS + s->model->nest_clocks[i],
                                    &s->clock_region[i]);
    }
}

/* The microcode is already running when the host starts. */
static void imc_nest_reset_hold(Object *obj, ResetType type)
{
    PnvImcNest *s = PNV_IMC_NEST(obj);

    trace_imc_nest_reset(s->homer->chip->chip_id);

    memset(s->control, 0, sizeof(s->control));
    s->command_waits = false;
    imc_nest_start_microcode(s);
    s->cycles = 0;
    s->since_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void imc_nest_class_init(ObjectClass *oc, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);

    dc->desc = "PowerNV nest In-Memory Collection engine";
    dc->realize = imc_nest_realize;
    dc->user_creatable = false;
    RESETTABLE_CLASS(oc)->phases.hold = imc_nest_reset_hold;
}

static const TypeInfo imc_nest_types[] = {
    {
        .name = TYPE_PNV_IMC_NEST,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(PnvImcNest),
        .class_init = imc_nest_class_init,
    },
};

DEFINE_TYPES(imc_nest_types)
