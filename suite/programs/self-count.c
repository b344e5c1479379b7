/*
 * usage: self-count
 *
 * Read the PMU's counters from EL0, around a loop of 2,000 instructions. Print
 * how far those of instructions and cycles move, or "closed" if Linux keeps
 * them to itself.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TERM_RDPMC 2
#define FIRST_EVENT_INDEX 1
#define CYCLE_INDEX 32

#define AROUND_LOOP(counter) ({                                         \
    uint64_t before, after, laps = 1000;                                \
    asm volatile("mrs %0, " counter "; 1: subs %2, %2, #1; b.ne 1b;"    \
                 "mrs %1, " counter                                     \
                 : "=&r"(before), "=r"(after), "+r"(laps) : : "cc");    \
    (uint32_t)(after - before);                                         \
})

static void count(uint64_t event)
{
    struct perf_event_attr attr = {
        .size = sizeof(attr), .config = event, .config1 = TERM_RDPMC,
        .exclude_kernel = 1, .exclude_hv = 1,
    };
    int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    struct perf_event_mmap_page *page =
        mmap(NULL, sizeof(*page), PROT_READ, MAP_SHARED, fd, 0);
    uint32_t lock, index, moved;

    if (page == MAP_FAILED) {
        err(1, "cannot open and map an event");
    }
    /* A switch of tasks sets the counter anew. */
    do {
        lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
        index = page->index;
        moved = index == FIRST_EVENT_INDEX ? AROUND_LOOP("pmevcntr0_el0") :
                index == CYCLE_INDEX ? AROUND_LOOP("pmccntr_el0") : 0;
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    } while (lock != __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE));
    if (index) {
        printf("%u\n", moved);
    } else {
        puts("closed");
    }
    munmap(page, sizeof(*page));
    close(fd);
}

int main(void)
{
    count(PERF_COUNT_HW_INSTRUCTIONS);
    count(PERF_COUNT_HW_CPU_CYCLES);
    return 0;
}
