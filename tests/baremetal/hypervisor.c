/*
 * A hypervisor and its guest: TRFCR_EL2 gates one's trace, and TRFCR_EL1 the
 * other's
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm4.h"
#include "recording.h"

#define ROUNDS 3
#define COUNTER_OFFSET BIT(40)

enum { EL0 = 1, EL1 = 2, EL2 = 4 };

static void write_trfcr_el2(uintptr_t value)
{
    write_sysreg(TRFCR_EL2, value);
}

static void set_trfcr(uint64_t guest, uint64_t host)
{
    write_sysreg(TRFCR_EL1, guest | TRFCR_TS_VIRTUAL);
    call_at_el2(write_trfcr_el2, host | TRFCR_EL2_CX);
}

static void trace_vmid(const CsDevice *unit, uint32_t source)
{
    etm4_write(unit, TRCCONFIGR,
               TRCCONFIGR_CONTEXT_ID | TRCCONFIGR_VMID | source);
}

/* The host's EL0 is allowed throughout, which must not affect the guest's. */
static void allow_levels(const CsDevice *unit, uintptr_t levels)
{
    trace_vmid(unit, levels & EL0 ? TRCCONFIGR_VMID_IS_CONTEXT : 0);
    set_trfcr(levels & (EL0 | EL1),
              TRFCR_E0TRE | (levels & EL2 ? TRFCR_EXTRE : 0));
    expect("--levels=%lu", levels);
}

static void allow_host_levels(const CsDevice *unit, uintptr_t levels)
{
    trace_vmid(unit, TRCCONFIGR_VMID_IS_CONTEXT);
    set_trfcr(levels & EL0 ? 0 : TRFCR_E0TRE,
              (levels & EL0) | (levels & EL2 ? TRFCR_EXTRE : 0));
    expect("--levels=%lu", levels);
}

static void run_host_process(uintptr_t seed)
{
    uint64_t hcr = read_sysreg(hcr_el2);

    write_sysreg(hcr_el2, hcr | HCR_E2H | HCR_TGE);
    write_sysreg(CONTEXTIDR_EL2, seed + 100);
    isb();
    branches(seed);
    call_at_el0(branches, seed);
    write_sysreg(hcr_el2, hcr);
    isb();
}

static void run_host(uintptr_t rounds)
{
    for (uintptr_t round = 0; round < rounds; round++) {
        call_at_el2(run_host_process, round);
    }
}

static void set_counter_offset(uintptr_t offset)
{
    write_sysreg(cntvoff_el2, offset);
}

static void stamp_with(const CsDevice *unit, uintptr_t host_choice)
{
    set_options(unit, OPTION_TIMESTAMPS);
    set_trfcr(EL0 | EL1, TRFCR_EXTRE | host_choice);
    expect("--at-least=timestamps=10");
}

static void record_timestamps(void)
{
    Recording recording = {
        "timestamps are the guest's virtual time", BIT(0),
        .configure = stamp_with, .run = quiet_system, .argument = 1,
    };

    call_at_el2(set_counter_offset, -COUNTER_OFFSET);
    record(&recording);

    recording.title = "the host's choice of physical time overrides that";
    recording.setting = TRFCR_TS_PHYSICAL;
    recording.clock_offset = COUNTER_OFFSET;
    record(&recording);
}

int main(void)
{
    char title[64];

    cs_probe();
    for (unsigned levels = 0; levels <= (EL0 | EL1 | EL2); levels++) {
        format(title, sizeof(title), "E0TRE=%d E1TRE=%d E2TRE=%d",
               !!(levels & EL0), !!(levels & EL1), !!(levels & EL2));
        expect("--at-least=%s=1000", levels ? "instructions" : "skipped");
        record(&(Recording) {
            title, BIT(0), .configure = allow_levels, .setting = levels,
            .run = whole_system, .argument = ROUNDS,
        });
        if (levels & EL1) {
            continue;
        }
        format(title, sizeof(title), "a VHE host, E0HTRE=%d E2TRE=%d",
               !!(levels & EL0), !!(levels & EL2));
        expect("--at-least=%s=1000", levels ? "instructions" : "skipped");
        record(&(Recording) {
            title, BIT(0), .configure = allow_host_levels, .setting = levels,
            .run = run_host, .argument = ROUNDS,
        });
    }
    record_timestamps();
    return finish_recordings();
}
