/*
 * Sparing a TB that can do no I/O the stores that would forbid it
 *
 * Only a TB's last instruction may do I/O, so QEMU clears can_do_io before the
 * first and sets it before the last. It is thus set as each TB starts. A short
 * loop is bound by its stores, and these two pay for those of trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "compat/qemu-series.h"
#include "cpu.h"
#include "tcg/tcg.h"
#include "io-flag.h"

static bool io_flag_is_stored_by(const TCGOp *op)
{
    return op->opc == INDEX_op_st8 &&
           op->args[1] == tcgv_ptr_arg(tcg_env) &&
           op->args[2] == offsetof(ArchCPU, parent_obj.neg.can_do_io) -
                              offsetof(ArchCPU, env);
}

void io_flag_drop_if_needless(void)
{
    TCGOp *op, *cleared = NULL;

    QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
        if (!io_flag_is_stored_by(op)) {
            /* Each load, store and helper is a call, or may make one. */
            if (cleared &&
                (tcg_op_defs[op->opc].flags & TCG_OPF_CALL_CLOBBER)) {
                return;
            }
        } else if (!arg_temp(op->args[0])->val) {
            cleared = op;
        } else {
            if (cleared) {
                tcg_op_remove(tcg_ctx, cleared);
            }
            tcg_op_remove(tcg_ctx, op);
            return;
        }
    }
}
