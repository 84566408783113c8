/* Copy, triad and GEMM in fp32 on one core, for machines with no GPU. */
#include "kernels/stream.h"
#include "kernels/suite.h"

#include <string.h>

/* Four floats are one register on both x86-64 and AArch64, whatever the compiler's flags. */
typedef float Floats __attribute__((vector_size(16), may_alias));

enum {
    LANES = sizeof(Floats) / sizeof(float)
};

static const char *run_copy(const BenchgateCall *call)
{
    size_t count = call->benchmark->buffers[STREAM_OUT].count;
    memcpy(call->buffers[STREAM_OUT], call->buffers[STREAM_X], count * sizeof(float));
    return NULL;
}

static const char *run_triad(const BenchgateCall *call)
{
    Floats *out = call->buffers[STREAM_OUT];
    const Floats *x = call->buffers[STREAM_X];
    const Floats *y = call->buffers[STREAM_Y];
    size_t vectors = call->benchmark->buffers[STREAM_OUT].count / LANES;
    for (size_t i = 0; i < vectors; i++)
        out[i] = x[i] + STREAM_SCALE * y[i];
    return NULL;
}

/* One chain of additions, so its speed is set by their latency. A tiled product would be faster, but its time
 * doubles whenever a neighbour uses the core's other hardware thread, and this one's hardly moves. */
static float dot(const Floats *a, const Floats *b, size_t vectors)
{
    Floats sum = {0};
    for (size_t i = 0; i < vectors; i++)
        sum += a[i] * b[i];
    return sum[0] + sum[1] + sum[2] + sum[3];
}

/* k is a multiple of LANES. */
static const char *run_gemm(const BenchgateCall *call)
{
    GemmShape shape = gemm_shape_of(call->benchmark);
    const Floats *a = call->buffers[GEMM_A];
    const Floats *b = call->buffers[GEMM_B];
    float *d = call->buffers[GEMM_D];
    size_t depth = shape.k / LANES;
    for (size_t row = 0; row < shape.m; row++) {
        for (size_t column = 0; column < shape.n; column++)
            d[row * shape.n + column] = dot(a + row * depth, b + column * depth, depth);
    }
    return NULL;
}

/* The same sums in the worst order: the inner loop walks down the columns of both A and D. */
static const char *run_naive_gemm(const BenchgateCall *call)
{
    GemmShape shape = gemm_shape_of(call->benchmark);
    const float *a = call->buffers[GEMM_A];
    const float *b = call->buffers[GEMM_B];
    float *d = call->buffers[GEMM_D];
    memset(d, 0, shape.m * shape.n * sizeof *d);
    for (size_t i = 0; i < shape.k; i++) {
        for (size_t column = 0; column < shape.n; column++) {
            for (size_t row = 0; row < shape.m; row++)
                d[row * shape.n + column] += a[row * shape.k + i] * b[column * shape.k + i];
        }
    }
    return NULL;
}

static void add(BenchgateRegistry *registry, BenchgateBenchmark benchmark,
                const char *(*run)(const BenchgateCall *call))
{
    benchmark.device = BENCHGATE_CPU;
    benchmark.run = run;
    benchgate_add(registry, &benchmark);
}

void suite_add_cpu(BenchgateRegistry *registry, const SuiteOptions *options)
{
    /* The quick sizes stay in a core's own cache, where busy neighbours disturb them least. */
    static const struct {
        size_t bytes;
        GemmShape gemm;
    } presets[] = {
        [SUITE_DEFAULT] = {64 << 20, {256, 256, 256, 1}},
        [SUITE_QUICK] = {128 << 10, {16, 16, 4096, 1}},
        [SUITE_FULL] = {256 << 20, {512, 512, 512, 1}},
        [SUITE_TINY] = {4112, {5, 7, 20, 1}},
    };
    if (options->preset == SUITE_NONE)
        return;
    size_t bytes = presets[options->preset].bytes;
    add(registry, stream_copy_benchmark(BENCHGATE_FP32, bytes), run_copy);
    if (options->preset != SUITE_QUICK)
        add(registry, stream_triad_benchmark(BENCHGATE_FP32, bytes), run_triad);
    add(registry, gemm_benchmark(BENCHGATE_FP32, presets[options->preset].gemm, NULL),
        options->naive_gemm ? run_naive_gemm : run_gemm);
}
