/*
 * PC sampling. tests/baremetal/pc-sample.c samples CPUs that run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "coresight-util.h"

#define EDPCSRLO    0x0a0
#define EDVIDSR     0x0a8
#define EDPCSRHI    0x0ac
#define EDOSLAR     0x300
#define EDPRCR      0x310
#define EDPRSR      0x314
#define EDPFR       0xd20
#define EDDFR       0xd28
#define EDMIDR      0xd00
#define EDDEVAFF0   0xfa8

#define POWERED     BIT(0)
#define OS_LOCKED   BIT(5)
#define POWER_UP    BIT(3)
#define NO_SAMPLE   0xffffffff

static void test_sample(void)
{
    restart_board("-global arm-cpu.rvbar=0xffff800012345678");
    assert_reg(DEBUG0 + EDMIDR, 0x411fd070);
    /* EL0 and EL1 have both execution states; debug is Armv8.0's. */
    g_assert_cmphex(readl(DEBUG0 + EDPFR) & 0xff, ==, 0x22);
    g_assert_cmphex(readl(DEBUG0 + EDDFR) & 0xf, ==, 6);
    assert_reg(DEBUG0 + EDPRSR, POWERED | OS_LOCKED);
    assert_reg(DEBUG0 + EDPCSRLO, NO_SAMPLE);
    assert_guest_error("os-locked: EDPCSRLO");

    /* Under the software lock, a sample latches nothing. */
    writel(DEBUG0 + LAR, UNLOCK_KEY);
    writel(DEBUG0 + EDOSLAR, 0);
    writel(DEBUG0 + LAR, 0);
    assert_reg(DEBUG0 + EDPCSRLO, 0x12345678);
    assert_reg(DEBUG0 + EDPCSRHI, 0);

    /* Non-secure, EL1, AArch64 */
    writel(DEBUG0 + LAR, UNLOCK_KEY);
    assert_reg(DEBUG0 + EDPCSRLO, 0x12345678);
    assert_reg(DEBUG0 + EDPCSRHI, 0xffff8000);
    assert_reg(DEBUG0 + EDVIDSR, 0x90000000);
}

static void test_sample_at_el3(void)
{
    restart_board("-M secure=on,virtualization=on");
    open_paths();
    writel(DEBUG0 + EDOSLAR, 0);
    assert_reg(DEBUG0 + EDPCSRLO, 0);
    assert_reg(DEBUG0 + EDVIDSR, 0x30000000);
}

/* CPU 1 is off until PSCI starts it. Linux asks for power before it samples. */
static void test_powered_off(void)
{
    open_paths();
    assert_reg(DEBUG1 + EDDEVAFF0, 0x80000001);
    writel(DEBUG1 + EDOSLAR, 0);
    assert_reg(DEBUG1 + EDPRSR, 0);
    writel(DEBUG1 + EDPRCR, POWER_UP);
    assert_reg(DEBUG1 + EDPRSR, POWERED);
    assert_reg(DEBUG1 + EDPCSRLO, NO_SAMPLE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_board_test("cpu-debug/sample", test_sample);
    add_board_test("cpu-debug/sample-at-el3", test_sample_at_el3);
    add_board_test("cpu-debug/powered-off", test_powered_off);
    return g_test_run();
}
