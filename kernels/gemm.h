/*
 * Matrix products, for any device: D[m][n] = A[m][k] · B[n][k]ᵀ, row-major, as a linear layer computes it.
 * That is also the one layout which tensor cores take in fp8 and int8.
 */
#pragma once

#include "kernels/benchgate.h"

/* The order of the buffers. */
enum {
    GEMM_D,
    GEMM_A,
    GEMM_B
};

typedef struct {
    size_t m, n, k;
    size_t batch; /* of independent products, stored one after another */
} GemmShape;

/* fp8 gives bf16 and int8 gives int32; every other type gives itself. */
static inline BenchgateType gemm_output_type(BenchgateType type)
{
    if (type == BENCHGATE_FP8)
        return BENCHGATE_BF16;
    return type == BENCHGATE_INT8 ? BENCHGATE_INT32 : type;
}

/* `role` names a model's use of the shape, or is NULL. The caller sets `device` and `run`. */
BenchgateBenchmark gemm_benchmark(BenchgateType type, GemmShape shape, const char *role);

GemmShape gemm_shape_of(const BenchgateBenchmark *gemm);
