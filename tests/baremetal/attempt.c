/*
 * Trying an access to a system register, which may trap
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "attempt.h"

unsigned outcome;
uint64_t syndrome, result;

bool note_exception(ExceptionFrame *frame)
{
    outcome = frame->level << 8 | exception_class(frame);
    syndrome = frame->syndrome;
    frame->pc += 4;
    return true;
}

static void call_at_el1(CpuFunction *function, uintptr_t argument)
{
    function(argument);
}

unsigned attempt(unsigned el, CpuFunction *access, uintptr_t argument)
{
    outcome = ALLOWED;
    (el == 0 ? call_at_el0 : el == 1 ? call_at_el1 : call_at_el2)(access,
                                                                  argument);
    return outcome;
}
