/*
 * Register your own benchmarks with `benchgate collect --load LIBRARY`.
 *
 * Export benchgate_register() from a shared library and call benchgate_add() once for each benchmark.
 * The collector owns the buffers. It fills the inputs with random values, runs your code twice, compares each
 * output with your float64 reference, and only then times it. The built-in kernels use this same interface.
 *
 * The header is C11 and C++11, needs no CUDA, and there is nothing to link.
 */
#ifndef BENCHGATE_H
#define BENCHGATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BENCHGATE_ABI = 1,
    BENCHGATE_MAX_BUFFERS = 24,
    BENCHGATE_MAX_DIMS = 8,
    BENCHGATE_TEXT_SIZE = 200
};

typedef enum {
    BENCHGATE_CUDA,
    BENCHGATE_CPU
} BenchgateDevice;

typedef enum {
    BENCHGATE_FP32,
    BENCHGATE_TF32, /* stored as fp32 */
    BENCHGATE_FP16,
    BENCHGATE_BF16,
    BENCHGATE_FP8, /* E4M3 */
    BENCHGATE_INT8,
    BENCHGATE_INT32
} BenchgateType;

typedef enum {
    BENCHGATE_UNUSED,
    BENCHGATE_INPUT,  /* filled once with random values */
    BENCHGATE_OUTPUT, /* checked against the reference; at most one */
    BENCHGATE_SCRATCH /* neither filled nor checked */
} BenchgateRole;

typedef enum {
    BENCHGATE_ON_DEVICE,
    BENCHGATE_ON_HOST, /* pinned */
    BENCHGATE_ON_PEER  /* another GPU; the benchmark is skipped if none is in reach */
} BenchgatePlace;

/* Every buffer is aligned to 256 bytes. */
typedef struct {
    BenchgateRole role;
    BenchgateType type;
    size_t count;    /* of elements */
    float low, high; /* an input is uniform between these, then rounded to its type */
    BenchgatePlace place;
} BenchgateBuffer;

typedef struct BenchgateBenchmark BenchgateBenchmark;
typedef struct BenchgateCall BenchgateCall;

/* What each callback is given. */
struct BenchgateCall {
    const BenchgateBenchmark *benchmark;
    void *buffers[BENCHGATE_MAX_BUFFERS]; /* in the order of benchmark->buffers */
    void *stream;                         /* the cudaStream_t to launch on; NULL on the CPU */
    int compute_capability;               /* 90 for sm_90; 0 on the CPU */
    void *state;                          /* yours, from prepare until release */
    char note[BENCHGATE_TEXT_SIZE];       /* yours: stored with the result, e.g. the algorithm chosen */
    bool skipped;                         /* set by benchgate_skip() */

    /* Element `index` of input `buffer`, exactly as the device holds it. */
    double (*input)(const BenchgateCall *call, int buffer, size_t index);
};

/* Start from all zeros. Callbacks return NULL, or a message that says what went wrong. */
struct BenchgateBenchmark {
    const char *name;
    char params[BENCHGATE_TEXT_SIZE]; /* "dtype=bf16,rows=4096": with the name, the series' identity */
    BenchgateDevice device;
    BenchgateBuffer buffers[BENCHGATE_MAX_BUFFERS];

    /* Does the work once. On CUDA: launches on call->stream and does not wait. */
    const char *(*run)(const BenchgateCall *call);

    /* Computes `group` consecutive elements of the output, from `first` on, out of call->input(). */
    void (*reference)(const BenchgateCall *call, size_t first, double *expected);
    size_t group;     /* such as a row's length; it divides the output's count. 0 means 1 */
    double tolerance; /* of |error| / (|expected| + RMS of expected). 0 means the output type's default */

    double flops;       /* of one run, or 0 */
    double bytes;       /* the fewest that one run must read and write, or 0 */
    BenchgateType math; /* whose peak rate the FLOPs are held against */

    /* 0 times single runs on a cold cache. N times N runs back to back, launch costs included. */
    int batch;

    const char *(*prepare)(BenchgateCall *call); /* optional; untimed, once the inputs are filled */
    void (*release)(BenchgateCall *call);        /* optional; follows every prepare, even a failed one */
    size_t dims[BENCHGATE_MAX_DIMS];             /* yours */
    const void *user;                            /* yours */
};

typedef struct BenchgateRegistry BenchgateRegistry;
struct BenchgateRegistry {
    void (*add)(BenchgateRegistry *registry, int abi, const BenchgateBenchmark *benchmark);
};

/* You define this. It must not touch the GPU: the benchmarks run later, in a child process. */
__attribute__((visibility("default"))) void benchgate_register(BenchgateRegistry *registry);

/* Copies the benchmark and its name. */
static inline void benchgate_add(BenchgateRegistry *registry, const BenchgateBenchmark *benchmark)
{
    registry->add(registry, BENCHGATE_ABI, benchmark);
}

static inline BenchgateBuffer benchgate_input(BenchgateType type, size_t count, float low, float high)
{
    BenchgateBuffer buffer = {BENCHGATE_INPUT, type, count, low, high, BENCHGATE_ON_DEVICE};
    return buffer;
}

static inline BenchgateBuffer benchgate_output(BenchgateType type, size_t count)
{
    BenchgateBuffer buffer = {BENCHGATE_OUTPUT, type, count, 0, 0, BENCHGATE_ON_DEVICE};
    return buffer;
}

static inline BenchgateBuffer benchgate_scratch(BenchgateType type, size_t count)
{
    BenchgateBuffer buffer = {BENCHGATE_SCRATCH, type, count, 0, 0, BENCHGATE_ON_DEVICE};
    return buffer;
}

/* For prepare: `return benchgate_skip(call, "needs sm_90");` leaves the benchmark out without failing it. */
static inline const char *benchgate_skip(BenchgateCall *call, const char *reason)
{
    call->skipped = true;
    return reason;
}

#ifdef __cplusplus
}
#endif

#endif
