/*
 * The device fuzzer's guest on Arm: system registers, and work to trace
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "coresight/etm4.h"
#include "tests/exact/workload/workload.h"
#include "tests/fuzz/guest.h"

#if ARCH_BITS == 64
#include "a64/brbe.h"
#include "a64/spe.h"
#include "a64/trbe.h"
#endif

#define PSCI_CPU_SUSPEND 0x84000001
#define PSCI_POWER_DOWN BIT(16)
#define AFFINITY_OFF 1

#if ARCH_BITS == 64

/* No page table maps such an address. */
#define UNMAPPED(address) (((address) | BIT(45)) & ~BIT(46))

/* MDCR_EL2.HPMN: all that QEMU has. */
#define COUNTERS 6

#define ACCESS(order, name)                     \
    do {                                        \
        if ((order)->is_write) {                \
            write_sysreg(name, (order)->value); \
        } else {                                \
            read_sysreg(name);                  \
        }                                       \
    } while (0)

static bool skip(ExceptionFrame *frame)
{
    unsigned class = exception_class(frame);

    if (class == EC_INSTRUCTION_ABORT || class == EC_PC_ALIGNMENT) {
        frame->pc = frame->x[30];
    } else if (class != EC_SVC) {
        frame->pc += 4;
    }
    return true;
}

#define CONTROL(control, name)                  \
    case CONTROL_##control:                     \
        ACCESS(order, name);                    \
        break

static void access_at_el2(uintptr_t opaque)
{
    const Order *order = (const Order *)opaque;

    switch (order->address) {
    CONTROL(TRFCR_EL2, TRFCR_EL2);
    CONTROL(VTTBR, vttbr_el2);
    CONTROL(CONTEXTIDR_EL2, CONTEXTIDR_EL2);
    CONTROL(PMSCR_EL2, PMSCR_EL2);
    CONTROL(BRBCR_EL2, BRBCR_EL2);
    default:
        /* Both buffers' owners, and which counters are EL2's */
        write_sysreg(mdcr_el2, bits(order->value, 1, 0) << 24 |
                               bits(order->value, 3, 2) << 12 |
                               bits(order->value, 11, 4));
        break;
    }
}

static void access_records(const Order *order)
{
    uint64_t words[3 * BRBE_MAX_RECORDS];

    if (!order->is_write) {
        brbe_read(words, BRBE_MAX_RECORDS);
    } else if (order->value % 8) {
        brbe_inject();
    } else {
        brbe_invalidate();
    }
}

void access_control(const Order *order)
{
    if (order->kind == ORDER_UNIT) {
        if (order->is_write) {
            trace_sysreg_write(order->address & ~3, order->value);
        } else {
            trace_sysreg_read(order->address & ~3);
        }
        return;
    }
    switch (order->address) {
    CONTROL(CONTEXTIDR, contextidr_el1);
    CONTROL(TRBLIMITR, TRBLIMITR_EL1);
    CONTROL(TRBPTR, TRBPTR_EL1);
    CONTROL(TRBBASER, TRBBASER_EL1);
    CONTROL(TRBSR, TRBSR_EL1);
    CONTROL(TRBMAR, TRBMAR_EL1);
    CONTROL(TRBTRG, TRBTRG_EL1);
    CONTROL(TRBIDR, TRBIDR_EL1);
    CONTROL(OSLAR, s2_0_c1_c0_4);
    CONTROL(TRFCR_EL1, TRFCR_EL1);
    CONTROL(PMSCR_EL1, PMSCR_EL1);
    CONTROL(PMSICR, PMSICR_EL1);
    CONTROL(PMSIRR, PMSIRR_EL1);
    CONTROL(PMSFCR, PMSFCR_EL1);
    CONTROL(PMSEVFR, PMSEVFR_EL1);
    CONTROL(PMSNEVFR, PMSNEVFR_EL1);
    CONTROL(PMSLATFR, PMSLATFR_EL1);
    CONTROL(PMBLIMITR, PMBLIMITR_EL1);
    CONTROL(PMBPTR, PMBPTR_EL1);
    CONTROL(PMBSR, PMBSR_EL1);
    CONTROL(BRBCR_EL1, BRBCR_EL1);
    CONTROL(BRBFCR, BRBFCR_EL1);
    CONTROL(BRBINFINJ, BRBINFINJ_EL1);
    CONTROL(PMCR, pmcr_el0);
    CONTROL(PMCNTENSET, pmcntenset_el0);
    CONTROL(PMOVSSET, pmovsset_el0);
    CONTROL(PMOVSCLR, pmovsclr_el0);
    CONTROL(PMEVTYPER0, pmevtyper0_el0);
    CONTROL(PMEVCNTR0, pmevcntr0_el0);
    CONTROL(PMCCNTR, pmccntr_el0);
    case CONTROL_PSB:
        spe_drain();
        break;
    case CONTROL_RECORDS:
        access_records(order);
        break;
    default:
        if (have_el2) {
            call_at_el2(access_at_el2, (uintptr_t)order);
        }
        break;
    }
}

