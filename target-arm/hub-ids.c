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

#define CRM_AA64DFR0 5

static bool arm_hub_is_aa64_id(const ARMCPRegInfo *ri)
{
    return ri->crm == CRM_AA64DFR0;
}

static uint64_t arm_hub_read_id(CPUARMState *env, const ARMCPRegInfo *ri)
{
    return ri->resetvalue & ~env->hwtrace.hidden_ids[arm_hub_is_aa64_id(ri)];
}

static void arm_hub_load_id(CPUARMState *env, const ARMCPRegInfo *ri,
                            uint64_t value)
{
    bool aa64 = arm_hub_is_aa64_id(ri);

    env->hwtrace.hidden_ids[aa64] = env->hwtrace.optional_ids[aa64] & ~value;
}

static void arm_hub_reset_id(CPUARMState *env, const ARMCPRegInfo *ri)
{
    /* A CPU that Linux brings back must be as it left it. */
    if (!current_cpu) {
        arm_hub_load_id(env, ri, ri->resetvalue);
    }
}

void arm_hub_allow_older_machines(ARMHubClient *client, bool aa64,
                                  uint64_t mask)
{
    GHashTableIter iter;
    ARMCPRegInfo *ri;

    client->cpu->env.hwtrace.optional_ids[aa64] |= mask;

    /* The register has a copy for each execution and Security state. */
    g_hash_table_iter_init(&iter, client->cpu->cp_regs);
    while (g_hash_table_iter_next(&iter, NULL, (void **)&ri)) {
        if (g_str_has_prefix(ri->name, aa64 ? "ID_AA64DFR0" : "ID_DFR0")) {
            ri->type &= ~ARM_CP_CONST;
            ri->readfn = arm_hub_read_id;
            ri->raw_writefn = arm_hub_load_id;
            ri->resetfn = arm_hub_reset_id;
        }
    }
}
