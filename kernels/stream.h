/* Copy and triad, as in STREAM, for any device. Bytes are counted as read plus written. */
#pragma once

#include "kernels/benchgate.h"

/* The order of the buffers. Copy is out = x; triad is out = x + STREAM_SCALE * y. */
enum {
    STREAM_OUT,
    STREAM_X,
    STREAM_Y
};

#define STREAM_SCALE 3.0F

/* `size` is that of each buffer, in bytes. The caller sets `device` and `run`. */
BenchgateBenchmark stream_copy_benchmark(BenchgateType type, size_t size);
BenchgateBenchmark stream_triad_benchmark(BenchgateType type, size_t size);
