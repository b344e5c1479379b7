/*
 * The helpers that record program flow
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_1(trace_make_room, void, env)
DEF_HELPER_2(trace_entry, void, env, i32)
DEF_HELPER_1(trace_barrier, void, env)

/* These record a taken branch, and return the code at its target. */
DEF_HELPER_1(trace_a64_far, cptr, env)
DEF_HELPER_1(trace_a64_indirect, cptr, env)
DEF_HELPER_2(trace_a32_far, cptr, env, i32)
DEF_HELPER_2(trace_a32_indirect, cptr, env, i32)
