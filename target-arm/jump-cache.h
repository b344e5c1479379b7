/*
 * Finding the next TB in the helper that records a branch
 *
 * This is the common case of helper_lookup_tb_ptr(), which takes all the
 * others. It is our only use of the jump cache's internals.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_HWTRACE_JUMP_CACHE_H
#define TARGET_ARM_HWTRACE_JUMP_CACHE_H

#include "qemu/log.h"
#include "accel/tcg/tb-hash.h"
#include "exec/helper-proto-common.h"

/* @flags2 is what cpu_get_tb_cpu_state() would give as cs_base. */
static inline const void *find_next_code(CPUARMState *env, vaddr pc,
                                         uint64_t flags2)
{
    CPUState *cs = env_cpu(env);
    CPUJumpCache *cache = cs->tb_jmp_cache;
    unsigned hash = tb_jmp_cache_hash_func(pc);
    TranslationBlock *tb = qatomic_read(&cache->array[hash].tb);

    if (likely(tb && cache->array[hash].pc == pc && tb->cs_base == flags2 &&
               tb->flags == env->hflags.flags &&
               tb_cflags(tb) == cs->tcg_cflags &&
               QTAILQ_EMPTY(&cs->breakpoints) &&
               !qemu_loglevel_mask(CPU_LOG_TB_CPU | CPU_LOG_EXEC))) {
        return tb->tc.ptr;
    }
    return helper_lookup_tb_ptr(env);
}

#endif
