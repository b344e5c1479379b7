/*
 * Every change of AArch32 mode and Security state, under each of the mode
 * filters of PTM and ETMv3.5. It needs secure=on and virtualization=on.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/pmu.h"
#include "changes.h"
#include "coresight/etm3.h"
#include "tests/baremetal/recording.h"

#define SCR_TO_MONITOR  (BIT(1) | BIT(2) | BIT(3))  /* IRQ, FIQ and aborts */
#define SCR_HVC         BIT(8)
/* FIQ, IRQ, WFI and reads of the ID registers */
#define HCR_TO_HYP      (BIT(3) | BIT(4) | BIT(13) | BIT(18))
#define HCR_TGE         BIT(27)
#define GICC_CTLR       0x08010000
#define GICC_AS_IRQ     1
#define GICC_AS_FIQ     9

#define ETMCR_VMID      BIT(30)
#define ETMACTR_HYP     BIT(14)
#define ETM3_NON_SECURE 0x6d
#define ETM3_NOT        BIT(14)

/* A bit for each Non-secure exception level, and then for each Secure one */
enum {
    NS_USER = 0x01, NS_PRIVILEGED = 0x02, NS_HYP = 0x04, NS_ALL = 0x07,
    S_USER = 0x10, S_PRIVILEGED = 0x80, S_ALL = 0x90,
    ALL = NS_ALL | S_ALL,
    BY_EVENT = 0x100, WITH_CYCLES = 0x200, WITH_OPTIONS = 0x400,
};

static unsigned wrong_modes;

static bool has_mode(uint32_t mode, uint32_t scr)
{
    return mode != HYP || (scr & SCR_NS);
}

static bool is_secure(uint32_t mode, uint32_t scr)
{
    return mode == MONITOR || !(scr & SCR_NS);
}

/* The architecture leaves the rest unpredictable. */
static bool is_allowed(const Change *change, uint32_t from, uint32_t scr)
{
    bool secure = is_secure(from, scr);
    bool reachable = change->to == MONITOR ? secure :
                     change->to == HYP ? from == HYP || from == MONITOR : true;

    if (!has_mode(from, scr) || !has_mode(change->to, scr) || !reachable) {
        return false;
    }
    switch (change->kind) {
    case BY_WRITE:
        return from != USER && from != HYP && change->to != HYP;
    case BY_RETURN:
        return from != USER && from != SYSTEM && from != HYP;
    case BY_ERET:
        return from != USER && from != SYSTEM;
    case BY_SCR:
        return secure && from != USER;
    case BY_WFI_TRAP:
        return !secure && from != HYP;
    default:
        return true;
    }
}

static void take_exception(const Change *change, uint32_t from, uint32_t scr)
{
    change->run(from, scr, HCR_TO_HYP);
    if (change->kind != BY_WFI_TRAP) {
        change->run(from, scr, 0);
        change->run(from, scr | SCR_TO_MONITOR, 0);
    }
    if (from == USER) {
        change->run(from, scr, HCR_TO_HYP | HCR_TGE);
    }
}

static void make_change(const Change *change, uint32_t from, uint32_t scr)
{
    if (change->kind < BY_EXCEPTION) {
        wrong_modes += bits(change->run(from, scr, 0), 4, 0) !=
                       (change->to ?: from);
        return;
    }
    if (change->kind == BY_HVC && from != USER) {
        wrong_modes += bits(change->run(from, scr, 0), 4, 0) !=
                       (is_secure(from, scr) ? UNDEFINED : HYP);
    }
    take_exception(change, from, scr);
    if (change->kind == BY_INTERRUPT) {
        write32(GICC_CTLR, GICC_AS_FIQ);
        take_exception(change, from, scr);
        write32(GICC_CTLR, GICC_AS_IRQ);
    }
}

static void make_changes(uintptr_t unused)
{
    static const uint8_t modes[] = {
        USER, FIQ, IRQ, SUPERVISOR, MONITOR, ABORT, HYP, UNDEFINED, SYSTEM,
    };

    for (const Change *change = changes; change < changes_end; change++) {
        for (unsigned i = 0; i < 2 * ARRAY_SIZE(modes); i++) {
            uint32_t from = modes[i / 2], scr = SCR_HVC | i % 2 * SCR_NS;

            if (is_allowed(change, from, scr)) {
                make_change(change, from, scr);
            }
        }
    }
}

