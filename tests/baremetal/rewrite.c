/*
 * Recordings of code that is rewritten in place, with its branches moved
 *
 * If QEMU ran a stale translation, the list and the trace would agree on it.
 * So the program checks what each call returns, too.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "recording.h"
#include "rewrite-images.h"

#define ROUNDS      (3 * VERSIONS)
/* The first call translates, and later ones find that in QEMU's caches. */
#define REPEATS     3
#define CACHE_LINE  16          /* at least */

typedef struct Image {
    const char *name;
    const uint8_t *bytes;
    bool thumb;
} Image;

static const unsigned entries[] = {
    SLOT, ENTRY_RETURN, ENTRY_FAR, ENTRY_FAR_CONDITIONAL, ENTRY_NEAR,
};

static ALIGNED(SLOT) uint8_t memory[3 * SLOT];
static const Image *image;
static unsigned right_results, arrivals;

#if ARCH_BITS == 64
static const Image images[] = { { "A64", image_a64 } };
/* EL1 cannot run the program's own data, which EL0 can write. */
static uint8_t *const code = (uint8_t *)WINDOW_BASE;

static void clean_line(const uint8_t *line)
{
    asm volatile("dc cvau, %0; dsb ish; ic ivau, %0" : : "r"(line) : "memory");
}
#else
static const Image images[] = {
    { "A32", image_a32 }, { "T32", image_t32, true },
};
static uint8_t *const code = memory;

static void clean_line(const uint8_t *line)
{
    write_cp15("c7, c11, 1", line);     /* DCCMVAU */
    dsb();
    write_cp15("c7, c5, 1", line);      /* ICIMVAU */
}
#endif

static void write_code(uint8_t *to, const uint8_t *from, size_t size)
{
    memcpy(to, from, size);
    for (size_t done = 0; done < size; done += CACHE_LINE) {
        clean_line(to + done);
    }
    dsb();
}

static void write_version(unsigned version)
{
    write_code(code + SLOT, image->bytes + IMAGE_SIZE + version * SLOT_SIZE,
               SLOT_SIZE);
}

/* Each entry in its turn is the first to meet new code. */
static void run_version(unsigned version, unsigned round)
{
    isb();
    for (unsigned i = 0; i < REPEATS * ARRAY_SIZE(entries); i++) {
        uintptr_t entry = (uintptr_t)code + image->thumb +
                          entries[(round + i) % ARRAY_SIZE(entries)];

        if (((uintptr_t (*)(uintptr_t))entry)(i) == i + version + 1) {
            __atomic_add_fetch(&right_results, 1, __ATOMIC_RELAXED);
        }
    }
}

/* Branches move both up and down. */
static unsigned version_in(unsigned round)
{
    return round * 3 % VERSIONS;
}

static void rewrite_alone(uintptr_t unused)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        write_version(version_in(round));
        run_version(version_in(round), round);
    }
}

/* It spins, as a CPU that sleeps comes back by QEMU's main loop. */
static void meet_other_cpu(void)
{
    unsigned both = (__atomic_add_fetch(&arrivals, 1, __ATOMIC_SEQ_CST) + 1) &
                    ~1;

    for (unsigned spins = 0;
         __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) < both; spins++) {
        if (spins > 2000) {
            nap();
        }
    }
}

static void rewrite_in_turns(uintptr_t unused)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (cpu_number() == round % 2) {
            write_version(version_in(round));
        }
        meet_other_cpu();
        run_version(version_in(round), round);
        meet_other_cpu();
    }
}

#if ARCH_BITS == 64
/* Nothing is written: the slot's address leads to one page, then another. */
static void remap(uintptr_t unused)
{
    for (unsigned round = 0; round < 2 + ROUNDS; round++) {
        unsigned version = round % 2;

        mmu_map_page(1, (uintptr_t)memory + (1 + version) * SLOT,
                     PAGE_WRITABLE);
        if (round < 2) {
            write_code(code + SLOT, image->bytes + SLOT, IMAGE_SIZE - SLOT);
            write_version(version);
        } else {
            run_version(version, round);
        }
    }
}
#endif

static void check(const char *how, unsigned cpu_count, CpuFunction *run,
                  uintptr_t options)
{
    unsigned calls = cpu_count * ROUNDS * REPEATS * ARRAY_SIZE(entries);
    char title[80];

    format(title, sizeof(title), "%s %s, with options 0x%x", image->name, how,
           (unsigned)options);
    write_code(code, image->bytes, IMAGE_SIZE);
    right_results = 0;
    expect("--at-least=rewritten=%u\n--at-least=cpus=%u", 3 * calls, cpu_count);
    record(&(Recording) {
        title, BIT(cpu_count) - 1, .run = run,
        .configure = set_options, .setting = options,
    });
    tap_check(right_results == calls, "%s: %u of %u calls run the new code",
              title, right_results, calls);
}

int main(void)
{
    static const uintptr_t option_sets[] = {
        0, OPTION_RETURN_STACK, OPTION_ALL,
    };

    cs_probe();
#if ARCH_BITS == 64
    mmu_map_page(0, (uintptr_t)memory, PAGE_WRITABLE);
    mmu_map_page(1, (uintptr_t)memory + SLOT, PAGE_WRITABLE);
#endif
    for (size_t i = 0; i < ARRAY_SIZE(option_sets); i++) {
        for (image = images; image < images + ARRAY_SIZE(images); image++) {
            check("rewritten", 1, rewrite_alone, option_sets[i]);
            check("rewritten by each of two CPUs", 2, rewrite_in_turns,
                  option_sets[i]);
#if ARCH_BITS == 64
            check("remapped", 1, remap, option_sets[i]);
#endif
        }
    }
    return finish_recordings();
}
