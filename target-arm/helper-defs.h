/*
 * The helpers that record program flow
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_1(trace_make_room, void, env)
DEF_HELPER_2(trace_entry, void, env, i32)
DEF_HELPER_1(trace_a64_jump, cptr, env)
DEF_HELPER_2(trace_a32_jump, cptr, env, i32)
DEF_HELPER_1(trace_barrier, void, env)
