/*
 * One whole transformer layer, forward, with its norms first as in GPT-2:
 *
 *     middle = x + attention(layer_norm(x) · Wqkv) · Wout
 *     out = middle + gelu(layer_norm(middle) · Wup) · Wdown
 *
 * Every product has a bias. It is eight launches: four of cuBLASLt and four of the kernels here.
 */
#pragma once

#include "kernels/model.h"

/* The order of the buffers. Weights are [outputs][inputs], and each is followed by its bias. */
enum {
    LAYER_OUT,
    LAYER_X,
    LAYER_NORM1_GAIN,
    LAYER_NORM1_BIAS,
    LAYER_NORM2_GAIN,
    LAYER_NORM2_BIAS,
    LAYER_QKV_WEIGHTS,
    LAYER_QKV_BIAS,
    LAYER_OUTPUT_WEIGHTS,
    LAYER_OUTPUT_BIAS,
    LAYER_UP_WEIGHTS,
    LAYER_UP_BIAS,
    LAYER_DOWN_WEIGHTS,
    LAYER_DOWN_BIAS,
    LAYER_NORMED, /* scratch from here on */
    LAYER_QKV,
    LAYER_CONTEXT,
    LAYER_MIDDLE,
    LAYER_INNER,
    LAYER_ACTIVATED,
};

BenchgateBenchmark layer_benchmark(BenchgateType type, ModelShape model);

/* One token's output. */
void layer_reference(const BenchgateCall *call, size_t first, double *expected);
