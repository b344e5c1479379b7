/*
 * Helpers for the IMC countdown
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_FLAGS_4(imc_expired, TCG_CALL_NO_RWG, void, env, i64, i32, i32)
DEF_HELPER_FLAGS_1(imc_ctrl_written, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(imc_ldbar_written, TCG_CALL_NO_RWG, void, env)
