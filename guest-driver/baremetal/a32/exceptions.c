/*
 * AArch32: what happens at an exception
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define PSR_SUPERVISOR_MASKED 0x1d3

bool (*exception_hook)(ExceptionFrame *frame);

void handle_exception(ExceptionFrame *frame)
{
    if (frame->vector == VECTOR_IRQ) {
        irq_dispatch();
    } else if (frame->vector == VECTOR_SVC &&
               frame->pc == (uintptr_t)el0_finished) {
        frame->psr = PSR_SUPERVISOR_MASKED;
    } else if (!exception_hook || !exception_hook(frame)) {
        panic("exception at 0x%x: vector 0x%x", frame->pc, frame->vector);
    }
}

int raise(int signal)
{
    panic("division by zero");
}
