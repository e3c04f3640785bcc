/* A hash job in C++ types. */
#pragma once

#include "kernels/hash/hash.cuh"
#include "suites/hash/suite.h"

/* Returns use(hash, out, in, start, count), with the job's function object and type of word. */
template <class Use> static int with_hash(const assay_job *job, Use use)
{
    auto call = [&](auto hash) {
        return suite_is_64_bit(job, HASH_OUT) ? use(hash, HASH_ARGUMENTS(job, uint64_t))
                                              : use(hash, HASH_ARGUMENTS(job, uint32_t));
    };
    return hash_output(job) == ASSAY_REAL ? call(Hash<true>()) : call(Hash<false>());
}
