#include "kernels/cuda/transfer.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

#include "kernels/cuda/launch.h"
#include "kernels/stream.h"

enum {
    LAUNCHES_PER_SAMPLE = 100
};

static const char *problem_of(cudaError_t code)
{
    return code == cudaSuccess ? NULL : cudaGetErrorString(code);
}

static const char *run_transfer(const BenchgateCall *call)
{
    return problem_of(cudaMemcpyAsync(call->buffers[STREAM_OUT], call->buffers[STREAM_X],
                                      (size_t)call->benchmark->bytes, cudaMemcpyDefault, call->stream));
}

BenchgateBenchmark transfer_benchmark(BenchgatePlace from, BenchgatePlace to, size_t size)
{
    static const char *const places[] = {"device", "host", "peer"};
    BenchgateBenchmark transfer = stream_copy_benchmark(BENCHGATE_FP32, size);
    transfer.name = "transfer";
    transfer.buffers[STREAM_X].place = from;
    transfer.buffers[STREAM_OUT].place = to;
    transfer.run = run_transfer;
    transfer.bytes = (double)size;
    snprintf(transfer.params, sizeof transfer.params, "bytes=%zu,from=%s,to=%s", size, places[from],
             places[to]);
    return transfer;
}

static const char *run_launch(const BenchgateCall *call)
{
    return launch_nothing(call->stream);
}

static const char *run_round_trip(const BenchgateCall *call)
{
    const char *problem = launch_nothing(call->stream);
    return problem ? problem : problem_of(cudaStreamSynchronize(call->stream));
}

BenchgateBenchmark transfer_launch_benchmark(bool waits)
{
    BenchgateBenchmark launch = {
        .name = "launch",
        .run = waits ? run_round_trip : run_launch,
        .batch = LAUNCHES_PER_SAMPLE,
    };
    snprintf(launch.params, sizeof launch.params, "mode=%s", waits ? "round_trip" : "queued");
    return launch;
}
