/* The table of formats. Each is one file in formats/, which defines its row. */
#pragma once

#include "ingest/source.h"

typedef enum {
    FORMAT_BINARY, /* sees the bytes as they are */
    FORMAT_TEXT,   /* is the whole of a file */
    FORMAT_LOG,    /* is some lines of a file, which other formats may share */
    FORMAT_JSON,   /* is one document, of which a file may hold several */
    FORMAT_LOOSE,  /* is the whole of a file, but has no signature: tried when all else has failed */
} FormatKind;

typedef struct {
    const char *name;
    FormatKind kind;
    Repeats repeats;

    /* A JSON format has the second pair, and any other the first. Without a test, it must be asked for. */
    bool (*is_in_text)(Bytes text);
    bool (*read_text)(Source *source, Error *error);
    bool (*is_document)(const cJSON *root);
    bool (*read_document)(Source *source, const cJSON *root, Error *error);

    bool may_repeat_keys;
    bool is_printed; /* its tool prints it, so other text after a document is no sign of damage */
} Format;

/* In the order in which they are tried; ends with NULL. */
extern const Format *const FORMATS[];

bool format_find(const char *name, const Format **format, Error *error);

/* Made for `read` rules, and not in the table. */
extern const Format FORMAT_LINE_RULES;
extern const Format FORMAT_JSON_RULES;

extern const Format FORMAT_BENCHER;
extern const Format FORMAT_DIGEST;
extern const Format FORMAT_DLLOGGER;
extern const Format FORMAT_FT_GEMM;
extern const Format FORMAT_FT_LOG;
extern const Format FORMAT_GAB_CUSTOM;
extern const Format FORMAT_GAB_DATA;
extern const Format FORMAT_GAB_DATA_JSON;
extern const Format FORMAT_GENAI_PERF;
extern const Format FORMAT_GO_BENCH;
extern const Format FORMAT_GOOGLE_BENCHMARK;
extern const Format FORMAT_HISTORY_CSV;
extern const Format FORMAT_HYPERFINE;
extern const Format FORMAT_INFERENCEMAX_AGG;
extern const Format FORMAT_JMH;
extern const Format FORMAT_JUNIT;
extern const Format FORMAT_LAMBADA;
extern const Format FORMAT_LLAMA_BENCH;
extern const Format FORMAT_LM_EVAL;
extern const Format FORMAT_MEGATRON_GOLDEN;
extern const Format FORMAT_MEGATRON_INFERENCE;
extern const Format FORMAT_MEGATRON_LOG;
extern const Format FORMAT_METRICS_TXT;
extern const Format FORMAT_MLPERF_LOG;
extern const Format FORMAT_MLPERF_SUMMARY;
extern const Format FORMAT_NCCL_TESTS;
extern const Format FORMAT_NVBANDWIDTH;
extern const Format FORMAT_NVBANDWIDTH_JSON;
extern const Format FORMAT_NVBENCH;
extern const Format FORMAT_PADDLE_API;
extern const Format FORMAT_PYTEST_BENCHMARK;
extern const Format FORMAT_RUN_FILE;
extern const Format FORMAT_SACREBLEU;
extern const Format FORMAT_SACREBLEU_JSON;
extern const Format FORMAT_SERVING;
extern const Format FORMAT_TENSORBOARD;
extern const Format FORMAT_TRITON_CSV;
