/*
 * The same benchmark on the CPU, to try the whole path on a machine with no GPU.
 *
 *     cc -O2 -shared -fPIC -I ../../kernels swiglu_cpu.c -o libswiglu_cpu.so -lm
 *     benchgate collect --device cpu --preset none --load ./libswiglu_cpu.so --check
 */
#include <benchgate.h>
#include <math.h>

enum {
    OUT,
    GATE,
    UP,
    WIDTH = 14336
};

static const char *run(const BenchgateCall *call)
{
    float *out = call->buffers[OUT];
    const float *gate = call->buffers[GATE];
    const float *up = call->buffers[UP];
    for (size_t i = 0; i < WIDTH; i++)
        out[i] = gate[i] / (1 + expf(-gate[i])) * up[i];
    return NULL;
}

static void reference(const BenchgateCall *call, size_t index, double *expected)
{
    double gate = call->input(call, GATE, index);
    *expected = gate * (1 + tanh(gate / 2)) / 2 * call->input(call, UP, index);
}

void benchgate_register(BenchgateRegistry *registry)
{
    BenchgateBenchmark benchmark = {
        .name = "swiglu",
        .params = "tokens=1,width=14336",
        .device = BENCHGATE_CPU,
        .buffers[OUT] = benchgate_output(BENCHGATE_FP32, WIDTH),
        .buffers[GATE] = benchgate_input(BENCHGATE_FP32, WIDTH, -4, 4),
        .buffers[UP] = benchgate_input(BENCHGATE_FP32, WIDTH, -1, 1),
        .bytes = 3 * WIDTH * sizeof(float),
        .run = run,
        .reference = reference,
    };
    benchgate_add(registry, &benchmark);
}
