/*
 * "query-coresight" and "info coresight": the live graph
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/board/board.h"
#include "hw/coresight/tmc.h"
#include "hw/coresight/component.h"
#include "monitor/monitor.h"
#include "qapi/error.h"
#include "qapi/qapi-commands-coresight.h"
#include "qapi/type-helpers.h"
#include "qemu/module.h"

static void coresight_query_state(CoreSightComponent *c, CoreSightInfo *info)
{
    CoreSightComponentClass *class = CORESIGHT_COMPONENT_GET_CLASS(c);

    info->bytes_passed = c->bytes_passed;
    info->bytes_dropped = c->bytes_dropped;
    if (class->is_enabled) {
        info->has_enabled = true;
        info->enabled = class->is_enabled(c);
    }
    if (class->trace_id) {
        info->has_trace_id = true;
        info->trace_id = class->trace_id(c);
    }
    if (class->get_fill) {
        info->fill = g_new0(CoreSightFill, 1);
        class->get_fill(c, &info->fill->used, &info->fill->size);
    }
}

static CoreSightInfo *coresight_query_node(const TopologyNode *node,
                                           DeviceState *device)
{
    CoreSightComponent *c = CORESIGHT_COMPONENT(device);
    CoreSightInfo *info = g_new0(CoreSightInfo, 1);
    CoreSightLinkList **tail = &info->outputs;

    info->name = g_strdup(node->name);
    info->kind = g_strdup(node->kind->name);
    info->qom_path = object_get_canonical_path(OBJECT(device));
    info->has_address = node->kind->has_frame;
    info->address = node->regions[TOPOLOGY_FRAME].base;
    info->has_cpu = node->cpu != TOPOLOGY_NO_CPU;
    info->cpu = node->cpu;

    for (unsigned i = 0; i < node->kind->outputs; i++) {
        if (c->out[i].peer) {
            CoreSightLink *link = g_new0(CoreSightLink, 1);

            link->port = i;
            link->peer = g_strdup(coresight_name(c->out[i].peer));
            link->peer_port = c->out[i].peer_port;
            QAPI_LIST_APPEND(tail, link);
        }
    }
    coresight_query_state(c, info);
    return info;
}

CoreSightInfoList *qmp_query_coresight(Error **errp)
{
    const CoreSightSystem *system = coresight_system();
    CoreSightInfoList *list = NULL, **tail = &list;

    for (unsigned i = 0; system && i < system->topology->nodes->len; i++) {
        const TopologyNode *node = topology_node(system->topology, i);

        QAPI_LIST_APPEND(tail, coresight_query_node(node, system->devices[i]));
    }
    return list;
}

void qmp_coresight_save(const char *name, const char *filename, Error **errp)
{
    const CoreSightSystem *system = coresight_system();
    Object *sink = NULL;
    int fd;

    for (unsigned i = 0; system && i < system->topology->nodes->len; i++) {
        if (g_str_equal(topology_node(system->topology, i)->name, name)) {
            sink = object_dynamic_cast(OBJECT(system->devices[i]),
                                       TYPE_CORESIGHT_TMC);
        }
    }
    if (!sink) {
        error_setg(errp, "the machine has no TMC named '%s'", name);
        return;
    }
    fd = qemu_create(filename, O_WRONLY | O_TRUNC, 0600, errp);
    if (fd < 0) {
        return;
    }
    tmc_save(CORESIGHT_TMC(sink), fd, errp);
    close(fd);
}

static void coresight_format_info(GString *text, const CoreSightInfo *info)
{
    g_string_append_printf(text, "%s: %s", info->name, info->kind);
    if (info->has_cpu) {
        g_string_append_printf(text, " of CPU %" PRId64, info->cpu);
    }
    if (info->has_enabled) {
        g_string_append(text, info->enabled ? ", enabled" : ", disabled");
    }
    if (info->has_trace_id) {
        g_string_append_printf(text, ", trace ID 0x%02x", info->trace_id);
    }
    if (info->bytes_passed || info->bytes_dropped) {
        g_string_append_printf(text, ", %" PRIu64 " bytes passed, %" PRIu64
                               " dropped", info->bytes_passed,
                               info->bytes_dropped);
    }
    if (info->fill) {
        g_string_append_printf(text, ", holds %" PRIu64 " of %" PRIu64 " bytes",
                               info->fill->used, info->fill->size);
    }
    g_string_append_c(text, '\n');

    for (CoreSightLinkList *link = info->outputs; link; link = link->next) {
        g_string_append_printf(text, "  output %u -> %s input %u\n",
                               link->value->port, link->value->peer,
                               link->value->peer_port);
    }
}

static HumanReadableText *coresight_hmp_info(Error **errp)
{
    g_autoptr(CoreSightInfoList) list = qmp_query_coresight(&error_abort);
    g_autoptr(GString) text = g_string_new(NULL);

    if (!list) {
        g_string_append(text, "This machine has no CoreSight components\n");
    }
    for (CoreSightInfoList *item = list; item; item = item->next) {
        coresight_format_info(text, item->value);
    }
    return human_readable_text_from_str(text);
}

static void coresight_register_hmp_info(void)
{
    monitor_register_hmp_info_hrt("coresight", coresight_hmp_info);
}

type_init(coresight_register_hmp_info)
