#include "regress/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "regress/explain/explanation.h"
#include "regress/paired/experiments.h"
#include "regress/rules/rules.h"

static bool is_tested(const SeriesState *state)
{
    const PolicyLimits *limits = &state->policy.limits;
    const bool can_be_worse = state->series.better != BETTER_NONE || limits->two_sided == POLICY_YES;
    return can_be_worse && !state->is_settled && !policy_is_fixed(limits);
}

/* The points of a curve are not repeats of one measurement. */
static size_t count_samples(const Result *result)
{
    return !result->steps ? result->sample_count : 0;
}

static StatsHistory history_of(const SeriesState *state)
{
    return (StatsHistory){
        .values = state->history.values,
        .runs = state->history.runs,
        .runners = state->history.runners,
        .count = state->history_count,
        .shift = state->shift,
        .samples = state->history.newest->samples,
        .sample_count = count_samples(state->history.newest),
        .higher_is_better = state->series.better == BETTER_HIGHER,
        .has_direction = state->series.better != BETTER_NONE,
        .is_timing = series_state_is_speed(state),
    };
}

static StatsRun run_of(const JudgeInput *input, const SeriesState *state, const CandidateResult *candidate)
{
    const bool is_first = candidate->run->origin.rerun == 0;
    const bool is_rerun = is_first && (input->will_rerun || candidate->identity.is_rerun_later);
    return (StatsRun){
        .value = candidate->result->value,
        .run = candidate->run_number,
        .runner = candidate->identity.runner,
        .machine = candidate->identity.machine,
        .build = candidate->identity.build,
        .needs_rerun = is_rerun || (candidate->disturbance && series_state_is_speed(state)),
    };
}

static StatsSeries series_of(Arena *arena, const JudgeInput *input, const SeriesState *state)
{
    StatsRun *runs = arena_array(arena, state->run_count, sizeof *runs);
    for (size_t i = 0; i < state->run_count; i++)
        runs[i] = run_of(input, state, &state->runs[i]);
    return (StatsSeries){
        .history = history_of(state),
        .runs = runs,
        .run_count = state->run_count,
        .is_tested = is_tested(state),
        .is_two_sided = series_state_is_two_sided(state),
        .min_effect = state->policy.limits.min_effect,
    };
}

/* A suite is the series that were first measured in one run, on one testbed. */
static int compare_suites(const SeriesState *a, const SeriesState *b)
{
    if (a->runs[0].run_number != b->runs[0].run_number)
        return a->runs[0].run_number < b->runs[0].run_number ? -1 : 1;
    return strcmp(a->series.testbed, b->series.testbed);
}

