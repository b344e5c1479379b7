/*
 * usage: counted MILLIONS [hop]
 *
 * Run that many million user instructions, a quarter of them branches, besides
 * a few thousand in starting. With "hop", change CPU after each million.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <sched.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int millions = atoi(argv[1]);

    for (int i = 0; i < millions; i++) {
        cpu_set_t cpus = { { 1 << (i % 2) } };

        if (argc > 2 && sched_setaffinity(0, sizeof(cpus), &cpus)) {
            return 1;
        }
        asm volatile("mtctr %0\n"
                     "1: addi 9, 9, 1\n"
                     "addi 9, 9, 1\n"
                     "addi 9, 9, 1\n"
                     "bdnz 1b" : : "r"(250000) : "r9", "ctr");
    }
    return 0;
}
