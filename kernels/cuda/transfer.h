/* What it costs to reach a GPU: copies over its links, and launches. */
#pragma once

#include "kernels/benchgate.h"

/* By the copy engines, with pinned host memory. A byte is counted once, as nvbandwidth counts it. */
BenchgateBenchmark transfer_benchmark(BenchgatePlace from, BenchgatePlace to, size_t size);

/* An empty kernel: one after another, or with the host waiting for each. */
BenchgateBenchmark transfer_launch_benchmark(bool waits);