static int compare_states(const void *left, const void *right)
{
    const SeriesState *a = *(const SeriesState *const *)left;
    const SeriesState *b = *(const SeriesState *const *)right;
    const int order = compare_suites(a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

static void take_result(Arena *arena, SeriesState *state, const StatsResult *result)
{
    SeriesVerdict *verdict = &state->verdict;
    state->stats = result;
    if (state->is_judged)
        return;
    verdict->noise = result->noise;
    if (!is_tested(state)) {
        series_state_set_baseline(state, result->baseline);
        return;
    }
    if (isfinite(result->value) && (result->value != 0 || verdict->value == 0))
        verdict->value = result->value;
    series_state_set_baseline(state, result->baseline);
    verdict->low = fmin(verdict->change, series_state_change(result->baseline, result->low));
    verdict->high = fmax(verdict->change, series_state_change(result->baseline, result->high));
    verdict->detectable = result->detectable;
    state->is_judged = true;
    state->is_tested = !result->is_constant;
    series_state_conclude(state, result->status, result->reason, explanation_of_result(arena, state));
    verdict->is_routine = explanation_is_routine(state);
}

/* Steps too small to fail one by one add up, so a series that passes is also held against a fixed point. */
static void measure_drift(SeriesState *state, double reference)
{
    const double drift = series_state_change(reference, state->verdict.value);
    const double base_drift = series_state_change(reference, state->stats->level);
    const double sign = state->series.better == BETTER_HIGHER ? -1 : 1;
    const double least = fmax(STATS_PARAMS.notable_change, state->verdict.detectable);
    if (state->is_tested && state->shift == 0 && sign * drift > least && sign * base_drift > least / 2)
        state->verdict.drift = drift;
}

/*
 * A project's first baselines rest on a point or two. While the history still reaches back to those, its
 * start is the better guide.
 */
static void add_drift(const JudgeInput *input, SeriesState *state)
{
    const SeriesLevel *stored = input->reference ? levels_find(input->reference, state->series.id) : NULL;
    const bool is_thin =
        stored && stored->points < STATS_LEVEL_POINTS && state->history_count < STATS_MOST_POINTS;
    state->drifts_from_start = !input->reference || is_thin;
    if (state->drifts_from_start)
        measure_drift(state, state->stats->oldest_level);
    else if (stored)
        measure_drift(state, stored->level);
}

/*
 * Gives a baseline to each series that has values and a history, and concludes those that have a direction
 * and that no rule ignores or takes over.
 */
static void compare_with_history(Arena *arena, const JudgeInput *input, SeriesStates *states)
{
    SeriesState **compared = arena_array(arena, states->count, sizeof *compared);
    size_t count = 0;
    for (SeriesState *state = states->items; state < states->items + states->count; state++) {
        if (series_state_has_values(state) && state->history_count > 0)
            compared[count++] = state;
    }
    qsort(compared, count, sizeof *compared, compare_states);

    StatsSeries *series = arena_array(arena, count, sizeof *series);
    StatsBudget budget = {input->policy->max_runs, input->policy->false_alarms, 0};
    for (size_t i = 0; i < count; i++) {
        series[i] = series_of(arena, input, compared[i]);
        budget.series_count += series[i].is_tested && !stats_is_constant(&STATS_PARAMS, &series[i].history);
    }

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_suites(compared[first], compared[end]) == 0)
            end++;
        const StatsResult *results =
            stats_compare(arena, &STATS_PARAMS, &budget, series + first, end - first);
        for (size_t i = first; i < end; i++) {
            const StatsResult *result = &results[i - first];
            take_result(arena, compared[i], result);
            compared[i]->peer_count = result->peer_count;
            for (size_t k = 0; k < result->peer_count; k++)
                compared[i]->peers[k] = (uint32_t)(compared[first + result->peers[k]] - states->items);
        }
    }
    for (size_t i = 0; i < count; i++)
        add_drift(input, compared[i]);
}

/* Settles the series that no comparison applies to. */
static void settle(Arena *arena, SeriesState *state)
{
    const Result *base = state->last_base;
    state->is_settled = true;
    if (state->policy.limits.ignore == POLICY_YES)
        series_state_conclude(state, STATUS_IGNORED, REASON_IGNORED, "ignored by the policy");
    else if (base && !base->error && series_state_has_values(state) &&
             !text_equal(base->series.unit, state->series.unit))
        series_state_conclude(state, STATUS_FAILED, REASON_OTHER_UNIT,
                              text_format(arena, "its unit is %s, but the base's is %s", state->series.unit,
                                          base->series.unit));
    else
        state->is_settled = state->run_count == 0;
}

static void show_failures(Arena *arena, SeriesState *state)
{
    if (state->failure_count == 0)
        return;
    if (!state->stats && state->history_count > 0)
        state->verdict.baseline = series_state_newest_value(state);
    state->without_failures = arena_copy(arena, &state->verdict, 1, sizeof state->verdict);
    series_state_show_failure(state, &state->failures[0]);
}

static void conclude_the_rest(SeriesState *state)
{
    if (state->verdict.code != REASON_NONE)
        return;
    if (state->history_count > 0 || state->verdict.pairs > 0)
        series_state_conclude(state, STATUS_IGNORED, REASON_NO_DIRECTION,
                              "it has no direction, so it never gates");
    else
        series_state_conclude(state, STATUS_NEW, REASON_NO_HISTORY, "no base run has measured it");
}

SeriesStates judge(Arena *arena, const JudgeInput *input, Notes *notes)
{
    SeriesStates states = series_states_gather(arena, input);
    for (size_t i = 0; i < states.count; i++)
        settle(arena, &states.items[i]);
    if (input->golden)
        golden_judge(arena, input, &states);
    compare_with_history(arena, input, &states);
    for (size_t i = 0; i < states.count; i++)
        rules_check_tolerance(arena, input->policy, &states.items[i]);
    experiments_judge(arena, input, &states);

    for (size_t i = 0; i < states.count; i++) {
        SeriesState *state = &states.items[i];
        if (state->policy.limits.ignore != POLICY_YES)
            rules_check_bounds(arena, input->policy, state);
        rules_check_digest(arena, state);
    }
    rules_check_same_across(arena, &states, notes);
    for (size_t i = 0; i < states.count; i++) {
        conclude_the_rest(&states.items[i]);
        show_failures(arena, &states.items[i]);
    }
    return states;
}
