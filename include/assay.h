/* assay.h: what a suite and a variant are. C11 and C++17; needs no CUDA header.
 *
 * A module is constant data and hooks. It links to nothing of the harness.
 * The harness owns all memory. Every member left zero has a sensible meaning. C++ wants
 * designated initialisers in the order in which members are declared here.
 */
#ifndef ASSAY_H
#define ASSAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ASSAY_ABI 2 /* must match exactly */

enum { ASSAY_MAX_PARAMS = 8, ASSAY_MAX_BUFFERS = 8 };

/* Values are written as they are after -p, and are read by the same parser. Names and words hold
 * only letters, digits, '_' and '-'. */
struct assay_param {
    const char *name;
    const char *preset;     /* the default; never changes. Else the first word, else min */
    const char *words;      /* "bits,real" */
    uint64_t min, max;      /* numbers are taken where max > 0 */
    bool ranges;            /* so is A-B */
    const char *awkward;    /* "1,3,0xffffffff": for check, which also tries every word */
    const char *with_input; /* the value under --input, unless the user gives one */
    const char *help;
};

enum { ASSAY_NUMBER = -1, ASSAY_RANGE = -2 };

struct assay_value {
    int word;        /* index into words, ASSAY_NUMBER or ASSAY_RANGE */
    uint64_t lo, hi; /* equal in a number */
};

enum assay_type { ASSAY_U8, ASSAY_U16, ASSAY_U32, ASSAY_U64, ASSAY_F32, ASSAY_F64 };

enum assay_use {
    ASSAY_ABSENT, /* data is NULL; every other buffer has an address, even when empty */
    ASSAY_IN,     /* must come back unchanged */
    ASSAY_OUT,    /* poisoned before each call; must be wholly written */
    ASSAY_INOUT,  /* restored before each call: updated in place, or partly written */
};

/* A real passes within any one bound. All zero means bit for bit. A NaN passes only where the
 * reference gives one, and an infinity only where it gives the same one. */
struct assay_tolerance {
    double absolute, relative;
    uint64_t ulps;
};

struct assay_buffer {
    const char *name;
    enum assay_use use;
    enum assay_type type;
    size_t count;      /* of type */
    unsigned per_item; /* words that print as one item; 0 means 1 */
    struct assay_tolerance tolerance;
    void *data; /* set by the harness, in the memory of whoever is called */
};

/* The one argument of every hook. The order of a suite's params and buffers is part of its
 * contract: it only grows at the end, and `assay list` prints it. */
struct assay_job {
    /* The workload. */
    size_t size;       /* under 2^48, so plan cannot overflow */
    unsigned misalign; /* each buffer starts this far past a multiple of 64, in whole words */
    uint64_t draw;     /* 0 in plan: a workload's shape is the same for every draw */
    struct assay_value param[ASSAY_MAX_PARAMS];
    const uint8_t *file; /* --input, or NULL; not NULL for an empty file */
    size_t file_size;
    bool whole_file; /* no size was given: size is file_size, and plan may correct it */

    /* Set by plan. */
    size_t unit; /* size is a multiple of this; 0 means 1 */
    size_t items;
    struct assay_buffer buffer[ASSAY_MAX_BUFFERS];

    /* The call. */
    int arg;                    /* the variant's own */
    int threads;                /* allowed to a variant on ASSAY_CORES; else 1 */
    struct CUstream_st *stream; /* is cudaStream_t; all GPU work goes here */
    void *scratch;              /* 256-byte aligned, guarded, poisoned before each call */
    size_t scratch_size;

    /* For this header's functions: fails the case, and does not return. */
    void (*no_such_buffer)(long long slot);
};

struct assay_suite {
    const char *name;
    const char *help;
    struct assay_param params[ASSAY_MAX_PARAMS];
    const char *sweep; /* more default workloads: "source=array output=real" */
    const char *huge;  /* more workloads for check --full: "size=5Gi.data=constant size=16Gi" */

    /* Describes the buffers; NULL, or a static sentence on why it cannot. Pure, and in constant
     * time unless there is a file. */
    const char *(*plan)(struct assay_job *job);
    /* Optional: makes valid inputs of buffers that arrive full of random bytes. */
    void (*fill)(const struct assay_job *job);
    /* Optional: fills the inputs from job->file. Without it, --input is refused. */
    void (*load)(const struct assay_job *job);
    void (*reference)(const struct assay_job *job);
    /* Optional: holds the reference to published answers; NULL, or what differs. */
    const char *(*vouch)(void);
};

