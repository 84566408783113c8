/* The built-in benchmarks. Registering them touches no device. */
#pragma once

#include "kernels/model.h"

typedef enum {
    SUITE_DEFAULT,
    SUITE_QUICK, /* one copy and one GEMM */
    SUITE_FULL,  /* more sizes, and every shape in every type */
    SUITE_TINY,  /* every kernel at small, awkward sizes: for sanitizers, not for speed */
    SUITE_NONE,  /* nothing but the models that were asked for */
} SuitePreset;

typedef struct {
    SuitePreset preset;
    bool naive_gemm;          /* the textbook loops in place of the tuned GEMM, under the same names */
    const ModelShape *models; /* in place of the preset's own */
    size_t model_count;
} SuiteOptions;

void suite_add_cpu(BenchgateRegistry *registry, const SuiteOptions *options);

/* Only in a build with CUDA. It may add a benchmark twice, when two models share a shape. */
void suite_add_cuda(BenchgateRegistry *registry, const SuiteOptions *options);
