/*
 * Helpers for the countdown and the PMU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_6(countdown_expired, void, env, i64, i32, i32, i32, i32)
DEF_HELPER_FLAGS_1(countdown_ctrl_written, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(countdown_ldbar_written, TCG_CALL_NO_WG, void, env)

DEF_HELPER_4(exact_pmu_before, void, env, i64, i32, i32)
DEF_HELPER_1(exact_pmu_written, void, env)
