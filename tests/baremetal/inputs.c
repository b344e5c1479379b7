/*
 * A trace unit's event comes back through its CTI, and a counter counts it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm4.h"
#include "coresight/trigger.h"

#define TRACE_ID        0x10
#define EVENTS          5
#define START           100

#define TRCEXTINSELR(n) (0x120 + 4 * (n))
#define PMU_EVENT_CTI_TRIGOUT4 0x4018

enum { AT_THE_EVENT = 2, SECOND_INPUT };

static __attribute__((noipa)) void the_event(void)
{
}

/* How often the second selector fires when it chooses the CTI's @signal. */
static unsigned count_inputs(const CsDevice *etm, unsigned signal)
{
    etm4_reset(etm, TRACE_ID);
    etm4_set_address(etm, 0, (uintptr_t)the_event);
    etm4_write(etm, TRCRSCTLR(AT_THE_EVENT), ETM4_ADDRESS(0));
    etm4_write(etm, TRCEVENTCTL0R, AT_THE_EVENT);

    if (etm4_is_ete(etm)) {
        etm4_write(etm, TRCEXTINSELR(1), PMU_EVENT_CTI_TRIGOUT4 + signal);
    } else {
        etm4_write(etm, TRCEXTINSELR(0), signal << 8);
    }
    etm4_write(etm, TRCRSCTLR(SECOND_INPUT), BIT(1));
    etm4_write(etm, TRCCNTCTLR(0), SECOND_INPUT);
    etm4_write(etm, TRCCNTVR(0), START);

    etm4_enable(etm);
    for (int i = 0; i < EVENTS; i++) {
        the_event();
        asm volatile("isb; nop; isb");
    }
    etm4_disable(etm);
    return START - etm4_read(etm, TRCCNTVR(0));
}

int main(void)
{
    CsDevice *etm;

    cs_probe();
    etm = cs_trace_unit(0);
    cs_route(etm, CS_SIGNAL_ETM_EVENT, BIT(1));
    cs_route(etm, CS_SIGNAL_ETM_INPUT, BIT(1));
    tap_equal(count_inputs(etm, 0), EVENTS, "the selected signal is counted");
    tap_equal(count_inputs(etm, 1), 0, "another is not");
    return tap_finish();
}
