#include "kernels/cuda/layer.h"

#include <stdlib.h>

#include "kernels/cuda/attention.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/matmul.h"
#include "kernels/element.h"

enum {
    QKV,
    OUTPUT,
    UP,
    DOWN,
    PRODUCTS
};

/* Outputs and inputs are in multiples of the hidden size. */
static const struct {
    int weights, bias;
    size_t outputs, inputs;
} products[PRODUCTS] = {
    [QKV] = {LAYER_QKV_WEIGHTS, LAYER_QKV_BIAS, 3, 1},
    [OUTPUT] = {LAYER_OUTPUT_WEIGHTS, LAYER_OUTPUT_BIAS, 1, 1},
    [UP] = {LAYER_UP_WEIGHTS, LAYER_UP_BIAS, MODEL_FEED_FORWARD_FACTOR, 1},
    [DOWN] = {LAYER_DOWN_WEIGHTS, LAYER_DOWN_BIAS, 1, MODEL_FEED_FORWARD_FACTOR},
};

/* The reference rounds nothing on the way, and the layer rounds to its type after each of eight steps. */
static const double tolerances[] = {
    [BENCHGATE_FP32] = 2e-4, [BENCHGATE_FP16] = 8e-3, [BENCHGATE_BF16] = 5e-2};

static const char *prepare_layer(BenchgateCall *call)
{
    ModelShape model = model_shape_of(call->benchmark);
    size_t hidden = model.heads * model.head_size;
    if (MODEL_FEED_FORWARD_FACTOR * hidden > LAUNCH_MAX_COLUMNS)
        return benchgate_skip(call, "needs a hidden size of 8192 or less");
    Matmul **matmuls = call->state = calloc(PRODUCTS, sizeof *matmuls);
    const char *problem = matmuls ? attention_check(call) : "out of memory";
    for (int i = 0; !problem && i < PRODUCTS; i++) {
        GemmShape shape = {model.batch * model.sequence, products[i].outputs * hidden,
                           products[i].inputs * hidden, 1};
        const void *bias = i == UP ? NULL : call->buffers[products[i].bias]; /* GELU adds its own */
        problem = matmul_prepare(call, call->benchmark->math, shape, bias, &matmuls[i]);
    }
    /* Keeps the library's version, without the last product's algorithm. */
    call->note[strcspn(call->note, ",")] = '\0';
    return problem;
}

static void release_layer(BenchgateCall *call)
{
    Matmul **matmuls = call->state;
    for (int i = 0; matmuls && i < PRODUCTS; i++)
        matmul_free(matmuls[i]);
    free(matmuls);
}

static const char *multiply(const BenchgateCall *call, int product, int out, int in, const void *residual)
{
    Matmul *const *matmuls = call->state;
    return matmul_run(matmuls[product], call->buffers[out], call->buffers[in],
                      call->buffers[products[product].weights], residual, call->stream);
}

static const char *run_layer(const BenchgateCall *call)
{
    ModelShape model = model_shape_of(call->benchmark);
    Matrix tokens = {call->benchmark->math, model.batch * model.sequence, model.heads * model.head_size};
    Matrix inner = {tokens.type, tokens.rows, MODEL_FEED_FORWARD_FACTOR * tokens.columns};
    void *const *buffers = call->buffers;

    const char *problem =
        launch_layer_norm(tokens, buffers[LAYER_NORMED], buffers[LAYER_X], buffers[LAYER_NORM1_GAIN],
                          buffers[LAYER_NORM1_BIAS], call->stream);
    if (!problem)
        problem = multiply(call, QKV, LAYER_QKV, LAYER_NORMED, NULL);
    if (!problem)
        problem =
            launch_attention(tokens.type, model, buffers[LAYER_CONTEXT], buffers[LAYER_QKV], call->stream);
    if (!problem)
        problem = multiply(call, OUTPUT, LAYER_MIDDLE, LAYER_CONTEXT, buffers[LAYER_X]);
    if (!problem)
        problem = launch_layer_norm(tokens, buffers[LAYER_NORMED], buffers[LAYER_MIDDLE],
                                    buffers[LAYER_NORM2_GAIN], buffers[LAYER_NORM2_BIAS], call->stream);
    if (!problem)
        problem = multiply(call, UP, LAYER_INNER, LAYER_NORMED, NULL);
    if (!problem)
        problem = launch_bias_gelu(inner, buffers[LAYER_ACTIVATED], buffers[LAYER_INNER],
                                   buffers[LAYER_UP_BIAS], call->stream);
    return problem ? problem : multiply(call, DOWN, LAYER_OUT, LAYER_ACTIVATED, buffers[LAYER_MIDDLE]);
}

BenchgateBenchmark layer_benchmark(BenchgateType type, ModelShape model)
{
    size_t hidden = model.heads * model.head_size;
    size_t tokens = model.batch * model.sequence;
    size_t count = tokens * hidden;
    BenchgateBenchmark layer = model_benchmark("transformer_layer", type, model);
    BenchgateBuffer *buffers = layer.buffers;
    buffers[LAYER_OUT] = benchgate_output(type, count);
    buffers[LAYER_X] = benchgate_input(type, count, -1, 1);
    buffers[LAYER_NORM1_GAIN] = buffers[LAYER_NORM2_GAIN] = benchgate_input(type, hidden, 0.5F, 1.5F);
    buffers[LAYER_NORM1_BIAS] = buffers[LAYER_NORM2_BIAS] = benchgate_input(type, hidden, -0.5F, 0.5F);
    buffers[LAYER_NORMED] = buffers[LAYER_CONTEXT] = buffers[LAYER_MIDDLE] = benchgate_scratch(type, count);
    buffers[LAYER_QKV] = benchgate_scratch(type, 3 * count);
    buffers[LAYER_INNER] = buffers[LAYER_ACTIVATED] =
        benchgate_scratch(type, MODEL_FEED_FORWARD_FACTOR * count);

    layer.flops = attention_flops(model);
    for (int i = 0; i < PRODUCTS; i++) {
        size_t inputs = products[i].inputs * hidden;
        size_t outputs = products[i].outputs * hidden;
        /* Keeps the variance, so that every step matters to the output. */
        float range = sqrtf(3 / (float)inputs);
        buffers[products[i].weights] = benchgate_input(type, outputs * inputs, -range, range);
        buffers[products[i].bias] = benchgate_input(type, outputs, -0.5F, 0.5F);
        layer.flops += 2 * (double)tokens * (double)(outputs * inputs);
    }
    for (int i = 0; i < LAYER_NORMED; i++)
        layer.bytes += (double)(buffers[i].count * element_size(type));

    layer.prepare = prepare_layer;
    layer.run = run_layer;
    layer.release = release_layer;
    layer.reference = layer_reference;
    layer.group = hidden;
    layer.tolerance = tolerances[type];
    return layer;
}
