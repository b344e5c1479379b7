/*
 * Trying an access to a system register, which may trap
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BAREMETAL_ATTEMPT_H
#define TESTS_BAREMETAL_ATTEMPT_H

#include "arm/cpu.h"

/* How an access ends: the level and class of its exception, if it has one */
#define ALLOWED         0
#define UNDEFINED(el)   ((el) << 8 | EC_UNKNOWN)
#define TRAPPED(el)     ((el) << 8 | EC_SYSTEM_REGISTER)

extern unsigned outcome;
extern uint64_t syndrome, result;

/* An exception_hook that sets the first two, and skips the instruction. */
bool note_exception(ExceptionFrame *frame);

/* From EL1: call @access at level @el, and return its outcome. */
unsigned attempt(unsigned el, CpuFunction *access, uintptr_t argument);

#define READER(function, name)                  \
    static void function(uintptr_t unused)      \
    {                                           \
        result = read_sysreg(name);             \
    }

#define TOGGLER(function, name)                             \
    static void function(uintptr_t mask)                    \
    {                                                       \
        write_sysreg(name, read_sysreg(name) ^ mask);       \
        isb();                                              \
    }

#endif
