/*
 * The IMC engine of a POWER9 or POWER10 core
 *
 * Four SCOMs control it. HTM_MODE starts and stops it, for trace and counters
 * alike. TRACE_IMC sets up sampling. PDBAR is the address of the core's
 * counters, or 0 for none. The event mask tunes how hardware shares its four
 * counters among the events; here all count all the time, so it is only kept.
 *
 * This follows no IBM manual, but the software that drives the hardware:
 * skiboot's hw/imc.c and include/imc.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "compat/qemu-series.h"
#include "hw/hwtrace/misuse.h"
#include "hw/ppc/pnv_chip.h"
#include "hw/ppc/pnv_xscom.h"
#include "migration/vmstate.h"
#include "core.h"
#include "ram.h"
#include "trace.h"

#define HTM_MODE_RUN        PPC_BIT(4)
#define PDBAR_AFTER_HTM     0xb

/* Busy threads post the clock sooner. This is for a core that sleeps. */
#define CLOCK_TIMER_NS      (10 * SCALE_MS)

static const char *const scom_names[IMC_SCOMS] = {
    [IMC_EVENT_MASK] = "imc-event-mask",
    [IMC_TRACE_IMC] = "imc-trace",
    [IMC_HTM_MODE] = "imc-htm-mode",
    [IMC_PDBAR] = "imc-pdbar",
};

bool imc_core_is_running(const PnvImcCore *s)
{
    return s->scom[IMC_HTM_MODE].value & HTM_MODE_RUN;
}

void imc_core_misuse(PnvImcCore *s, const char *reg, TraceMisuseRule rule)
{
    BQL_LOCK_GUARD();
    misuse_report(DEVICE(s), s->name, reg, rule);
}

uint64_t imc_core_claim_ticks(PnvImcCore *s, uint64_t now)
{
    uint64_t old, seen = qatomic_read(&s->clock_ticks);

    do {
        if (seen >= now) {
            return 0;
        }
        old = seen;
        seen = qatomic_cmpxchg(&s->clock_ticks, old, now);
    } while (seen != old);
    return now - old;
}

static void imc_core_post_clock(PnvImcCore *s, int64_t now_ns)
{
    ImcTally tally = {};

    tally.count[IMC_CORE_TICKS][0] = imc_core_claim_ticks(s, imc_ticks(now_ns));
    if (tally.count[IMC_CORE_TICKS][0]) {
        imc_counters_post(&s->counters, s->model, &tally);
    }
}

/* The halves of a big core that share their counters share one clock. */
static bool imc_core_clock_is_counted(const PnvImcCore *s)
{
    if (s->twin && s->pnv_core->hwid % 2 &&
        s->twin->counters.base == s->counters.base) {
        return false;
    }
    return imc_core_is_running(s) && s->counters.base;
}

/*
 * Linux stops and starts the engine at every context switch. To spare the main
 * loop, a timer that is no longer needed is left to expire.
 */
static void imc_core_arm_clock_timer(PnvImcCore *s, int64_t now_ns)
{
    if (imc_core_clock_is_counted(s) && !timer_pending(s->clock_timer)) {
        timer_mod(s->clock_timer, now_ns + CLOCK_TIMER_NS);
    }
}

static void imc_core_clock_timer_expired(void *opaque)
{
    int64_t now_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    imc_core_post_clock(opaque, now_ns);
    imc_core_arm_clock_timer(opaque, now_ns);
}

static void imc_core_set_scom(PnvImcCore *s, ImcScomId id, uint64_t value)
{
    int64_t now_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    imc_core_post_clock(s, now_ns);
    s->scom[id].value = value;
    imc_counters_move(&s->counters, s->scom[IMC_PDBAR].value & IMC_BAR_ADDRESS);
    qatomic_set(&s->clock_ticks,
                imc_core_clock_is_counted(s) ? imc_ticks(now_ns) : UINT64_MAX);
    imc_core_arm_clock_timer(s, now_ns);

    for (unsigned i = 0; i < s->num_threads; i++) {
        s->threads[i].trace_imc_written |= id == IMC_TRACE_IMC;
        if (id == IMC_HTM_MODE && !imc_core_is_running(s)) {
            qatomic_set(&s->threads[i].traces, false);
        }
        imc_thread_update(&s->threads[i]);
    }
}

static MemTxResult imc_core_scom_read(void *opaque, hwaddr addr,
                                      uint64_t *value, unsigned size,
                                      MemTxAttrs attrs)
{
    ImcScom *scom = opaque;
    PnvImcCore *s = scom->core;

    trace_imc_scom_read(s->pnv_core->pir, scom_names[scom - s->scom],
                        scom->value);
    *value = scom->value;
    return fault_fires(&s->scom_error) ? MEMTX_ERROR : MEMTX_OK;
}

