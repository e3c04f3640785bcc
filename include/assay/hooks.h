/* What hooks call: buffers and parameters by name, elements as doubles, random numbers, and failing
 * with a message. Part of assay.h, which includes it last. */
#ifndef ASSAY_HOOKS_H
#define ASSAY_HOOKS_H

#include "../assay.h"

/* A buffer's slot is its index in job->buffer. Asking for a slot or a name that the job lacks fails
 * the case. */

ASSAY_ANYWHERE const struct assay_buffer *assay_buffer_at(const struct assay_job *job,
                                                          long long slot)
{
#ifndef __CUDA_ARCH__
    if (slot < 0 || slot >= ASSAY_BUFFER_SLOTS) {
        job->misuse("buffer %lld is out of range: a job has buffers 0 to %d", slot,
                    ASSAY_BUFFER_SLOTS - 1);
        __builtin_unreachable();
    }
#endif
    return &job->buffer[slot];
}

static inline const struct assay_buffer *assay_buffer_named(const struct assay_job *job,
                                                            const char *name)
{
    for (int i = 0; i < ASSAY_BUFFER_SLOTS; i++) {
        if (job->buffer[i].name && strcmp(job->buffer[i].name, name) == 0)
            return &job->buffer[i];
    }
    job->misuse("there is no buffer '%s'", name);
    __builtin_unreachable();
}

static inline struct assay_value assay_value_of(const struct assay_job *job, const char *name)
{
    for (int i = 0; i < ASSAY_MAX_PARAMS && job->param_name[i]; i++) {
        if (strcmp(job->param_name[i], name) == 0)
            return job->param[i];
    }
    job->misuse("there is no axis or parameter '%s'", name);
    __builtin_unreachable();
}

static inline double assay_value_real(struct assay_value value)
{
    return value.word == ASSAY_DOUBLE ? assay_double_of_bits(value.lo) : (double)value.lo;
}

/* The value of any numeric parameter, also a negative or fractional one. */
static inline double assay_real(const struct assay_job *job, const char *name)
{
    return assay_value_real(assay_value_of(job, name));
}

/* The length of an axis, or the value of any other parameter that is a whole number from 0 up. */
static inline size_t assay_axis(const struct assay_job *job, const char *name)
{
    const struct assay_value value = assay_value_of(job, name);
    if (value.word == ASSAY_DOUBLE)
        job->misuse("%s may be negative or fractional, so it is read with assay_real", name);
    return (size_t)value.lo;
}

/* ASSAY_BUFFER(job, "x") is a buffer, by its name or its slot. */
#ifdef __cplusplus
extern "C++" {
template <class Slot>
ASSAY_ANYWHERE const assay_buffer *assay_find_buffer(const assay_job *job, Slot slot)
{
    return assay_buffer_at(job, slot);
}
static inline const assay_buffer *assay_find_buffer(const assay_job *job, const char *name)
{
    return assay_buffer_named(job, name);
}
}
#define ASSAY_BUFFER(job, key) assay_find_buffer(job, key)
#else
#define ASSAY_BUFFER(job, key)            \
    _Generic((key),                       \
        char *: assay_buffer_named,       \
        const char *: assay_buffer_named, \
        default: assay_buffer_at)(job, key)
#endif

/* Its data, as a pointer to `type`. */
#define ASSAY_DATA(job, key, type) ((type *)ASSAY_BUFFER(job, key)->data)

ASSAY_ANYWHERE size_t assay_bytes(const struct assay_buffer *buffer)
{
    return buffer->count * assay_type_size(buffer->type);
}

/* Element i of a buffer of any type, as a double. Each branch of the switch has a constant type, so
 * its conversion compiles to a few instructions. The bytes are copied, which breaks no aliasing
 * rule. */
__attribute__((flatten)) ASSAY_ANYWHERE double assay_get(const struct assay_buffer *buffer,
                                                         size_t i)
{
    uint64_t bits = 0;
#define ASSAY_GET_CASE(constant, name, size, is_signed, exponent)        \
    case constant:                                                       \
        memcpy(&bits, (const uint8_t *)buffer->data + i * (size), size); \
        return assay_decode(constant, bits);
    switch (buffer->type) {
        ASSAY_TYPES(ASSAY_GET_CASE)
    default:
        return 0;
    }
}

