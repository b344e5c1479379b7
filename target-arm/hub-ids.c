/*
 * ID registers that have gained fields since a machine was saved
 *
 * QEMU refuses a snapshot whose ID registers differ. One that was saved without
 * some of our hardware is let in, and sees none until the machine is reset.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "hub-internal.h"

typedef struct OptionalFields {
    uint64_t mask;
    uint64_t hidden;
} OptionalFields;

static uint64_t arm_hub_read_id(CPUARMState *env, const ARMCPRegInfo *ri)
{
    OptionalFields *fields = ri->opaque;

    return ri->resetvalue & ~fields->hidden;
}

static void arm_hub_load_id(CPUARMState *env, const ARMCPRegInfo *ri,
                            uint64_t value)
{
    OptionalFields *fields = ri->opaque;

    fields->hidden = fields->mask & ~value;
}

static void arm_hub_reset_id(CPUARMState *env, const ARMCPRegInfo *ri)
{
    /* A CPU that Linux brings back must be as it left it. */
    if (!current_cpu) {
        arm_hub_load_id(env, ri, ri->resetvalue);
    }
}

void arm_hub_allow_older_machines(ARMHubClient *client, const char *name,
                                  uint64_t mask)
{
    OptionalFields *fields = NULL;
    GHashTableIter iter;
    ARMCPRegInfo *ri;

    /* The register has a copy for each execution and Security state. */
    g_hash_table_iter_init(&iter, client->cpu->cp_regs);
    while (g_hash_table_iter_next(&iter, NULL, (void **)&ri)) {
        if (!g_str_equal(ri->name, name)) {
            continue;
        }
        fields = ri->opaque ?: fields ?: g_new0(OptionalFields, 1);
        fields->mask |= mask;
        ri->type &= ~ARM_CP_CONST;
        ri->opaque = fields;
        ri->readfn = arm_hub_read_id;
        ri->raw_writefn = arm_hub_load_id;
        ri->resetfn = arm_hub_reset_id;
    }
}
