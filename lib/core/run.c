#include "lib/core/run.h"

static const char *const KIND_NAMES[] = {
    [RUN_BASE] = "base",
    [RUN_PR] = "pr",
    [RUN_PAIRED] = "paired",
};

const char *run_kind_name(RunKind kind)
{
    return KIND_NAMES[kind];
}

bool run_kind_parse(const char *name, RunKind *kind)
{
    for (RunKind candidate = RUN_BASE; candidate <= RUN_PAIRED; candidate++) {
        if (text_equal(name, KIND_NAMES[candidate])) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}

Result *run_add_result(Arena *arena, Run *run, const Result *result)
{
    Result copy = *result;
    run->results = arena_grow(arena, run->results, run->result_count + 1, sizeof *run->results);
    run->results[run->result_count] = copy;
    return &run->results[run->result_count++];
}

Run *runs_add(Arena *arena, Runs *runs, const Run *run)
{
    Run copy = *run;
    runs->items = arena_grow(arena, runs->items, runs->count + 1, sizeof *runs->items);
    runs->items[runs->count] = copy;
    return &runs->items[runs->count++];
}
