/* What the Thrust peers share. */
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/system_error.h>
#include <thrust/version.h>
#if THRUST_VERSION >= 200800
#include <cuda/functional>
#endif

#include "assay.h"

/* Calls use(policy), with a policy that queues on the job's stream and does not wait for it.
 * Returns the status that Thrust throws. */
template <class Use> static int with_thrust(const assay_job *job, Use use)
{
    try {
        use(thrust::cuda::par_nosync.on(job->stream));
        return cudaSuccess;
    } catch (const thrust::system_error &error) {
        return error.code().value();
    } catch (...) {
        return cudaErrorUnknown;
    }
}

/* Tells thrust::transform that `op` does not look at its arguments' addresses, which lets it use
 * bulk copies. */
template <class Op> static auto by_value(Op op)
{
#if THRUST_VERSION >= 200800
    return cuda::proclaim_copyable_arguments(op);
#else
    return op;
#endif
}
