#include "worker/trace.h"

#include <stdlib.h>

#include "config.h"

bool trace_is_profiled(void)
{
    const char *nvtx = getenv("NVTX_INJECTION64_PATH");
    const char *cuda = getenv("CUDA_INJECTION64_PATH");
    return (nvtx && *nvtx) || (cuda && *cuda);
}

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>

static nvtxDomainHandle_t domain(void)
{
    static nvtxDomainHandle_t handle;
    if (!handle)
        handle = nvtxDomainCreateA("assay");
    return handle;
}

/* Nsight Systems starts a capture only at a registered string. */
void trace_push(const char *name)
{
    const nvtxEventAttributes_t range = {
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
        .message.registered = nvtxDomainRegisterStringA(domain(), name),
    };
    nvtxDomainRangePushEx(domain(), &range);
}

void trace_pop(void)
{
    nvtxDomainRangePop(domain());
}
#else
void trace_push(const char *) {}

void trace_pop(void) {}
#endif
