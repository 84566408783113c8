/* Copy, triad and GEMM in fp32 on one core, for machines with no GPU. */
#include "kernels/stream.h"
#include "kernels/suite.h"

#include <string.h>

/* Four floats are one register on both x86-64 and AArch64, whatever the compiler's flags. */
typedef float Floats __attribute__((vector_size(16), may_alias));

enum {
    LANES = sizeof(Floats) / sizeof(float),
    TILE_ROWS = 2,
    TILE_COLUMNS = 4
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

/* Keeps a tile of sums in registers, so that each vector loaded is used more than once. */
static void multiply_tile(const Floats *a, const Floats *b, float *d, GemmShape shape)
{
    size_t depth = shape.k / LANES;
    Floats sums[TILE_ROWS][TILE_COLUMNS] = {0};
    for (size_t i = 0; i < depth; i++) {
#pragma GCC unroll 4
        for (size_t row = 0; row < TILE_ROWS; row++) {
#pragma GCC unroll 4
            for (size_t column = 0; column < TILE_COLUMNS; column++)
                sums[row][column] += a[row * depth + i] * b[column * depth + i];
        }
    }
    for (size_t row = 0; row < TILE_ROWS; row++) {
        for (size_t column = 0; column < TILE_COLUMNS; column++) {
            Floats sum = sums[row][column];
            d[row * shape.n + column] = sum[0] + sum[1] + sum[2] + sum[3];
        }
    }
}

/* Every dimension is a multiple of 4. */
static const char *run_gemm(const BenchgateCall *call)
{
    GemmShape shape = gemm_shape_of(call->benchmark);
    const Floats *a = call->buffers[GEMM_A];
    const Floats *b = call->buffers[GEMM_B];
    float *d = call->buffers[GEMM_D];
    size_t depth = shape.k / LANES;
    for (size_t row = 0; row < shape.m; row += TILE_ROWS) {
        for (size_t column = 0; column < shape.n; column += TILE_COLUMNS)
            multiply_tile(a + row * depth, b + column * depth, d + row * shape.n + column, shape);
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
    /* The quick sizes stay in a core's own cache, where the neighbours on a busy machine disturb them least.
     */
    static const struct {
        size_t bytes;
        size_t sides[4]; /* ends with 0 */
    } presets[] = {
        [SUITE_DEFAULT] = {64 << 20, {144, 400}},
        [SUITE_QUICK] = {128 << 10, {144}},
        [SUITE_FULL] = {256 << 20, {144, 400, 1040}},
        [SUITE_TINY] = {4112, {20}},
    };
    size_t bytes = presets[options->preset].bytes;
    add(registry, stream_copy_benchmark(BENCHGATE_FP32, bytes), run_copy);
    if (options->preset != SUITE_QUICK)
        add(registry, stream_triad_benchmark(BENCHGATE_FP32, bytes), run_triad);
    for (const size_t *side = presets[options->preset].sides; *side; side++) {
        GemmShape square = {*side, *side, *side, 1};
        add(registry, gemm_benchmark(BENCHGATE_FP32, square, NULL),
            options->naive_gemm ? run_naive_gemm : run_gemm);
    }
}
