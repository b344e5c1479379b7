/*
 * The PowerNV runtime: threads, console, XSCOM and power-off
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "ppc64/cpu.h"

#define XSCOM_BASE      0x000603fc00000000ull
#define LPCR_LARGE_DEC  PPC_BIT(46)
#define TIMEBASE_HZ     512000000
#define NEVER           BIT(50)

/* The IPMI interface, on the LPC bus */
#define BT_CONTROL      0xe4
#define BT_BUFFER       0xe5
#define BT_REWIND       1
#define BT_ATTENTION    4

typedef struct Mailbox {
    void (*function)(void *);
    void *argument;
} Mailbox;

static Mailbox mailboxes[MAX_PIR + 1];

static void lpc_write(unsigned port, uint8_t value)
{
    asm volatile("stbcix %0, 0, %1" : : "r"(value), "r"(LPC_IO_BASE + port));
}

void console_write(const char *text, size_t length)
{
    while (length--) {
        lpc_write(UART_PORT, *text++);
    }
}

/* The BMC powers off, which carries no status: the TAP output must do. */
void exit(int status)
{
    /* Length, chassis function, sequence, chassis control, power down */
    static const uint8_t request[] = { 4, 0, 0, 2, 0 };

    lpc_write(BT_CONTROL, BT_REWIND);
    for (size_t i = 0; i < sizeof(request); i++) {
        lpc_write(BT_BUFFER, request[i]);
    }
    lpc_write(BT_CONTROL, BT_ATTENTION);
    for (;;) {
        asm volatile("stop");
    }
}

void unexpected_interrupt(unsigned vector, uint64_t srr0)
{
    panic("interrupt 0x%x, SRR0 0x%lx", vector, srr0);
}

static uint64_t xscom_address(unsigned chip, uint32_t address)
{
    return XSCOM_BASE + ((uint64_t)chip << (is_power10() ? 44 : 42)) +
           ((uint64_t)address << 3);
}

uint64_t xscom_read(unsigned chip, uint32_t address)
{
    uint64_t value;

    asm volatile("sync; ldcix %0, 0, %1"
                 : "=r"(value) : "r"(xscom_address(chip, address)) : "memory");
    return value;
}

void xscom_write(unsigned chip, uint32_t address, uint64_t value)
{
    asm volatile("sync; stdcix %0, 0, %1"
                 : : "r"(value), "r"(xscom_address(chip, address)) : "memory");
}

/* With PSSCR clear, the decrementer resumes the thread after the stop. */
void nap(void)
{
    mtspr(SPR_PSSCR, 0);
    mtspr(SPR_DEC, TIMEBASE_HZ / 1000);
    asm volatile("stop" : : : "memory");
    mtspr(SPR_DEC, NEVER);
}

void thread_call(unsigned pir, void (*function)(void *), void *argument)
{
    mailboxes[pir].argument = argument;
    __atomic_store_n(&mailboxes[pir].function, function, __ATOMIC_RELEASE);
}

void thread_wait(unsigned pir)
{
    while (__atomic_load_n(&mailboxes[pir].function, __ATOMIC_ACQUIRE)) {
        nap();
    }
}

void thread_start(unsigned pir)
{
    Mailbox *mailbox = &mailboxes[pir];

    /* User mode cannot mask the decrementer. */
    mtspr(SPR_LPCR, mfspr(SPR_LPCR) | LPCR_LARGE_DEC);
    mtspr(SPR_DEC, NEVER);

    if (pir == 0) {
        exit(main());
    }
    for (;;) {
        while (!__atomic_load_n(&mailbox->function, __ATOMIC_ACQUIRE)) {
            nap();
        }
        mailbox->function(mailbox->argument);
        __atomic_store_n(&mailbox->function, NULL, __ATOMIC_RELEASE);
    }
}
