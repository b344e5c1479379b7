/*
 * Reports of misuse, for QMP, the guest error log and a character device
 *
 * A driver repeats its mistakes, so each place is reported once and counted.
 * Only the guest error log has every repeat.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "qapi/clone-visitor.h"
#include "qapi/qapi-commands-hwtrace.h"
#include "qapi/qapi-visit-hwtrace.h"
#include "qobject/qdict.h"
#include "qobject/qjson.h"
#include "compat/qemu-series.h"
#include "chardev/char-fe.h"
#include "exec/target_page.h"
#include "exec/translation-block.h"
#include "hw/core/cpu.h"
#include "hw/hwtrace/misuse.h"

/* For each rule, so that one noisy mistake cannot hide another kind. */
#define MAX_PLACES 64

/* The most that a target has; the first is the PC. */
#define INSN_START_WORDS 3

#define TYPE_CORESIGHT_MISUSE_LOG "coresight-misuse-log"
OBJECT_DECLARE_SIMPLE_TYPE(TraceMisuseLog, CORESIGHT_MISUSE_LOG)

struct TraceMisuseLog {
    DeviceState parent_obj;

    CharFrontend chardev;
    bool is_json;
};

static const char *const explanations[MISUSE__MAX] = {
    [MISUSE_LOCKED_WRITE] =
        "written while the software lock is set",
    [MISUSE_EARLY_OS_UNLOCK] =
        "the OS lock is released before the software lock, to no effect",
    [MISUSE_UNIT_NOT_IDLE] =
        "programmed while the trace unit is not idle",
    [MISUSE_CAPTURE_ENABLED] =
        "changed while capture is enabled",
    [MISUSE_UNFLUSHED_DISABLE] =
        "capture is disabled with trace that no flush has stored",
    [MISUSE_DUPLICATE_TRACE_ID] =
        "enabled with the trace ID of a live source on the same path",
    [MISUSE_RESERVED_TRACE_ID] =
        "enabled with a reserved trace ID",
    [MISUSE_UNPOWERED] =
        "accessed while its clock or its power is off",
    [MISUSE_OS_LOCKED] =
        "read for a result that the OS lock prevents",
    [MISUSE_DEBUGGER_CLAIM] =
        "the component is taken from a debugger that has claimed it",
    [MISUSE_UNCLAIMED] =
        "the component runs without the driver's claim tag",
    [MISUSE_SINK_NOT_READY] =
        "accessed before a flush or a stop is complete",
    [MISUSE_LIVE_LINK] =
        "the way from a live source to its sinks is opened or closed",
    [MISUSE_STALE_BUFFER] =
        "capture goes on into a buffer that is no longer there",
    [MISUSE_MISSING_TSB] =
        "read with no TSB CSYNC and DSB after the last trace",
    [MISUSE_MISSING_ISB] =
        "no ISB separates this from an enable, a disable or a setting",
    [MISUSE_MISALIGNED_BUFFER] =
        "the address is not aligned",
    [MISUSE_LDBAR_CHANGED] =
        "moved to another buffer while the engine writes to this one",
    [MISUSE_MIXED_MODES] =
        "one thread of the core traces while another counts",
    [MISUSE_NOT_RAM] =
        "the buffer is not in RAM",
    [MISUSE_MISSING_PSB] =
        "accessed with no PSB CSYNC and DSB after the last sample",
};

static TraceMisuseList *reports;

static uint64_t misuse_guest_pc(DeviceState *device, CPUState *cpu)
{
    uint64_t pc = cpu->cc->get_pc(cpu);
    uint64_t words[INSN_START_WORDS];

    /* A system register access has stored the PC; a load or store has not. */
    if (!device->mem_reentrancy_guard.engaged_in_io ||
        !cpu_unwind_state_data(cpu, cpu->mem_io_pc, words)) {
        return pc;
    }
    return tcg_cflags_has(cpu, CF_PCREL) ?
           (pc & qemu_target_page_mask()) | words[0] : words[0];
}

