/*
 * One CPU moves pages that another keeps reading
 *
 * Each round maps the pages to a frame that holds the round's number. Once a
 * DSB has followed the invalidations, neither CPU may read an older one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "arm/cpu.h"

#define PAGE        (4 * KiB)
#define MAX_PAGES   200
#define MAX_ROUNDS  32
#define LAST_ROUND  UINT32_MAX

static ALIGNED(PAGE) uint32_t frames[MAX_ROUNDS][PAGE / sizeof(uint32_t)];
static uint32_t round_started, round_read, stale_for_reader;

/* Few enough for the smallest TLB, and on each side of every count below */
static const unsigned watched[] = { 0, 1, 63, 64, MAX_PAGES - 1 };

#if ARCH_BITS == 64
#define BASE        WINDOW_BASE
#define PAGE_FLAGS  0x707
#define TABLE_FLAGS 3

static ALIGNED(PAGE) uintptr_t directory[512], table[512];

static void install_table(void)
{
    directory[0] = (uintptr_t)table | TABLE_FLAGS;
    ((uintptr_t *)read_sysreg(ttbr0_el1))[BASE >> 30] =
        (uintptr_t)directory | TABLE_FLAGS;
}

static void invalidate(uintptr_t address)
{
    asm volatile("tlbi vaae1is, %0" : : "r"(address / PAGE) : "memory");
}

#define other_dsb() asm volatile("dsb ish" : : : "memory")
#else
#define BASE        UNMAPPED_BASE
#define PAGE_FLAGS  0x43e
#define TABLE_FLAGS 1

static ALIGNED(PAGE) uintptr_t table[256];

static void install_table(void)
{
    ((uintptr_t *)read_cp15("c2, c0, 0"))[BASE >> 20] =
        (uintptr_t)table | TABLE_FLAGS;
}

static void invalidate(uintptr_t address)
{
    write_cp15("c8, c3, 3", address);   /* TLBIMVAAIS */
}

#define other_dsb() write_cp15("c7, c10, 4", 0)
#endif

static unsigned count_stale(uint32_t round)
{
    unsigned stale = 0;

    for (unsigned i = 0; i < ARRAY_SIZE(watched); i++) {
        stale += read32(BASE + watched[i] * PAGE) < round;
    }
    return stale;
}

/* It never sleeps, so nothing but the other CPU disturbs its TLB. */
static void keep_reading(uintptr_t unused)
{
    uint32_t round;

    while ((round = __atomic_load_n(&round_started, __ATOMIC_ACQUIRE)) !=
           LAST_ROUND) {
        unsigned stale = count_stale(round);

        if (round != round_read) {
            stale_for_reader = stale;
            __atomic_store_n(&round_read, round, __ATOMIC_RELEASE);
        }
    }
}

static uint32_t move_pages(unsigned count)
{
    uint32_t round = round_started + 1;

    frames[round][0] = round;
    for (unsigned i = 0; i < count; i++) {
        table[i] = (uintptr_t)frames[round] | PAGE_FLAGS;
    }
    dsb();
    return round;
}

/* Inline, so that the store is in the DSB's own block if that goes on. */
static inline __attribute__((always_inline)) void publish(uint32_t round)
{
    __atomic_store_n(&round_started, round, __ATOMIC_RELEASE);
    while (__atomic_load_n(&round_read, __ATOMIC_ACQUIRE) != round) {
        /* To sleep would complete the invalidations. */
    }
    isb();
}

static void test_round(unsigned count, unsigned unmoved, bool other_form)
{
    uint32_t round = move_pages(count);

    for (uintptr_t i = 0; i < count; i++) {
        invalidate(BASE + i * PAGE);
        asm volatile("dmb sy");
    }
    if (other_form) {
        other_dsb();
        publish(round);
    } else {
        dsb();
        publish(round);
    }
    tap_equal(stale_for_reader, unmoved,
              "the other CPU sees %u pages move, DSB form %u", count,
              other_form);
    tap_equal(count_stale(round), unmoved, "and so does this one");
}

int main(void)
{
    static const unsigned counts[] = { 1, 2, 64, 65, MAX_PAGES };

    for (unsigned i = 0; i < MAX_PAGES; i++) {
        table[i] = (uintptr_t)frames[0] | PAGE_FLAGS;
    }
    install_table();
    cpu_start(1, keep_reading, 0);
    publish(move_pages(0));

    publish(move_pages(MAX_PAGES));
    tap_equal(stale_for_reader, ARRAY_SIZE(watched),
              "with no invalidation, the other CPU reads the old pages");

    for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
        unsigned unmoved = ARRAY_SIZE(watched) - 1 - i;

        test_round(counts[i], unmoved, false);
        test_round(counts[i], unmoved, true);
    }
    __atomic_store_n(&round_started, LAST_ROUND, __ATOMIC_RELEASE);
    cpu_join(1);

    round_started = round_read;
    move_pages(1);
    invalidate(BASE);
    dsb();
    isb();
    tap_equal(read32(BASE), round_read + 1, "a CPU that is alone sees it too");
    return tap_finish();
}
