#include "kernels/model.h"

#include <stdio.h>

#include "kernels/element.h"

size_t model_gemms(ModelShape model, ModelGemm gemms[MODEL_MAX_GEMMS])
{
    size_t tokens = model.batch * model.sequence;
    size_t hidden = model.heads * model.head_size;
    size_t share = hidden / model.tensor_parallel;
    size_t inner = MODEL_FEED_FORWARD_FACTOR * share;
    size_t all_heads = model.batch * model.heads / model.tensor_parallel;
    GemmShape scores = {model.sequence, model.sequence, model.head_size, all_heads};
    GemmShape context = {model.sequence, model.head_size, model.sequence, all_heads};

    const ModelGemm bert[] = {
        {"bert.projection", {tokens, share, hidden, 1}},
        {"bert.qkv", {tokens, share, hidden, 3}},
        {"bert.scores", scores},
        {"bert.context", context},
        {"bert.output", {tokens, hidden, share, 1}},
        {"bert.ffn_up", {tokens, inner, hidden, 1}},
        {"bert.ffn_down", {tokens, hidden, inner, 1}},
    };
    const ModelGemm gpt[] = {
        {"gpt.prefill.qkv", {tokens, 3 * share, hidden, 1}},
        {"gpt.prefill.scores", scores},
        {"gpt.prefill.context", context},
        {"gpt.prefill.output", {tokens, hidden, share, 1}},
        {"gpt.prefill.ffn_up", {tokens, inner, hidden, 1}},
        {"gpt.prefill.ffn_down", {tokens, hidden, inner, 1}},
        {"gpt.decode.qkv", {model.batch, 3 * share, hidden, 1}},
        {"gpt.decode.output", {model.batch, hidden, share, 1}},
        {"gpt.decode.ffn_up", {model.batch, inner, hidden, 1}},
        {"gpt.decode.ffn_down", {model.batch, hidden, inner, 1}},
        {"gpt.decode.logits", {model.batch, model.vocabulary / model.tensor_parallel, hidden, 1}},
    };
    size_t size = model.causal ? sizeof gpt : sizeof bert;
    memcpy(gemms, model.causal ? gpt : bert, size);
    return size / sizeof *gemms;
}

BenchgateBenchmark model_benchmark(const char *name, BenchgateType type, ModelShape model)
{
    BenchgateBenchmark benchmark = {
        .name = name,
        .math = type,
        .dims = {model.batch, model.sequence, model.heads, model.head_size, model.causal},
    };
    snprintf(benchmark.params, sizeof benchmark.params,
             "batch=%zu,dtype=%s,head_size=%zu,heads=%zu,mask=%s,sequence=%zu", model.batch,
             element_name(type), model.head_size, model.heads, model.causal ? "causal" : "none",
             model.sequence);
    return benchmark;
}

ModelShape model_shape_of(const BenchgateBenchmark *benchmark)
{
    const size_t *dims = benchmark->dims;
    return (ModelShape){dims[0], dims[1], dims[2], dims[3], 1, dims[4] != 0, 0};
}
