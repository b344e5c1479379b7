/*
 * AArch64: what happens at an exception
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define PSTATE_HANDLER_MASKED(el) (0x3c1 | (el) << 2)

enum { VECTOR_SYNCHRONOUS, VECTOR_IRQ };

bool have_el2;
bool (*exception_hook)(ExceptionFrame *frame);

void handle_exception(ExceptionFrame *frame)
{
    unsigned class = exception_class(frame);

    if (bits(frame->vector, 8, 7) == VECTOR_IRQ) {
        irq_dispatch();
    } else if (class == EC_SVC && frame->pc == (uintptr_t)el0_finished) {
        frame->pstate = PSTATE_HANDLER_MASKED(frame->level);
    } else if (class == EC_HVC && frame->pc == (uintptr_t)el2_called) {
        ((CpuFunction *)frame->x[0])(frame->x[1]);
    } else if (!exception_hook || !exception_hook(frame)) {
        panic("exception to EL%lu at 0x%lx: vector 0x%lx, syndrome 0x%lx",
              frame->level, frame->pc, frame->vector, frame->syndrome);
    }
}
