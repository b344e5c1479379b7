/*
 * The helpers that record program flow, and those of the profiler
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_1(trace_make_room, void, env)
DEF_HELPER_1(trace_make_room_if_full, void, env)
DEF_HELPER_2(trace_entry, void, env, i32)
DEF_HELPER_3(trace_limit, void, env, i64, i32)
DEF_HELPER_1(trace_barrier, void, env)
DEF_HELPER_1(trace_tsb_csync, void, env)

DEF_HELPER_3(profile_branch, void, env, i64, i32)
DEF_HELPER_1(profile_report, void, env)
DEF_HELPER_1(profile_plan, void, env)
DEF_HELPER_1(profile_before_return, void, env)
DEF_HELPER_1(profile_psb_csync, void, env)
