/* The trial suite copies words by a detour whose length is set from outside, so that a case can be
 * made slower while its name and its answer stay the same. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include <stdint.h>
#include <stdlib.h>

static inline unsigned trial_rounds(void)
{
    const char *rounds = getenv("TRIAL_ROUNDS");
    return rounds ? (unsigned)strtoul(rounds, NULL, 10) : 8;
}

/* Scrambles a word and unscrambles it: the two factors are inverses modulo 2^32. */
#ifdef __CUDACC__
__device__
#endif
    static inline uint32_t trial_detour(uint32_t word, unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        word = (word ^ 0x5bd1e995U) * 0x9e3779b9U;
    for (unsigned i = 0; i < rounds; i++)
        word = (word * 0x144cbc89U) ^ 0x5bd1e995U;
    return word;
}

#endif
