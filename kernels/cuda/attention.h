/* The benchmark of attention.cu. */
#pragma once

#include "kernels/model.h"

BenchgateBenchmark attention_benchmark(BenchgateType type, ModelShape model);

/* Those of its two products. A causal mask halves them. */
double attention_flops(ModelShape model);

/* For a prepare function: skips a head size that there is no kernel for. */
const char *attention_check(BenchgateCall *call);
