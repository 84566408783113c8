#include "gate/history/imports.h"

/* A series that a harness wrote itself. */
typedef struct NativeSeries {
    const Series *series;
    const Run *taken_in;       /* the imported run in which a series last took these params */
    struct NativeSeries *next; /* of the same name */
} NativeSeries;

typedef struct {
    Arena *arena;
    SeriesIndex seen;
    SeriesIndex names; /* without params */
    NativeSeries **by_name;
} NativeIndex;

static bool is_import(const Run *run)
{
    return pairs_get(&run->context, CONTEXT_LACKS_PARAMS) != NULL;
}

static Series without_params(const Series *series)
{
    Series bare = *series;
    bare.params = (Pairs){0};
    return bare;
}

static void add_series(NativeIndex *index, const Series *series)
{
    const size_t seen = index->seen.names.count;
    if (series_index_add(&index->seen, series) < seen)
        return;
    const Series bare = without_params(series);
    const size_t known = index->names.names.count;
    const size_t name = series_index_add(&index->names, &bare);
    if (name == known) {
        index->by_name = arena_grow(index->arena, index->by_name, known + 1, sizeof(NativeSeries *));
        index->by_name[name] = NULL;
    }
    const NativeSeries native = {.series = series, .next = index->by_name[name]};
    index->by_name[name] = arena_copy(index->arena, &native, 1, sizeof native);
}

static void add_runs(NativeIndex *index, const Runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        const Run *run = &runs->items[i];
        for (size_t k = 0; k < run->result_count && !is_import(run); k++)
            add_series(index, &run->results[k].series);
    }
}

static bool includes(const Pairs *all, const Pairs *some)
{
    for (size_t i = 0; i < some->count; i++) {
        if (!text_equal(pairs_get(all, some->items[i].key), some->items[i].value))
            return false;
    }
    return true;
}

/* NULL unless exactly one fits. */
static NativeSeries *find_native(NativeIndex *index, const Series *imported)
{
    const Series bare = without_params(imported);
    size_t name;
    if (!index->by_name || !series_index_find(&index->names, &bare, &name))
        return NULL;
    NativeSeries *found = NULL;
    for (NativeSeries *native = index->by_name[name]; native; native = native->next) {
        if (!includes(&native->series->params, &imported->params))
            continue;
        if (found)
            return NULL;
        found = native;
    }
    return found;
}

/* A run holds no series twice, so those that are already whole take their params first. */
static void complete_run(NativeIndex *index, Run *run)
{
    run->results = arena_copy(index->arena, run->results, run->result_count, sizeof *run->results);
    for (size_t i = 0; i < run->result_count; i++) {
        NativeSeries *native = find_native(index, &run->results[i].series);
        if (native && pairs_equal(&native->series->params, &run->results[i].series.params))
            native->taken_in = run;
    }
    for (size_t i = 0; i < run->result_count; i++) {
        NativeSeries *native = find_native(index, &run->results[i].series);
        if (native && native->taken_in != run) {
            run->results[i].series.params = native->series->params;
            run->results[i].series.id = native->series->id;
            native->taken_in = run;
        }
    }
}

Runs imports_complete(Arena *arena, const Runs *base, const Runs *candidate)
{
    size_t first = 0;
    while (first < base->count && !is_import(&base->items[first]))
        first++;
    if (first == base->count)
        return *base;

    NativeIndex index = {.arena = arena, .seen = series_index_new(arena), .names = series_index_new(arena)};
    add_runs(&index, base);
    add_runs(&index, candidate);
    const Runs completed = {arena_copy(arena, base->items, base->count, sizeof *base->items), base->count};
    for (size_t i = first; i < completed.count; i++) {
        if (is_import(&completed.items[i]))
            complete_run(&index, &completed.items[i]);
    }
    return completed;
}