static void reset_at_el2(uintptr_t unused)
{
    write_sysreg(TRFCR_EL2, TRFCR_E0TRE | TRFCR_EXTRE);
    write_sysreg(mdcr_el2, MDCR_E2TB_EL1_OWNS | MDCR_E2PB_EL1_OWNS | COUNTERS);
    write_sysreg(PMSCR_EL2, PMSCR_CONTEXT | PMSCR_PHYSICAL);
    write_sysreg(BRBCR_EL2, BRBCR_CYCLES);
    write_sysreg(HDFGRTR_EL2, read_sysreg(HDFGRTR_EL2) | HDFGXTR_NOT_PMSNEVFR);
    write_sysreg(HDFGWTR_EL2, read_sysreg(HDFGWTR_EL2) | HDFGXTR_NOT_PMSNEVFR);
    write_sysreg(vttbr_el2, 0);
    write_sysreg(CONTEXTIDR_EL2, 0);
}

void reset_controls(void)
{
    write_sysreg(oslar_el1, 0);
    write_sysreg(TRFCR_EL1, TRFCR_E0TRE | TRFCR_EXTRE);
    set_context_id(0);
    if (have_el2) {
        brbe_open();
        call_at_el2(reset_at_el2, 0);
    }
    for (unsigned control = CONTROL_PMSCR_EL1; control < ARM_CONTROLS;
         control++) {
        access_control(&(Order) { ORDER_CONTROL, true, .address = control });
    }
    write_sysreg(pmcntenclr_el0, UINT32_MAX);
    write_sysreg(pmovsclr_el0, UINT32_MAX);
}

static void branch_in_hypervisor(uintptr_t seed)
{
    if (have_el2) {
        call_at_el2(branches, seed);
    }
}

#else

#define UNMAPPED(address) (((address) | UNMAPPED_BASE) & ~BIT(1))

static bool skip(ExceptionFrame *frame)
{
    if (frame->vector == VECTOR_PREFETCH_ABORT) {
        frame->pc = frame->lr & ~1;
        frame->psr |= PSR_THUMB;
    } else if (frame->vector == VECTOR_DATA_ABORT) {
        /* The next instruction, and the next state of any IT block */
        uint32_t it = bits(frame->psr, 15, 10) << 2 | bits(frame->psr, 26, 25);

        it = it & 7 ? (it & 0xe0) | (it << 1 & 0x1f) : 0;
        frame->psr = (frame->psr & ~0x0600fc00) | it >> 2 << 10 |
                     (it & 3) << 25;
        frame->pc += *(uint16_t *)frame->pc >= 0xe800 ? 4 : 2;
    }
    return true;
}

void access_control(const Order *order)
{
    if (order->address == CONTROL_CONTEXTIDR) {
        set_context_id(order->value);
    }
}

void reset_controls(void)
{
    set_context_id(0);
}

static void branch_in_hypervisor(uintptr_t seed)
{
}

#endif

static __attribute__((noipa)) void recurse(uintptr_t depth)
{
    if (depth) {
        recurse(depth - 1);
        asm volatile("nop");
    }
}

/* One block that is longer than a word of atoms or steps */
static __attribute__((noipa)) void go_straight(void)
{
    asm volatile(".rept 200\n nop\n .endr");
}

static void on_timer(void)
{
    timer_set(0);
}

static void be_interrupted(uintptr_t ticks)
{
    timer_set(ticks);
    irq_unmask();
    recurse(ticks);
    irq_mask();
    timer_set(0);
}

void work(unsigned workload, uint64_t value)
{
    uint8_t count = value;

    switch (workload) {
    case 0:
        branches(value);
        break;
    case 1:
        call_at_el0(branches, value);
        break;
    case 2:
        branch_in_hypervisor(value);
        break;
    case 3:
        recurse(count);
        break;
    case 4:
        for (unsigned i = 0; i < 16u * count; i++) {
            asm volatile("nop");
        }
        break;
    case 5:
        go_straight();
        break;
    case 6:
        while (count--) {
            isb();
        }
        break;
    case 7:
        be_interrupted(1 + count);
        break;
    case 8:
        ((CpuFunction *)(uintptr_t)UNMAPPED(value))(0);
        asm volatile("svc #0");
        break;
    case 9:
        nap();
        break;
    case 10:
        timer_set(1 + count);
        /* With context-loss, the CPU starts afresh and drops its orders. */
        psci_call(PSCI_CPU_SUSPEND, PSCI_POWER_DOWN, (uintptr_t)cpu_entry);
        timer_set(0);
        break;
    default:
        asm volatile("yield");
        break;
    }
}

static NORETURN void start(uintptr_t unused)
{
    timer_set(0);
    irq_enable(IRQ_VIRTUAL_TIMER, on_timer);
    serve();
}

int main(void)
{
    exception_hook = skip;
    for (unsigned cpu = 1;
         psci_call(PSCI_AFFINITY_INFO, cpu, 0) == AFFINITY_OFF; cpu++) {
        cpu_start(cpu, start, 0);
    }
    start(0);
}
