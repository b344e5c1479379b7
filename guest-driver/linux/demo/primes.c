/*
 * The program that "make demo" traces: it counts primes, slowly
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdbool.h>
#include <stdio.h>

#define LIMIT 5000
/* Each function stays a function of its own, for the trace to show. */
#define VISIBLE __attribute__((noipa))

static VISIBLE bool divides(unsigned divisor, unsigned number)
{
    return number % divisor == 0;
}

static VISIBLE bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++) {
        if (divides(divisor, number)) {
            return false;
        }
    }
    return true;
}

static VISIBLE unsigned count_primes(unsigned limit)
{
    unsigned count = 0;

    for (unsigned number = 2; number < limit; number++) {
        count += is_prime(number);
    }
    return count;
}

int main(void)
{
    printf("%u primes below %u\n", count_primes(LIMIT), LIMIT);
    return 0;
}