static char *misuse_describe(const TraceMisuse *m)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s: %s: %s: %s", m->device,
                    TraceMisuseRule_str(m->rule), m->q_register,
                    explanations[m->rule]);
    if (m->has_pc) {
        g_string_append_printf(text, " (CPU %" PRId64 ", PC 0x%" PRIx64 ")",
                               m->cpu, m->pc);
    }
    return g_string_free(text, false);
}

/* Return whether this is a new place. */
static bool misuse_record(const TraceMisuse *m)
{
    TraceMisuseList **tail = &reports;
    unsigned places = 0;

    for (; *tail; tail = &(*tail)->next) {
        TraceMisuse *old = (*tail)->value;

        if (old->rule != m->rule) {
            continue;
        }
        if (old->pc == m->pc && g_str_equal(old->device, m->device) &&
            g_str_equal(old->q_register, m->q_register)) {
            old->count++;
            return false;
        }
        places++;
    }
    if (places == MAX_PLACES) {
        return false;
    }
    QAPI_LIST_APPEND(tail, QAPI_CLONE(TraceMisuse, m));
    return true;
}

/* The PC is a string, as few parsers keep 64 bits of a number. */
static GString *misuse_to_json(const TraceMisuse *m, const char *text)
{
    g_autofree char *pc = g_strdup_printf("0x%" PRIx64, m->pc);
    g_autoptr(QDict) dict = qdict_from_jsonf_nofail(
        "{'device': %s, 'rule': %s, 'register': %s, 'text': %s}", m->device,
        TraceMisuseRule_str(m->rule), m->q_register, text);

    if (m->has_pc) {
        qdict_put_int(dict, "cpu", m->cpu);
        qdict_put_str(dict, "pc", pc);
    }
    return qobject_to_json(QOBJECT(dict));
}

static int misuse_write_to_log(Object *obj, void *misuse)
{
    if (object_dynamic_cast(obj, TYPE_CORESIGHT_MISUSE_LOG)) {
        TraceMisuseLog *log = CORESIGHT_MISUSE_LOG(obj);
        g_autofree char *text = misuse_describe(misuse);
        g_autoptr(GString) line = log->is_json ? misuse_to_json(misuse, text) :
                                                 g_string_new(text);

        g_string_append_c(line, '\n');
        qemu_chr_fe_write_all(&log->chardev, (uint8_t *)line->str, line->len);
    }
    return 0;
}

static void misuse_announce(TraceMisuse *m)
{
    g_autofree char *text = misuse_describe(m);

    qemu_log_mask(LOG_GUEST_ERROR, "%s\n", text);
    if (misuse_record(m)) {
        object_child_foreach_recursive(object_get_root(), misuse_write_to_log,
                                       m);
    }
}

void misuse_report(DeviceState *device, const char *name, const char *reg,
                   TraceMisuseRule rule)
{
    misuse_announce(&(TraceMisuse) {
        .device = (char *)name,
        .q_register = (char *)reg,
        .rule = rule,
        .count = 1,
        .has_cpu = current_cpu,
        .has_pc = current_cpu,
        .cpu = current_cpu ? current_cpu->cpu_index : 0,
        .pc = current_cpu ? misuse_guest_pc(device, current_cpu) : 0,
    });
}

void misuse_report_unprompted(const char *name, const char *what,
                              TraceMisuseRule rule)
{
    misuse_announce(&(TraceMisuse) {
        .device = (char *)name,
        .q_register = (char *)what,
        .rule = rule,
        .count = 1,
    });
}

TraceMisuseList *qmp_query_coresight_misuse(Error **errp)
{
    return QAPI_CLONE(TraceMisuseList, reports);
}

static const Property misuse_log_properties[] = {
    DEFINE_PROP_CHR("chardev", TraceMisuseLog, chardev),
    DEFINE_PROP_BOOL("json", TraceMisuseLog, is_json, false),
};

static void misuse_log_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Writes a line for each misuse of the trace hardware";
    dc->hotpluggable = false;
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
    device_class_set_props(dc, misuse_log_properties);
}

static const TypeInfo misuse_types[] = {
    {
        .name = TYPE_CORESIGHT_MISUSE_LOG,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(TraceMisuseLog),
        .class_init = misuse_log_class_init,
    },
};

DEFINE_TYPES(misuse_types)
