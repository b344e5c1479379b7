/*
 * Write a device's register through /dev/mem
 *
 * usage: poke ADDRESS VALUE, both in hexadecimal
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    unsigned long address, page_size = getauxval(AT_PAGESZ), value;
    uint32_t *page;

    if (argc != 3 || sscanf(argv[1], "%lx", &address) != 1 ||
        sscanf(argv[2], "%lx", &value) != 1) {
        errx(EXIT_FAILURE, "usage: poke ADDRESS VALUE");
    }
    page = mmap(NULL, page_size, PROT_WRITE, MAP_SHARED,
                open("/dev/mem", O_RDWR | O_SYNC), address & -page_size);
    if (page == MAP_FAILED) {
        err(EXIT_FAILURE, "cannot map %s", argv[1]);
    }
    __atomic_store_n(&page[address % page_size / 4], value, __ATOMIC_RELAXED);
    return EXIT_SUCCESS;
}
