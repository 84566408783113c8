#include "kernels/stream.h"

#include <float.h>
#include <stdio.h>

#include "kernels/element.h"

static void copy_reference(const BenchgateCall *call, size_t first, double *expected)
{
    *expected = call->input(call, STREAM_X, first);
}

static void triad_reference(const BenchgateCall *call, size_t first, double *expected)
{
    *expected =
        call->input(call, STREAM_X, first) + (double)STREAM_SCALE * call->input(call, STREAM_Y, first);
}

BenchgateBenchmark stream_copy_benchmark(BenchgateType type, size_t size)
{
    size_t count = size / element_size(type);
    BenchgateBenchmark copy = {
        .name = "copy",
        .buffers[STREAM_OUT] = benchgate_output(type, count),
        .buffers[STREAM_X] = benchgate_input(type, count, -1, 1),
        .reference = copy_reference,
        .tolerance = DBL_MIN,
        .bytes = 2 * (double)size,
    };
    snprintf(copy.params, sizeof copy.params, "bytes=%zu,dtype=%s", size, element_name(type));
    return copy;
}

BenchgateBenchmark stream_triad_benchmark(BenchgateType type, size_t size)
{
    BenchgateBenchmark triad = stream_copy_benchmark(type, size);
    triad.name = "triad";
    triad.buffers[STREAM_Y] = triad.buffers[STREAM_X];
    triad.reference = triad_reference;
    triad.tolerance = 0;
    triad.flops = 2 * (double)triad.buffers[STREAM_OUT].count;
    triad.bytes = 3 * (double)size;
    return triad;
}
