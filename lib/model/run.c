#include "lib/model/run.h"

#include <string.h>

#include "lib/base/number.h"

/* Sides that are equally flaky reach these counts under one time in 25. */
enum {
    FEWEST_FAULTS = 5,
    FAULT_RATIO = 4,
    PAIRS_FOR_A_FAULT = 15,
};

static const char *const KIND_NAMES[] = {
    [RUN_BASE] = "base",
    [RUN_PR] = "pr",
    [RUN_PAIRED] = "paired",
    [RUN_BISECT] = "bisect",
};

const char *run_kind_name(RunKind kind)
{
    return KIND_NAMES[kind];
}

bool run_kind_parse(const char *name, RunKind *kind)
{
    size_t count = ARRAY_COUNT(KIND_NAMES);
    size_t position = text_position(name, KIND_NAMES, count);
    if (position < count)
        *kind = (RunKind)position;
    return position < count;
}

const char *commit_abbreviate(Arena *arena, const char *commit)
{
    enum {
        HASH_DIGITS = 40,
        SHOWN_DIGITS = 7
    };
    size_t digits = strspn(commit, "0123456789abcdef");
    return digits >= HASH_DIGITS && !commit[digits] ? text_slice(arena, commit, SHOWN_DIGITS) : commit;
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

void run_own_results(Arena *arena, Run *run)
{
    if (!run->values)
        return;
    run->results = arena_copy(arena, run->results, run->result_count, sizeof *run->results);
    for (size_t i = 0; i < run->result_count; i++)
        run->results[i].value = run_value(run, i);
    run->values = NULL;
}

bool run_shares_series(const Run *run, SeriesIndex *index)
{
    for (size_t i = 0; i < run->result_count; i++) {
        if (series_index_find(index, &run->results[i].series, NULL))
            return true;
    }
    return false;
}

void runner_take_from_results(Arena *arena, Run *run)
{
    const char *shared = NULL;
    for (size_t i = 0; i < run->result_count; i++) {
        const char *runner = pairs_get(&run->results[i].context, CONTEXT_RUNNER);
        if (runner && shared && !text_equal(runner, shared))
            return;
        shared = text_or(runner, shared);
    }
    if (shared && !pairs_get(&run->context, CONTEXT_RUNNER))
        pairs_set(arena, &run->context, CONTEXT_RUNNER, shared);
}

bool runner_is_named(const Run *run)
{
    for (size_t i = 0; i < run->result_count; i++) {
        if (pairs_get(&run->results[i].context, CONTEXT_RUNNER))
            return true;
    }
    return pairs_get(&run->context, CONTEXT_RUNNER) != NULL;
}

static double context_number(const Run *run, const char *key, double lowest, double highest, double otherwise)
{
    double value;
    const bool is_number = number_parse(text_or(pairs_get(&run->context, key), ""), &value);
    return is_number && value >= lowest && value <= highest ? value : otherwise;
}

PairPlan pair_plan_of(const Run *run)
{
    const char *experiment = pairs_get(&run->context, CONTEXT_EXPERIMENT);
    PairPlan plan = {
        .experiment = text_or(experiment, text_or(run->origin.job, "")),
        .pair = (int)context_number(run, CONTEXT_PAIR, 1, RUN_MOST_PAIRS, run->origin.rerun + 1),
        .planned = (int)context_number(run, CONTEXT_PLANNED_PAIRS, 1, RUN_MOST_PAIRS, RUN_USUAL_PAIRS),
        .resolve = context_number(run, CONTEXT_RESOLVE, 0, 1, RUN_USUAL_RESOLVE),
        .is_announced = experiment != NULL,
    };
    plan.pair = plan.pair < plan.planned ? plan.pair : plan.planned;
    return plan;
}

Pairs pair_plan_context(Arena *arena, const PairPlan *plan)
{
    const Pair context[] = {
        {CONTEXT_EXPERIMENT, plan->experiment},
        {CONTEXT_PAIR, text_format(arena, "%d", plan->pair)},
        {CONTEXT_PLANNED_PAIRS, text_format(arena, "%d", plan->planned)},
        {CONTEXT_RESOLVE, text_format(arena, "%g", plan->resolve)},
    };
    return pairs_from(arena, context, ARRAY_COUNT(context));
}

bool pair_faults_blame_pr(size_t of_pr, size_t of_base)
{
    return of_pr >= FEWEST_FAULTS + FAULT_RATIO * of_base;
}

bool pair_faults_need_more(size_t of_pr, size_t of_base, size_t pairs)
{
    return of_pr > FAULT_RATIO * of_base && pairs < PAIRS_FOR_A_FAULT * (of_pr - FAULT_RATIO * of_base);
}
