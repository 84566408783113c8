#include "kernels/cuda/rows.h"

#include <stdio.h>

#include "kernels/element.h"

enum {
    OUT,
    X,
    GAIN,
    BIAS
};

void rows_read(const BenchgateCall *call, int buffer, size_t first, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = call->input(call, buffer, first + i);
}

void rows_softmax(double *row, size_t columns)
{
    double largest = -INFINITY;
    for (size_t i = 0; i < columns; i++)
        largest = fmax(largest, row[i]);
    double sum = 0;
    for (size_t i = 0; i < columns; i++) {
        row[i] = exp(row[i] - largest);
        sum += row[i];
    }
    for (size_t i = 0; i < columns; i++)
        row[i] /= sum;
}

static void rms_norm(const BenchgateCall *call, int gain, double *row, size_t columns)
{
    double squares = 0;
    for (size_t i = 0; i < columns; i++)
        squares += row[i] * row[i];
    double scale = 1 / sqrt(squares / (double)columns + (double)LAUNCH_NORM_EPSILON);
    for (size_t i = 0; i < columns; i++)
        row[i] *= scale * call->input(call, gain, i);
}

void rows_layer_norm(const BenchgateCall *call, int gain, int bias, double *row, size_t columns)
{
    double sum = 0;
    for (size_t i = 0; i < columns; i++)
        sum += row[i];
    for (size_t i = 0; i < columns; i++)
        row[i] -= sum / (double)columns;
    rms_norm(call, gain, row, columns);
    for (size_t i = 0; i < columns; i++)
        row[i] += call->input(call, bias, i);
}

void rows_bias_gelu(const BenchgateCall *call, int bias, double *row, size_t columns)
{
    for (size_t i = 0; i < columns; i++) {
        double x = row[i] + call->input(call, bias, i);
        row[i] = x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
    }
}

static Matrix matrix_of(const BenchgateCall *call)
{
    const BenchgateBenchmark *benchmark = call->benchmark;
    return (Matrix){benchmark->buffers[X].type, benchmark->buffers[X].count / benchmark->group,
                    benchmark->group};
}

static const char *run_softmax(const BenchgateCall *call)
{
    return launch_softmax(matrix_of(call), call->buffers[OUT], call->buffers[X], call->stream);
}

static void softmax_reference(const BenchgateCall *call, size_t first, double *expected)
{
    rows_read(call, X, first, expected, call->benchmark->group);
    rows_softmax(expected, call->benchmark->group);
}

static const char *run_layer_norm(const BenchgateCall *call)
{
    void *const *buffers = call->buffers;
    return launch_layer_norm(matrix_of(call), buffers[OUT], buffers[X], buffers[GAIN], buffers[BIAS],
                             call->stream);
}

static void layer_norm_reference(const BenchgateCall *call, size_t first, double *expected)
{
    rows_read(call, X, first, expected, call->benchmark->group);
    rows_layer_norm(call, GAIN, BIAS, expected, call->benchmark->group);
}

static const char *run_rms_norm(const BenchgateCall *call)
{
    return launch_rms_norm(matrix_of(call), call->buffers[OUT], call->buffers[X], call->buffers[GAIN],
                           call->stream);
}

static void rms_norm_reference(const BenchgateCall *call, size_t first, double *expected)
{
    rows_read(call, X, first, expected, call->benchmark->group);
    rms_norm(call, GAIN, expected, call->benchmark->group);
}

static const char *run_bias_gelu(const BenchgateCall *call)
{
    return launch_bias_gelu(matrix_of(call), call->buffers[OUT], call->buffers[X], call->buffers[BIAS],
                            call->stream);
}

static void bias_gelu_reference(const BenchgateCall *call, size_t first, double *expected)
{
    rows_read(call, X, first, expected, call->benchmark->group);
    rows_bias_gelu(call, BIAS, expected, call->benchmark->group);
}

/* The input's mean is not zero, or a LayerNorm that forgot to subtract it would pass. */
static BenchgateBenchmark row_benchmark(const char *name, Matrix matrix, double flops_per_element)
{
    size_t count = matrix.rows * matrix.columns;
    BenchgateBenchmark benchmark = {
        .name = name,
        .buffers[OUT] = benchgate_output(matrix.type, count),
        .buffers[X] = benchgate_input(matrix.type, count, -3, 5),
        .group = matrix.columns,
        .flops = flops_per_element * (double)count,
        .bytes = 2 * (double)(count * element_size(matrix.type)),
    };
    snprintf(benchmark.params, sizeof benchmark.params, "columns=%zu,dtype=%s,rows=%zu", matrix.columns,
             element_name(matrix.type), matrix.rows);
    return benchmark;
}

static void add_weights(BenchgateBenchmark *benchmark, int buffer, float low, float high)
{
    BenchgateType type = benchmark->buffers[X].type;
    benchmark->buffers[buffer] = benchgate_input(type, benchmark->group, low, high);
    benchmark->bytes += (double)(benchmark->group * element_size(type));
}

/* FLOPs count each comparison, exponential and division as one. */
BenchgateBenchmark rows_softmax_benchmark(Matrix matrix)
{
    BenchgateBenchmark benchmark = row_benchmark("softmax", matrix, 5);
    benchmark.run = run_softmax;
    benchmark.reference = softmax_reference;
    return benchmark;
}

BenchgateBenchmark rows_layer_norm_benchmark(Matrix matrix)
{
    BenchgateBenchmark benchmark = row_benchmark("layer_norm", matrix, 7);
    add_weights(&benchmark, GAIN, 0.5F, 1.5F);
    add_weights(&benchmark, BIAS, -1, 1);
    benchmark.run = run_layer_norm;
    benchmark.reference = layer_norm_reference;
    return benchmark;
}

BenchgateBenchmark rows_rms_norm_benchmark(Matrix matrix)
{
    BenchgateBenchmark benchmark = row_benchmark("rms_norm", matrix, 4);
    add_weights(&benchmark, GAIN, 0.5F, 1.5F);
    benchmark.run = run_rms_norm;
    benchmark.reference = rms_norm_reference;
    return benchmark;
}

BenchgateBenchmark rows_bias_gelu_benchmark(Matrix matrix)
{
    BenchgateBenchmark benchmark = row_benchmark("bias_gelu", matrix, 10);
    add_weights(&benchmark, BIAS, -1, 1);
    benchmark.run = run_bias_gelu;
    benchmark.reference = bias_gelu_reference;
    return benchmark;
}