static MemTxResult imc_core_scom_write(void *opaque, hwaddr addr,
                                       uint64_t value, unsigned size,
                                       MemTxAttrs attrs)
{
    ImcScom *scom = opaque;
    PnvImcCore *s = scom->core;
    ImcScomId id = scom - s->scom;
    hwaddr base = value & IMC_BAR_ADDRESS;
    ImcTraceConfig config;

    trace_imc_scom_write(s->pnv_core->pir, scom_names[id], value);

    if (fault_fires(&s->scom_error)) {
        return MEMTX_ERROR;
    }
    if (id == IMC_PDBAR && base && !imc_is_ram(base, IMC_COUNTERS_SIZE)) {
        imc_core_misuse(s, "PDBAR", MISUSE_NOT_RAM);
    } else if (id == IMC_TRACE_IMC) {
        imc_trace_decode(&config, s->model, value, true);
    }
    imc_core_set_scom(s, id, value);

    /* skiboot starts and stops a big core through either half. */
    if (id == IMC_HTM_MODE && s->twin) {
        imc_core_set_scom(s->twin, id, value);
    } else if (id == IMC_PDBAR && s->twin) {
        /* Whether it has a clock of its own may have changed. */
        imc_core_set_scom(s->twin, id, s->twin->scom[id].value);
    }
    return MEMTX_OK;
}

static const MemoryRegionOps scom_ops = {
    .read_with_attrs = imc_core_scom_read,
    .write_with_attrs = imc_core_scom_write,
    .endianness = DEVICE_BIG_ENDIAN,
    .valid = { .min_access_size = 8, .max_access_size = 8 },
    .impl = { .min_access_size = 8, .max_access_size = 8 },
};

static char *imc_core_get_name(Object *obj, Error **errp)
{
    return g_strdup(PNV_IMC_CORE(obj)->name);
}

static void imc_core_realize(DeviceState *dev, Error **errp)
{
    PnvImcCore *s = PNV_IMC_CORE(dev);
    uint32_t event_mask = s->model->event_mask_scom(s->pnv_core->hwid);
    uint32_t htm_mode = s->model->htm_mode_scom(s->pnv_core->hwid);
    const hwaddr address[IMC_SCOMS] = {
        [IMC_EVENT_MASK] = event_mask,
        [IMC_TRACE_IMC] = event_mask + 1,
        [IMC_HTM_MODE] = htm_mode,
        [IMC_PDBAR] = htm_mode + PDBAR_AFTER_HTM,
    };

    /* Each lies inside a region of the core's or the quad's. */
    for (ImcScomId id = 0; id < IMC_SCOMS; id++) {
        ImcScom *scom = &s->scom[id];

        scom->core = s;
        pnv_xscom_region_init(&scom->region, OBJECT(s), &scom_ops, scom,
                              scom_names[id], 1);
        memory_region_add_subregion_overlap(&s->pnv_core->chip->xscom,
                                            address[id] << 3, &scom->region, 1);
    }

    s->name = g_strdup_printf("core-0x%x", s->pnv_core->pir);
    object_property_add_str(OBJECT(s), "name", imc_core_get_name, NULL);
    fault_init(&s->scom_error, OBJECT(s), TRACE_FAULT_KIND_SCOM_ERROR, NULL);

    s->num_threads = CPU_CORE(s->pnv_core)->nr_threads;
    s->threads = g_new0(ImcThread, s->num_threads);
    for (unsigned i = 0; i < s->num_threads; i++) {
        imc_thread_init(&s->threads[i], s, s->pnv_core->threads[i]);
    }
    s->clock_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL,
                                  imc_core_clock_timer_expired, s);
}

/* After this nothing is written to memory, whatever the CPUs' resets report. */
static void imc_core_reset_enter(Object *obj, ResetType type)
{
    PnvImcCore *s = PNV_IMC_CORE(obj);

    trace_imc_core_reset(s->pnv_core->pir);

    for (ImcScomId id = 0; id < IMC_SCOMS; id++) {
        s->scom[id].value = 0;
    }
    s->counters = (ImcCounters) {};
    s->clock_ticks = UINT64_MAX;
    timer_del(s->clock_timer);
    for (unsigned i = 0; i < s->num_threads; i++) {
        imc_thread_reset(&s->threads[i]);
    }
}

static void imc_core_reset_hold(Object *obj, ResetType type)
{
    PnvImcCore *s = PNV_IMC_CORE(obj);

    for (unsigned i = 0; i < s->num_threads; i++) {
        ppc_countdown_stop(s->threads[i].cpu, PPC_CLIENT_IMC);
    }
}

/* The rest of pnv cannot migrate either. */
static const VMStateDescription vmstate_imc_core = {
    .name = TYPE_PNV_IMC_CORE,
    .unmigratable = true,
};

static void imc_core_class_init(ObjectClass *oc, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);
    ResettableClass *rc = RESETTABLE_CLASS(oc);

    dc->desc = "PowerNV core In-Memory Collection engine";
    dc->realize = imc_core_realize;
    dc->vmsd = &vmstate_imc_core;
    dc->user_creatable = false;
    rc->phases.enter = imc_core_reset_enter;
    rc->phases.hold = imc_core_reset_hold;
}

static const TypeInfo imc_core_types[] = {
    {
        .name = TYPE_PNV_IMC_CORE,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(PnvImcCore),
        .class_init = imc_core_class_init,
    },
};

DEFINE_TYPES(imc_core_types)
