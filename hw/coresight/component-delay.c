/*
 * Slow hardware: an operation that takes effect only after several polls
 *
 * Polls are counted, and not time, so that a busy host cannot make a driver
 * time out.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "hw/coresight/component.h"
#include "system/runstate.h"

/* Linux gives up after 100. */
#define USUAL_POLLS 16
/* For a driver that sleeps instead. */
#define LONGEST_DELAY_MS 10

void coresight_cancel_delay(CoreSightComponent *c)
{
    if (c->delay.effect) {
        c->delay.effect = NULL;
        timer_del(c->delay.timer);
    }
}

void coresight_end_delay(CoreSightComponent *c)
{
    CoreSightEffect *effect = c->delay.effect;

    coresight_cancel_delay(c);
    if (effect) {
        effect(c);
    }
}

static void coresight_delay_expired(void *opaque)
{
    coresight_end_delay(opaque);
}

static void coresight_delay_vm_state_changed(void *opaque, bool running,
                                             RunState state)
{
    if (!running) {
        coresight_end_delay(opaque);
    }
}

bool coresight_delay(CoreSightComponent *c, CoreSightEffect *effect)
{
    CoreSightDelay *delay = &c->delay;

    coresight_cancel_delay(c);
    delay->polls_left = runstate_is_running() ?
                        fault_polls(&c->slow, USUAL_POLLS) : 0;
    if (!delay->polls_left) {
        return false;
    }
    if (!delay->timer) {
        delay->timer = timer_new_ms(QEMU_CLOCK_VIRTUAL, coresight_delay_expired,
                                    c);
        qemu_add_vm_change_state_handler(coresight_delay_vm_state_changed, c);
    }
    delay->effect = effect;
    timer_mod(delay->timer,
              qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + LONGEST_DELAY_MS);
    return true;
}

void coresight_poll(CoreSightComponent *c)
{
    if (c->delay.effect && !c->delay.polls_left--) {
        coresight_end_delay(c);
    }
}