/* An ETMACTR's two bits for Secure state. Non-secure state's are one higher. */
static uint32_t mode_bits(bool user, bool privileged)
{
    return (user != privileged ? BIT(12) : 0) | (privileged ? 0 : BIT(10));
}

static void configure(const CsDevice *unit, uintptr_t setting)
{
    uint32_t modes =
        mode_bits(setting & S_USER, setting & S_PRIVILEGED) |
        mode_bits(setting & NS_USER, setting & NS_PRIVILEGED) << 1 |
        (setting & NS_HYP ? ETMACTR_HYP : 0);

    if (setting & WITH_CYCLES) {
        set_options(unit, OPTION_CYCLES);
    } else if (setting & WITH_OPTIONS) {
        set_options(unit, OPTION_ALL & ~OPTION_BROADCAST);
        etm3_add_options(unit, ETMCR_VMID);
    }
    if (setting & BY_EVENT) {
        cs_write(unit, ETMTEEVR,
                 ETM3_NON_SECURE | (setting & S_ALL ? ETM3_NOT : 0));
    } else if ((setting & ALL) != ALL) {
        etm3_set_range(unit, 0, 0, UINT32_MAX);
        cs_write(unit, ETMACTR(0), cs_read(unit, ETMACTR(0)) | modes);
        cs_write(unit, ETMACTR(1), cs_read(unit, ETMACTR(1)) | modes);
        cs_write(unit, ETMTECR1, BIT(0));
    }
    expect("--levels=%u\n--secure-levels=%u", (unsigned)setting & NS_ALL,
           (unsigned)(setting & S_ALL) >> 4);
    expect("--at-least=instructions=500\n--at-least=exceptions=100");
    expect("--at-least=el2=%u", setting & NS_HYP ? 500 : 0);
    expect("--at-least=secure=%u", setting & S_ALL ? 500 : 0);
}

static uint32_t count_trap(const Change *change)
{
    pmu_control(PMCR_ENABLE);
    pmu_set(0, PMU_INSTRUCTIONS, 0);
    pmu_enable(BIT(0));
    change->run(SUPERVISOR, SCR_NS, HCR_TO_HYP);
    pmu_disable(BIT(0));
    return pmu_get(0);
}

/* The last change is that of a WFI, and the third last that of an MRC. */
static void test_trapped_wait(void)
{
    const Change *last = &changes[changes_end - changes - 1];
    uint32_t expected = count_trap(last - 2);

    tap_check(expected && count_trap(last) == expected,
              "a WFI that traps is no more retired than an MRC");
}

int main(void)
{
    static const struct {
        const char *title;
        unsigned setting;
    } filters[] = {
        { "no filter", ALL },
        { "Non-secure User mode alone", NS_USER },
        { "Non-secure privileged modes alone", NS_PRIVILEGED },
        { "Hyp mode alone", NS_HYP },
        { "Secure User mode alone", S_USER },
        { "Secure privileged modes alone", S_PRIVILEGED },
        { "all but Non-secure User mode", ALL & ~NS_USER },
        { "all but Non-secure privileged modes", ALL & ~NS_PRIVILEGED },
        { "all but Hyp mode", ALL & ~NS_HYP },
        { "all but Secure User mode", ALL & ~S_USER },
        { "all but Secure privileged modes", ALL & ~S_PRIVILEGED },
        { "the event of Non-secure state", NS_ALL | BY_EVENT },
        { "its opposite", S_ALL | BY_EVENT },
    }, options[] = {
        { "", 0 },
        { ", with cycle counts", WITH_CYCLES },
        { ", with options", WITH_OPTIONS },
    };

    cs_probe();
    set_context_id(0x5ec);
    prepare_modes(0x0be4, 0x42);
    irq_enable(IRQ_VIRTUAL_TIMER, NULL);
    for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
        for (size_t n = 0; n < ARRAY_SIZE(options); n++) {
            char title[100];

            format(title, sizeof(title), "%s%s", filters[i].title,
                   options[n].title);
            record(&(Recording) {
                title, BIT(0), .configure = configure, .run = make_changes,
                .setting = filters[i].setting | options[n].setting,
            });
        }
    }
    tap_equal(wrong_modes, 0, "each change leads to the mode that it names");
    test_trapped_wait();
    return finish_recordings();
}
