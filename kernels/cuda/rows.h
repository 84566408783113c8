/* The benchmarks of rows.cu, and their float64 arithmetic, which the references of larger kernels share. */
#pragma once

#include "kernels/cuda/launch.h"

BenchgateBenchmark rows_softmax_benchmark(Matrix matrix);
BenchgateBenchmark rows_layer_norm_benchmark(Matrix matrix);
BenchgateBenchmark rows_rms_norm_benchmark(Matrix matrix);
BenchgateBenchmark rows_bias_gelu_benchmark(Matrix matrix);

/* Copies `count` elements of an input, from `first` on. */
void rows_read(const BenchgateCall *call, int buffer, size_t first, double *values, size_t count);

/* These work in place. `gain` and `bias` are the numbers of input buffers. */
void rows_softmax(double *row, size_t columns);
void rows_layer_norm(const BenchgateCall *call, int gain, int bias, double *row, size_t columns);
void rows_bias_gelu(const BenchgateCall *call, int bias, double *row, size_t columns);
