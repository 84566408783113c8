/*
 * The shape of a transformer, and the matrix products that follow from it. They are those which
 * FasterTransformer's bert_gemm and gpt_gemm tune, with a feed-forward size of four times the hidden size.
 */
#pragma once

#include "kernels/gemm.h"

enum {
    MODEL_MAX_GEMMS = 11,
    MODEL_FEED_FORWARD_FACTOR = 4,
    MODEL_VOCABULARY = 50264 /* GPT-2's 50,257 tokens, rounded up to a multiple of 8 */
};

typedef struct {
    size_t batch, sequence, heads, head_size;
    size_t tensor_parallel; /* how many GPUs share the heads; it divides `heads` */
    bool causal;            /* GPT; otherwise BERT */
    size_t vocabulary;
} ModelShape;

typedef struct {
    const char *role;
    GemmShape shape;
} ModelGemm;

/* Returns how many it wrote. */
size_t model_gemms(ModelShape model, ModelGemm gemms[MODEL_MAX_GEMMS]);

/* Starts a benchmark that has a model's shape: sets its name, params and dims. */
BenchgateBenchmark model_benchmark(const char *name, BenchgateType type, ModelShape model);

ModelShape model_shape_of(const BenchgateBenchmark *benchmark);
