#include "kernels/cuda/attention.h"

#include <stdlib.h>

#include "kernels/cuda/rows.h"
#include "kernels/element.h"

enum {
    OUT,
    QKV
};

double attention_flops(ModelShape model)
{
    double sequence = (double)model.sequence;
    double pairs = model.causal ? sequence * (sequence + 1) / 2 : sequence * sequence;
    return 4 * pairs * (double)(model.batch * model.heads * model.head_size);
}

const char *attention_check(BenchgateCall *call)
{
    size_t head_size = model_shape_of(call->benchmark).head_size;
    return head_size == 64 || head_size == 128 ? NULL
                                               : benchgate_skip(call, "needs a head size of 64 or 128");
}

static const char *run_attention(const BenchgateCall *call)
{
    return launch_attention(call->benchmark->math, model_shape_of(call->benchmark), call->buffers[OUT],
                            call->buffers[QKV], call->stream);
}

/* One head of one token. */
static void attention_reference(const BenchgateCall *call, size_t first, double *expected)
{
    ModelShape model = model_shape_of(call->benchmark);
    size_t hidden = model.heads * model.head_size;
    size_t token = first / hidden;
    size_t position = token % model.sequence;
    size_t keys = model.causal ? position + 1 : model.sequence;
    size_t first_key = (token - position) * 3 * hidden + hidden + first % hidden;
    double *weights = calloc(keys + model.head_size, sizeof *weights);
    if (!weights)
        return;
    double *query = weights + keys;
    rows_read(call, QKV, token * 3 * hidden + first % hidden, query, model.head_size);

    for (size_t key = 0; key < keys; key++) {
        for (size_t i = 0; i < model.head_size; i++)
            weights[key] += query[i] * call->input(call, QKV, first_key + key * 3 * hidden + i);
        weights[key] /= sqrt((double)model.head_size);
    }
    rows_softmax(weights, keys);
    for (size_t i = 0; i < model.head_size; i++) {
        expected[i] = 0;
        for (size_t key = 0; key < keys; key++)
            expected[i] += weights[key] * call->input(call, QKV, first_key + key * 3 * hidden + hidden + i);
    }
    free(weights);
}

BenchgateBenchmark attention_benchmark(BenchgateType type, ModelShape model)
{
    size_t count = model.batch * model.sequence * model.heads * model.head_size;
    BenchgateBenchmark attention = model_benchmark("attention", type, model);
    attention.buffers[OUT] = benchgate_output(type, count);
    /* Wide enough that the weights are far from uniform, and a wrong score shows. */
    attention.buffers[QKV] = benchgate_input(type, 3 * count, -2, 2);
    attention.prepare = attention_check;
    attention.run = run_attention;
    attention.reference = attention_reference;
    attention.group = model.head_size;
    attention.flops = attention_flops(model);
    attention.bytes = 4 * (double)(count * element_size(type));
    return attention;
}
