#include "kernels/gemm.h"

#include <stdio.h>

#include "kernels/element.h"

GemmShape gemm_shape_of(const BenchgateBenchmark *gemm)
{
    return (GemmShape){gemm->dims[0], gemm->dims[1], gemm->dims[2], gemm->dims[3]};
}

static void gemm_reference(const BenchgateCall *call, size_t first, double *expected)
{
    GemmShape shape = gemm_shape_of(call->benchmark);
    size_t a_row = first / shape.n;
    size_t b_row = a_row / shape.m * shape.n + first % shape.n;
    double sum = 0;
    for (size_t i = 0; i < shape.k; i++)
        sum +=
            call->input(call, GEMM_A, a_row * shape.k + i) * call->input(call, GEMM_B, b_row * shape.k + i);
    *expected = sum;
}

BenchgateBenchmark gemm_benchmark(BenchgateType type, GemmShape shape, const char *role)
{
    BenchgateType output_type = gemm_output_type(type);
    float range = type == BENCHGATE_INT8 ? 127 : 1;
    size_t a_count = shape.batch * shape.m * shape.k;
    size_t b_count = shape.batch * shape.n * shape.k;
    size_t d_count = shape.batch * shape.m * shape.n;
    BenchgateBenchmark gemm = {
        .name = "gemm",
        .buffers[GEMM_D] = benchgate_output(output_type, d_count),
        .buffers[GEMM_A] = benchgate_input(type, a_count, -range, range),
        .buffers[GEMM_B] = benchgate_input(type, b_count, -range, range),
        .reference = gemm_reference,
        .flops = 2 * (double)d_count * (double)shape.k,
        .bytes = (double)((a_count + b_count) * element_size(type) + d_count * element_size(output_type)),
        .math = type,
        .dims = {shape.m, shape.n, shape.k, shape.batch},
    };
    char batch[32] = "";
    if (shape.batch > 1)
        snprintf(batch, sizeof batch, "batch=%zu,", shape.batch);
    snprintf(gemm.params, sizeof gemm.params, "%sdtype=%s,k=%zu,m=%zu,n=%zu%s%s", batch, element_name(type),
             shape.k, shape.m, shape.n, role ? ",role=" : "", role ? role : "");
    return gemm;
}
