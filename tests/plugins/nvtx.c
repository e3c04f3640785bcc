/* An NVTX injection library, as a profiler has: it writes each range into the diary. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "diary.h"

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of);

/* The handle of a domain or a string is a copy of its text. */
static char *create_domain(const char *name)
{
    return strdup(name);
}

static char *register_string(const char *domain, const char *text)
{
    static char *volatile latest;
    (void)domain;
    free(latest);
    return latest = strdup(text);
}

static int push(const char *domain, const nvtxEventAttributes_t *range)
{
    diary("push %s %s", domain,
          range->messageType == NVTX_MESSAGE_TYPE_REGISTERED
              ? (const char *)range->message.registered
              : "unregistered");
    return 0;
}

static int pop(const char *domain)
{
    diary("pop %s", domain);
    return 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of)
{
    const NvtxExportTableCallbacks *callbacks = table_of(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRegisterStringA] = (NvtxFunctionPointer)register_string;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
