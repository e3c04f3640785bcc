/* Stands in for libcuda.so.1: a driver that is there, is new enough, and fails to start. */
#include <string.h>

enum { NOT_FOUND = 500, UNKNOWN_ERROR = 999 };

int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);
int cuGetProcAddress_v2(const char *name, void **function, int version, unsigned long long flags,
                        int *found);

int cuInit(unsigned flags)
{
    (void)flags;
    return UNKNOWN_ERROR;
}

int cuDriverGetVersion(int *version)
{
    *version = 99000;
    return 0;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, unsigned long long flags,
                        int *found)
{
    (void)version;
    (void)flags;
    *function = !strcmp(name, "cuInit")               ? (void *)cuInit
                : !strcmp(name, "cuDriverGetVersion") ? (void *)cuDriverGetVersion
                : !strcmp(name, "cuGetProcAddress")   ? (void *)cuGetProcAddress_v2
                                                      : NULL;
    if (found)
        *found = !*function;
    return *function ? 0 : NOT_FOUND;
}
