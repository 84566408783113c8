/* Doubles an array, once for each way of getting that wrong, and last of all rightly. */
#include "kernels/benchgate.h"

enum Fault {
    WRONG_ELEMENT,
    SHORT_GRID,
    CHANGES_INPUT,
    WORKS_ONCE,
    READS_PAST_END,
    WRITES_PAST_END,
    SHARED_OVERRUN,
    MISALIGNED,
    DIVERGENT_BARRIER,
    SHUFFLE_AFTER_EXIT,
    OVERSIZED_BLOCK,
    HOST_POINTER,
    HOST_READ,
    TRAP,
    SYNCHRONISES,
    NONE
};

static const char *const names[] = {"wrong_element",     "short_grid",
                                    "changes_input",     "works_once",
                                    "reads_past_end",    "writes_past_end",
                                    "shared_overrun",    "misaligned",
                                    "divergent_barrier", "shuffle_after_exit",
                                    "oversized_block",   "host_pointer",
                                    "host_read",         "trap",
                                    "synchronises",      "none"};

constexpr unsigned COUNT = 256;
constexpr unsigned THREADS = 64;

static __global__ void twice(float *out, float *x, Fault fault)
{
    __shared__ float staged[THREADS];
    unsigned i = blockIdx.x * THREADS + threadIdx.x;
    if (fault == SHUFFLE_AFTER_EXIT && threadIdx.x == 5)
        return;
    if (fault == TRAP)
        __trap();
    float *slot = staged + threadIdx.x + (fault == SHARED_OVERRUN);
    *slot = fault == MISALIGNED ? ((const float4 *)(x + 1))->x : x[i + (fault == READS_PAST_END)];
    __shfl_xor_sync(0xFFFFFFFF, 0.0F, 1);
    if (fault != DIVERGENT_BARRIER || threadIdx.x < 32)
        __syncthreads();
    out[i] = 2 * *slot + (fault == WRONG_ELEMENT && i == 77 ? 0.01F : 0);
    if (fault == WRITES_PAST_END)
        out[COUNT] = 0;
    if (fault == CHANGES_INPUT)
        x[i] = out[i];
}

static const char *run(const BenchgateCall *call)
{
    static float on_host[COUNT];
    static int runs;
    Fault fault = Fault(call->benchmark->dims[0]);
    float *out = (float *)call->buffers[0];
    float *x = fault == HOST_POINTER ? on_host : (float *)call->buffers[1];
    if (fault == WORKS_ONCE && runs++ > 0)
        return nullptr;
    if (fault == HOST_READ && x[0] > 1)
        return "an input is out of its range";
    twice<<<COUNT / THREADS - (fault == SHORT_GRID), fault == OVERSIZED_BLOCK ? 2048 : THREADS>>>(out, x,
                                                                                                  fault);
    cudaError_t code = fault == SYNCHRONISES ? cudaDeviceSynchronize() : cudaGetLastError();
    return code == cudaSuccess ? nullptr : cudaGetErrorString(code);
}

void benchgate_register(BenchgateRegistry *registry)
{
    for (size_t fault = 0; fault <= NONE; fault++) {
        BenchgateBenchmark benchmark = {};
        benchmark.name = names[fault];
        benchmark.buffers[0] = benchgate_output(BENCHGATE_FP32, COUNT);
        benchmark.buffers[1] = benchgate_input(BENCHGATE_FP32, COUNT, -1, 1);
        benchmark.run = run;
        benchmark.reference = [](const BenchgateCall *call, size_t i, double *expected) {
            *expected = 2 * call->input(call, 1, i);
        };
        benchmark.dims[0] = fault;
        benchgate_add(registry, &benchmark);
    }
}
