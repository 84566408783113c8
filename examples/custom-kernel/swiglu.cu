/*
 * A kernel of your own under benchgate: SwiGLU, out = silu(gate) * up, as in a Llama feed-forward block.
 *
 *     nvcc -O2 -arch=native -shared -Xcompiler -fPIC -I ../../kernels swiglu.cu -o libswiglu.so
 *     benchgate collect --preset none --load ./libswiglu.so --check
 */
#include <benchgate.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>

enum {
    OUT,
    GATE,
    UP
};

constexpr int THREADS = 256;

static __device__ float swiglu(float gate, float up)
{
    return gate / (1 + __expf(-gate)) * up;
}

static __global__ void swiglu_kernel(float4 *out, const float4 *gate, const float4 *up, size_t vectors)
{
    size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i >= vectors)
        return;
    float4 g = gate[i];
    float4 u = up[i];
    out[i] = make_float4(swiglu(g.x, u.x), swiglu(g.y, u.y), swiglu(g.z, u.z), swiglu(g.w, u.w));
}

/* What is timed. It launches on the collector's stream, and does not wait. */
static const char *run(const BenchgateCall *call)
{
    size_t vectors = call->benchmark->buffers[OUT].count / 4;
    unsigned blocks = (vectors + THREADS - 1) / THREADS;
    swiglu_kernel<<<blocks, THREADS, 0, cudaStream_t(call->stream)>>>(
        (float4 *)call->buffers[OUT], (const float4 *)call->buffers[GATE], (const float4 *)call->buffers[UP],
        vectors);
    cudaError_t code = cudaGetLastError();
    return code == cudaSuccess ? nullptr : cudaGetErrorString(code);
}

/* What one element should be, as plainly as it can be written. */
static void reference(const BenchgateCall *call, size_t index, double *expected)
{
    double gate = call->input(call, GATE, index);
    *expected = gate / (1 + exp(-gate)) * call->input(call, UP, index);
}

void benchgate_register(BenchgateRegistry *registry)
{
    const size_t width = 14336;
    const size_t token_counts[] = {1, 64, 4096};
    for (size_t tokens : token_counts) {
        size_t count = tokens * width;
        BenchgateBenchmark benchmark = {};
        benchmark.name = "swiglu";
        snprintf(benchmark.params, sizeof benchmark.params, "tokens=%zu,width=%zu", tokens, width);
        benchmark.buffers[OUT] = benchgate_output(BENCHGATE_FP32, count);
        benchmark.buffers[GATE] = benchgate_input(BENCHGATE_FP32, count, -4, 4);
        benchmark.buffers[UP] = benchgate_input(BENCHGATE_FP32, count, -1, 1);
        benchmark.bytes = 3.0 * count * sizeof(float);
        benchmark.run = run;
        benchmark.reference = reference;
        benchgate_add(registry, &benchmark);
    }
}
