/*
 * Whether a machine has trace hardware when its command line does not say
 *
 * The drop-in emulators ask for it through the environment. An argument would
 * not do: tools also start machines that lack the property, such as "none".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_HWTRACE_DEFAULT_H
#define HW_HWTRACE_DEFAULT_H

static inline bool hwtrace_is_on_by_default(void)
{
    return !g_strcmp0(g_getenv("TRACEBED_HARDWARE"), "on");
}

#endif
