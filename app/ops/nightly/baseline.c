#include "app/ops/nightly/baseline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "regress/judge.h"
#include "store/results/key.h"
#include "store/results/runs_load.h"

static int compare_by_id(const void *left, const void *right)
{
    return key_compare_ids(&((const Result *)left)->series.id, &((const Result *)right)->series.id);
}

static bool is_among(const RunIds *ids, int64_t id)
{
    for (size_t i = ids->count; i-- > 0;) {
        if (ids->items[i] == id)
            return true;
    }
    return false;
}

/* A run with the last value of each series that the `recent` runs have measured, sorted by id. */
static Run repeat_last_values(Arena *arena, const Runs *history, const RunIds *recent)
{
    Arena *scratch = arena_new();
    SeriesIndex seen = series_index_new(scratch);
    Run repeat = {.origin.kind = RUN_PR};
    const Result *all_seen = NULL; /* runs mostly share their series with the one before */
    for (size_t number = history->count; number-- > 0;) {
        const Run *run = &history->items[number];
        if (run->results == all_seen || !is_among(recent, run->id))
            continue;
        all_seen = run->results;
        for (size_t i = 0; i < run->result_count; i++) {
            const Result last = {.series = run->results[i].series, .value = run_value(run, i)};
            if (isnan(last.value) || run->results[i].error)
                all_seen = NULL;
            else if (series_index_add(&seen, &last.series) == repeat.result_count)
                run_add_result(arena, &repeat, &last);
        }
    }
    arena_free(scratch);
    if (repeat.result_count > 1)
        qsort(repeat.results, repeat.result_count, sizeof *repeat.results, compare_by_id);
    return repeat;
}

/*
 * The level, noise and smallest detectable change of each series, as a check would compute them now.
 * `history` is what a check would be given. The engine is asked about a PR that repeats each series' last
 * value, so the two cannot disagree.
 */
static SeriesLevels levels_measure(Arena *arena, const Runs *history, const RunIds *recent,
                                   const Policy *policy)
{
    Run unchanged = repeat_last_values(arena, history, recent);
    const JudgeInput input = {.policy = policy, .history = *history, .candidate = {&unchanged, 1}};
    Notes unread = {0};
    const SeriesStates states = judge(arena, &input, &unread);

    SeriesLevels levels = {.items = arena_array(arena, states.count, sizeof *levels.items)};
    for (size_t i = 0; i < states.count; i++) {
        const SeriesVerdict *row = &states.items[i].verdict;
        if (row->points > 0)
            levels.items[levels.count++] =
                (SeriesLevel){row->series.id, row->baseline, row->noise, row->detectable, row->points};
    }
    return levels;
}

bool baseline_plan(const Call *call, const BranchHistory *branch, Baseline *baseline, Error *error)
{
    if (!runs_recent(&call->project, &branch->chain.commits, STATS_MOST_POINTS, &baseline->runs, error))
        return false;
    Buffer inputs = buffer_new(call->arena);
    buffer_format(&inputs, "engine %d, config %" PRId64 ", runs", JUDGE_ENGINE_VERSION, branch->stored.id);
    for (size_t i = 0; i < baseline->runs.count; i++)
        buffer_format(&inputs, " %" PRId64, baseline->runs.items[i]);

    /* A rename changes which series there are, though no run changes. */
    buffer_add(&inputs, ", renames");
    if (!series_write_renames(&call->project, &inputs, error))
        return false;
    baseline->commit = branch->chain.commits.items[0];
    baseline->key = key_of_text(call->arena, inputs.data);
    return true;
}

bool baseline_make(const Call *call, const BranchHistory *branch, Baseline *baseline, SeriesLevels *levels,
                   Error *error)
{
    const Config *config;
    if (!config_parse(call->session.configs, CONFIG_FILE_NAME, branch->stored.text, &config, error))
        return false;

    /* Only the levels outlast this. */
    Project scratch = call->project;
    scratch.arena = arena_new();
    Runs history;
    const bool ok = runs_load_history(&scratch, &baseline->runs, STATS_FEW_POINTS, &history, error);
    if (ok) {
        *levels = levels_measure(scratch.arena, &history, &branch->runs, &config->policy);
        levels->items = arena_copy(call->arena, levels->items, levels->count, sizeof *levels->items);
    }
    arena_free(scratch.arena);
    return ok && baselines_add(&call->project, branch->chain.branch, baseline, levels, branch->stored.id,
                               JUDGE_ENGINE_VERSION, error);
}
