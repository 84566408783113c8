/* The real copy benchmark, linked with a stream.cu whose bounds checks are off by one. */
#include "kernels/cuda/launch.h"
#include "kernels/stream.h"

enum {
    BYTES = 20016
};

static const char *run(const BenchgateCall *call)
{
    return launch_copy(call->buffers[STREAM_OUT], call->buffers[STREAM_X], BYTES, call->stream);
}

void benchgate_register(BenchgateRegistry *registry)
{
    BenchgateBenchmark copy = stream_copy_benchmark(BENCHGATE_FP32, BYTES);
    copy.run = run;
    benchgate_add(registry, &copy);
}