/* Stores a value as element i, rounded as by assay_encode. */
__attribute__((flatten)) ASSAY_ANYWHERE void assay_set(const struct assay_buffer *buffer, size_t i,
                                                       double value)
{
    uint64_t bits;
#define ASSAY_SET_CASE(constant, name, size, is_signed, exponent)  \
    case constant:                                                 \
        bits = assay_encode(constant, value);                      \
        memcpy((uint8_t *)buffer->data + i * (size), &bits, size); \
        break;
    switch (buffer->type) {
        ASSAY_TYPES(ASSAY_SET_CASE)
    default:
        break;
    }
}

/* Word i of a numbered random stream, the same on every machine and in every release. The harness
 * fills buffers from streams 0 to 7, so a suite's own are ASSAY_FIRST_STREAM to 255. */
ASSAY_ANYWHERE uint64_t assay_random(uint64_t draw, unsigned stream, uint64_t i)
{
    uint64_t x = draw * 0xd1342543de82ef95U + ((uint64_t)stream << 56);
    x += (i + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

/* For plan: a buffer that can be changed, such as one that the signature has declared. */
#define ASSAY_AMEND(job, key) ((struct assay_buffer *)ASSAY_BUFFER(job, key))

/* For plan: describes a buffer, and returns it so that its other members can be set. */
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

/* Where assay_fail leaves its message. Each plug-in has one, however many files it has. */
enum { ASSAY_MESSAGE_SIZE = 256 };
#ifdef __cplusplus
extern "C" {
#endif
extern char assay_message[ASSAY_MESSAGE_SIZE];
__attribute__((weak, visibility("default"))) char assay_message[ASSAY_MESSAGE_SIZE];
#ifdef __cplusplus
}
#endif

/* `return assay_fail("cuBLAS gave status %d", status);` fails a hook with its own message. */
__attribute__((format(printf, 1, 2))) static inline int assay_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    __builtin_vsnprintf(assay_message, sizeof assay_message, format, args);
    va_end(args);
    return -1;
}

#ifdef __cplusplus
extern "C++" {
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

/* assay_type_of<T>::value is the constant for a C++ type. */
template <class T> struct assay_type_of;
#define ASSAY_TYPE_OF(cpp_type, constant)                  \
    template <> struct assay_type_of<cpp_type> {           \
        static constexpr enum assay_type value = constant; \
    }
ASSAY_TYPE_OF(uint8_t, ASSAY_U8);
ASSAY_TYPE_OF(uint16_t, ASSAY_U16);
ASSAY_TYPE_OF(uint32_t, ASSAY_U32);
ASSAY_TYPE_OF(uint64_t, ASSAY_U64);
ASSAY_TYPE_OF(float, ASSAY_F32);
ASSAY_TYPE_OF(double, ASSAY_F64);
ASSAY_TYPE_OF(int8_t, ASSAY_I8);
ASSAY_TYPE_OF(int16_t, ASSAY_I16);
ASSAY_TYPE_OF(int32_t, ASSAY_I32);
ASSAY_TYPE_OF(int64_t, ASSAY_I64);
ASSAY_TYPE_OF(__half, ASSAY_F16);
ASSAY_TYPE_OF(__nv_bfloat16, ASSAY_BF16);
ASSAY_TYPE_OF(__nv_fp8_e4m3, ASSAY_F8E4M3);
ASSAY_TYPE_OF(__nv_fp8_e5m2, ASSAY_F8E5M2);

/* Calls hook(T()), for the one of the listed types that is the job's T, and returns its status:
 *
 *   return assay_dispatch<__half, float>(job, [&](auto zero) { return run<decltype(zero)>(job); });
 */
template <class T, class... Others, class Hook>
static int assay_dispatch(const assay_job *job, Hook hook)
{
    if (job->type == assay_type_of<T>::value)
        return hook(T());
    if constexpr (sizeof...(Others) > 0)
        return assay_dispatch<Others...>(job, hook);
    else
        return assay_fail("it has no code for %s", assay_format_of(job->type).name);
}
}
#endif

#endif