enum assay_where { ASSAY_CORE, ASSAY_CORES, ASSAY_CUDA };

enum assay_role {
    ASSAY_OURS,       /* timed, and gates */
    ASSAY_PEER,       /* timed, and never gates */
    ASSAY_CHECK_ONLY, /* timed only when named */
};

/* Hooks of type int return 0 or, on ASSAY_CUDA, the cudaError_t of their own runtime. */
struct assay_variant {
    const char *suite; /* of this module or an earlier one */
    const char *name;
    enum assay_where where;
    enum assay_role role;
    int arg; /* lets one function serve several variants */

    /* NULL, or why the case is skipped. Sees no data and touches no device. */
    const char *(*declines)(const struct assay_job *job);
    /* Once a worker, and so once a device, before any other hook below. */
    int (*setup)(void);
    /* Once a case. The buffers have their addresses, but hold no data yet. */
    int (*scratch)(const struct assay_job *job, size_t *size);
    /* Timed. The only hook that is required. */
    int (*run)(const struct assay_job *job);
    /* Peers only: converts the result after the clock stops, on the same stream. One that needs
     * the inputs, or takes far longer than run, is timed with it. */
    int (*finish)(const struct assay_job *job);
};

struct assay_module {
    uint32_t abi;
    const struct assay_suite *suites;
    size_t suite_count;
    const struct assay_variant *variants;
    size_t variant_count;
};

#define ASSAY_ALL(array) (array), sizeof(array) / sizeof *(array)
#define ASSAY_NONE NULL, 0

/* Without extern "C", a const object in a .cu file is not exported. */
#ifdef __cplusplus
#define ASSAY_LINKAGE extern "C" __attribute__((visibility("default")))
#else
#define ASSAY_LINKAGE __attribute__((visibility("default")))
#endif

/* A plug-in names its module assay_plugin. */
#define ASSAY_MODULE(symbol, suites, variants) \
    ASSAY_LINKAGE const struct assay_module symbol = {ASSAY_ABI, suites, variants}

#ifdef __CUDACC__
#define ASSAY_ANYWHERE static inline __host__ __device__
#else
#define ASSAY_ANYWHERE static inline
#endif

/* The buffer in a slot. A slot that no job has fails the case. */
ASSAY_ANYWHERE const struct assay_buffer *assay_buffer_at(const struct assay_job *job,
                                                          long long slot)
{
#ifndef __CUDA_ARCH__
    if (slot < 0 || slot >= ASSAY_MAX_BUFFERS) {
        job->no_such_buffer(slot);
        __builtin_unreachable();
    }
#endif
    return &job->buffer[slot];
}

#define ASSAY_DATA(job, slot, type) ((type *)assay_buffer_at(job, slot)->data)

/* Word i of a numbered random stream: the same on every machine, for good. The harness fills
 * buffer n from stream n, so a suite's own streams are ASSAY_MAX_BUFFERS to 255. */
ASSAY_ANYWHERE uint64_t assay_random(uint64_t draw, unsigned stream, uint64_t i)
{
    uint64_t x = draw * 0xd1342543de82ef95U + ((uint64_t)stream << 56);
    x += (i + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static inline size_t assay_type_size(enum assay_type type)
{
    return type == ASSAY_U8                         ? 1
           : type == ASSAY_U16                      ? 2
           : type == ASSAY_U32 || type == ASSAY_F32 ? 4
                                                    : 8;
}

static inline size_t assay_bytes(const struct assay_buffer *buffer)
{
    return buffer->count * assay_type_size(buffer->type);
}

/* For plan: describes a buffer, and returns it so that a tolerance or per_item can be set. */
static inline struct assay_buffer *assay_declare(struct assay_job *job, int slot, const char *name,
                                                 enum assay_use use, enum assay_type type,
                                                 size_t count)
{
    struct assay_buffer *buffer = (struct assay_buffer *)assay_buffer_at(job, slot);
    buffer->name = name;
    buffer->use = use;
    buffer->type = type;
    buffer->count = count;
    return buffer;
}

/* A load hook for suites whose first buffer is the file's bytes, repeated to fill it. */
static inline void assay_load_bytes(const struct assay_job *job)
{
    uint8_t *to = ASSAY_DATA(job, 0, uint8_t);
    size_t size = assay_bytes(&job->buffer[0]);
    size_t done = size < job->file_size ? size : job->file_size;
    memcpy(to, job->file, done);
    for (; done && done < size; done *= 2)
        memcpy(to + done, to, done < size - done ? done : size - done);
}

#endif
