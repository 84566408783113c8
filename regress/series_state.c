#include "regress/series_state.h"

#include <math.h>
#include <string.h>

#include "lib/model/units.h"
#include "regress/context.h"
#include "regress/stats/quantile.h"

SeriesState *series_states_find(SeriesStates *states, const Series *series)
{
    size_t number = 0;
    return series_index_find(&states->index, series, &number) ? &states->items[number] : NULL;
}

SeriesState *series_states_add(Arena *arena, SeriesStates *states, const Policy *policy, const Series *series)
{
    const size_t number = series_index_add(&states->index, series);
    if (number == states->count) {
        ARRAY_APPEND(arena, states->items, states->count,
                     (SeriesState){
                         .series = *series,
                         .policy = policy_for_series(policy, series),
                         .verdict = series_verdict_new(series, STATUS_NEW),
                     });
    }
    return &states->items[number];
}

static bool has_value(const Result *result)
{
    return !result->error && isfinite(result->value);
}

/* A duration that gates. */
static bool is_time(const SeriesState *state)
{
    return text_equal(state->series.unit, "s") && state->series.better == BETTER_LOWER;
}

static void add_candidate_run(Arena *arena, SeriesStates *states, const JudgeInput *input, size_t number,
                              RunIdentities *identities)
{
    const Run *run = &input->candidate.items[number];
    const bool is_in_pair = pair_plan_of(run).is_announced;
    for (size_t i = 0; i < run->result_count; i++) {
        const Result *result = &run->results[i];
        SeriesState *state = series_states_add(arena, states, input->policy, &result->series);
        if (result->error && is_in_pair) {
            state->pair_failures.pr++;
            state->pair_failures.error = text_or(state->pair_failures.error, result->error);
            continue;
        }
        if (result->error) {
            state->error = state->error ? state->error : result->error;
            continue;
        }
        ARRAY_APPEND(arena, state->runs, state->run_count,
                     (CandidateResult){
                         .result = result,
                         .run = run,
                         .run_number = number,
                         .disturbance = context_disturbance(arena, run, result),
                         .identity = run_identity_of(identities, number, result),
                     });
    }
}

/* Where a point of a history is. A check may have millions, so this is all that is held of one at first. */
typedef struct {
    uint32_t run;
    uint32_t result;
} PointPlace;

typedef struct {
    PointPlace *places; /* newest first */
    size_t count;
    size_t shifted_run; /* the first at an accepted new level, or 0 */
} FoundPoints;

/* The base runs, and the points that each series has in them. */
typedef struct {
    Arena *scratch;
    const Runs *runs;
    RunIdentities *identities;
    unsigned *runners;   /* of each run */
    bool *is_disturbed;  /* likewise */
    FoundPoints *series; /* numbered as the states */
} FoundHistory;

typedef struct {
    const double *value;
    bool is_disturbed;
    unsigned runner;
    const Result *result;
    size_t run;
} BasePoint;

/* Runs mostly list their series in one order, so the last lookup at each position is tried first. */
typedef struct {
    const Series *series;
    SeriesState *state;
    bool has_its_unit;
} LastLookup;

static void add_base_result(const FoundHistory *history, const LastLookup *lookup, FoundPoints *found,
                            PointPlace place)
{
    SeriesState *state = lookup->state;
    const Run *run = &history->runs->items[place.run];
    const Result *result = &run->results[place.result];
    if (!state->last_base || (state->last_base->error && !result->error && state->error == NULL))
        state->last_base = result;

    /* After a rename, one run can hold a series under both of its names. */
    const bool is_repeat = found->count > 0 && found->places[found->count - 1].run == place.run;
    const bool is_usable = lookup->has_its_unit && !result->error && isfinite(run_value(run, place.result));
    if (is_repeat || !is_usable || found->count == STATS_MOST_POINTS)
        return;
    if (!found->places) {
        const size_t most = place.run < STATS_MOST_POINTS ? place.run + 1 : STATS_MOST_POINTS;
        found->places = arena_array(history->scratch, most, sizeof place);
    }
    found->places[found->count++] = place;
}

static void take_base_direction(SeriesState *state)
{
    if (state->last_base && state->last_base->series.better != BETTER_NONE)
        state->series.better = state->last_base->series.better;
}

/* A throttled night would excuse a slow PR. Where throttling is the rule, though, it is the baseline. */
static size_t drop_disturbed_points(BasePoint *points, size_t count)
{
    size_t disturbed = 0;
    for (size_t i = 0; i < count; i++)
        disturbed += points[i].is_disturbed;
    const bool is_lasting = count >= 2 && points[count - 1].is_disturbed && points[count - 2].is_disturbed;
    if (disturbed == 0 || 2 * disturbed >= count || is_lasting)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!points[i].is_disturbed)
            points[kept++] = points[i];
    }
    return kept;
}

/* One base run that reported no time must not make zero a usual one, unless that was accepted. */
static size_t drop_lone_zero(const SeriesState *state, BasePoint *points, size_t count)
{
    size_t zeros = 0;
    size_t place = 0;
    for (size_t i = 0; i < count; i++) {
        if (*points[i].value <= 0) {
            zeros++;
            place = i;
        }
    }
    if (zeros != 1 || state->shift > 0 || count < STATS_FEW_POINTS || !is_time(state))
        return count;
    memmove(&points[place], &points[place + 1], (count - 1 - place) * sizeof *points);
    return count - 1;
}

static void look_up(SeriesStates *states, const Series *series, LastLookup *last)
{
    if (last->series && last->series == series)
        return;
    if (!last->series || !series_equal(last->series, series))
        last->state = series_states_find(states, series);
    last->series = series;
    last->has_its_unit = last->state && text_equal(series->unit, last->state->series.unit);
}

static FoundHistory find_history(Arena *scratch, SeriesStates *states, const Runs *runs,
                                 RunIdentities *identities)
{
    const FoundHistory history = {
        .scratch = scratch,
        .runs = runs,
        .identities = identities,
        .runners = arena_array(scratch, runs->count, sizeof(unsigned)),
        .is_disturbed = arena_array(scratch, runs->count, sizeof(bool)),
        .series = arena_array(scratch, states->count, sizeof(FoundPoints)),
    };
    LastLookup *at_position = arena_array(scratch, states->count + 1, sizeof *at_position);
    for (size_t number = runs->count; number-- > 0;) {
        const Run *run = &runs->items[number];
        history.runners[number] = run_identity_runner(identities, &run->context, 0);
        history.is_disturbed[number] = context_is_disturbed(run, &(Result){0});
        for (size_t i = 0; i < run->result_count; i++) {
            LastLookup *last = &at_position[i < states->count ? i : states->count];
            look_up(states, &run->results[i].series, last);
            if (last->state)
                add_base_result(&history, last, &history.series[last->state - states->items],
                                (PointPlace){(uint32_t)number, (uint32_t)i});
        }
    }
    for (size_t i = 0; i < states->count; i++)
        take_base_direction(&states->items[i]);
    return history;
}

static BasePoint point_at(const FoundHistory *history, PointPlace place)
{
    const Run *run = &history->runs->items[place.run];
    BasePoint point = {
        .value = run_value_address(run, place.result),
        .is_disturbed = history->is_disturbed[place.run],
        .runner = history->runners[place.run],
        .result = &run->results[place.result],
        .run = place.run,
    };
    if (point.result->context.count > 0) {
        point.is_disturbed = context_is_disturbed(run, point.result);
        point.runner = run_identity_runner(history->identities, &point.result->context, point.runner);
    }
    return point;
}

/* The first of the points from this run on; 0 if there is none. */
static size_t first_point_from(const BasePoint *points, size_t count, size_t run)
{
    for (size_t i = 0; i < count; i++) {
        if (points[i].run >= run)
            return i;
    }
    return 0;
}

static const void *share_or_copy(Arena *arena, const void *items, const void *similar, size_t size)
{
    return similar && memcmp(items, similar, size) == 0 ? similar : arena_copy(arena, items, size, 1);
}

/* Those of a stored history mostly lie side by side already. */
static const double *list_values(Arena *arena, const BasePoint *points, size_t count)
{
    size_t adjacent = 1;
    while (adjacent < count && points[adjacent].value == points[adjacent - 1].value + 1)
        adjacent++;
    if (adjacent == count && count > 1)
        return points[0].value;
    double *values = arena_array(arena, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = *points[i].value;
    return values;
}

/* `before` is the state before it, or NULL. */
static void keep_points(Arena *arena, SeriesState *state, const SeriesState *before, const BasePoint *points,
                        size_t count)
{
    size_t runs[STATS_MOST_POINTS];
    unsigned runners[STATS_MOST_POINTS];
    for (size_t i = 0; i < count; i++) {
        runs[i] = points[i].run;
        runners[i] = points[i].runner;
    }
    const BasePoints similar = before && before->history_count == count ? before->history : (BasePoints){0};
    state->history_count = count;
    state->history = (BasePoints){
        .values = list_values(arena, points, count),
        .runs = share_or_copy(arena, runs, similar.runs, count * sizeof *runs),
        .runners = share_or_copy(arena, runners, similar.runners, count * sizeof *runners),
        .newest = points[count - 1].result,
    };
}

static void take_history(Arena *arena, SeriesStates *states, const FoundHistory *history)
{
    for (size_t number = 0; number < states->count; number++) {
        SeriesState *state = &states->items[number];
        const FoundPoints *found = &history->series[number];
        BasePoint points[STATS_MOST_POINTS];
        for (size_t i = 0; i < found->count; i++)
            points[i] = point_at(history, found->places[found->count - 1 - i]);
        size_t count = drop_disturbed_points(points, found->count);
        state->shift = first_point_from(points, count, found->shifted_run);
        count = drop_lone_zero(state, points, count);
        if (count > 0)
            keep_points(arena, state, number > 0 ? state - 1 : NULL, points, count);
    }
}

/* Returns whether the PR has a run for it. */
static bool pair_result(SeriesState *state, const Run *run, const Result *base)
{
    for (CandidateResult *own = state->runs; own < state->runs + state->run_count; own++) {
        if (!own->paired && own->run->origin.rerun == run->origin.rerun &&
            text_equal(pair_plan_of(own->run).experiment, pair_plan_of(run).experiment)) {
            own->paired = base;
            own->is_pair_disturbed = context_is_disturbed(run, base);
            return true;
        }
    }
    return false;
}

static void add_paired_run(SeriesStates *states, const Run *run)
{
    for (size_t i = 0; i < run->result_count; i++) {
        const Result *base = &run->results[i];
        SeriesState *state = series_states_find(states, &base->series);
        if (!state)
            continue;
        state->pair_failures.base += base->error != NULL;
        if (!state->last_base || (state->last_base->error && !base->error)) {
            state->last_base = base;
            take_base_direction(state);
        }
        if (has_value(base) && text_equal(base->series.unit, state->series.unit) &&
            !pair_result(state, run, base))
            state->pair_failures.absent += pair_plan_of(run).is_announced;
    }
}

static void mark_shift(FoundPoints *found, const Runs *history, const char *commit)
{
    size_t run = 0;
    while (run < history->count && !text_equal(history->items[run].origin.commit, commit))
        run++;
    if (found->count > 0 && run <= found->places[0].run && run > found->shifted_run)
        found->shifted_run = run;
}

static double median_of_runs(Arena *arena, const SeriesState *state)
{
    double *values = arena_array(arena, state->run_count, sizeof *values);
    for (size_t i = 0; i < state->run_count; i++)
        values[i] = state->runs[i].result->value;
    return number_quantile(values, state->run_count, 0.5);
}

/* A harness that failed to time something reports zero, which would read as a speed-up. */
static void take_out_impossible_times(Arena *arena, SeriesState *state)
{
    for (size_t i = 0; i < state->history_count; i++) {
        if (state->history.values[i] <= 0)
            return;
    }
    for (size_t i = 0; i < state->run_count; i++) {
        if (state->runs[i].paired && state->runs[i].paired->value <= 0)
            return;
    }
    const size_t count = state->run_count;
    state->run_count = 0;
    for (const CandidateResult *run = state->runs; run < state->runs + count; run++) {
        const double value = run->result->value;
        if (!(value <= 0)) {
            state->runs[state->run_count++] = *run;
        } else if (state->failure_count == 0 ||
                   state->failures[state->failure_count - 1].code != REASON_NOT_POSITIVE) {
            const char *reason =
                text_format(arena, "a time of %s is not a measurement; did the benchmark run?",
                            unit_format(arena, value, state->series.unit));
            state->failures[state->failure_count++] = (RunFailure){REASON_NOT_POSITIVE, reason, value};
        }
    }
}

static bool fails_in_pairs(const SeriesState *state)
{
    const PairFailures *failures = &state->pair_failures;
    return failures->pr > state->run_count || pair_faults_blame_pr(failures->pr, failures->base);
}

/* A result that one side lacks counts like one that failed there. */
static void count_absences(SeriesState *state)
{
    PairFailures *failures = &state->pair_failures;
    size_t unpaired = 0;
    for (const CandidateResult *run = state->runs; run < state->runs + state->run_count; run++)
        unpaired += !run->paired && has_value(run->result) && pair_plan_of(run->run).is_announced;
    failures->pr = failures->absent > failures->pr ? failures->absent : failures->pr;
    if (state->last_base && unpaired > failures->base)
        failures->base = unpaired;
}

static void find_failures(Arena *arena, SeriesState *state)
{
    count_absences(state);
    if (!state->error && fails_in_pairs(state))
        state->error =
            text_or(state->pair_failures.error, "it gave no result in pairs in which the base did");
    if (state->error) {
        const char *also = state->last_base && state->last_base->error ? ", as it does on the base" : "";
        const char *reason = text_format(arena, "the benchmark failed%s: %s", also, state->error);
        state->failures[state->failure_count++] = (RunFailure){REASON_ERROR, reason, NAN};
    }
    if (is_time(state))
        take_out_impossible_times(arena, state);
}

static void begin_verdict(Arena *arena, SeriesState *state)
{
    if (state->policy.limits.ignore != POLICY_YES)
        find_failures(arena, state);
    state->verdict.series = state->series;
    state->verdict.points = state->history_count;
    state->verdict.runs = (int)state->run_count;
    state->verdict.value = series_state_has_values(state) ? median_of_runs(arena, state) : NAN;
}

SeriesStates series_states_gather(Arena *arena, const JudgeInput *input)
{
    SeriesStates states = {.index = series_index_new(arena)};
    const Runs *candidate = &input->candidate;
    RunIdentities identities = run_identities_new(arena, candidate);
    for (size_t i = 0; i < candidate->count; i++) {
        if (candidate->items[i].origin.kind != RUN_PAIRED)
            add_candidate_run(arena, &states, input, i, &identities);
    }
    Arena *scratch = arena_new();
    const FoundHistory history = find_history(scratch, &states, &input->history, &identities);
    for (size_t i = 0; i < candidate->count; i++) {
        if (candidate->items[i].origin.kind == RUN_PAIRED)
            add_paired_run(&states, &candidate->items[i]);
    }
    for (size_t i = 0; i < input->shifts.count; i++) {
        size_t number = 0;
        if (series_index_find(&states.index, &input->shifts.items[i].series, &number))
            mark_shift(&history.series[number], &input->history, input->shifts.items[i].commit);
    }
    take_history(arena, &states, &history);
    arena_free(scratch);
    for (size_t i = 0; i < states.count; i++)
        begin_verdict(arena, &states.items[i]);
    return states;
}

bool series_states_any_judged(const SeriesStates *states)
{
    for (size_t i = 0; i < states->count; i++) {
        if (states->items[i].is_judged)
            return true;
    }
    return false;
}

bool series_state_is_measured(const SeriesState *state)
{
    return state->run_count > 0 || state->error || state->failure_count > 0;
}

void series_state_show_failure(SeriesState *state, const RunFailure *failure)
{
    SeriesVerdict *verdict = &state->verdict;
    *verdict = *state->without_failures;
    verdict->status = STATUS_FAILED;
    verdict->code = failure->code;
    verdict->reason = failure->reason;
    verdict->is_routine = false;
    verdict->value = failure->value;
    verdict->low = verdict->high = verdict->drift = NAN;
    series_state_set_baseline(state, verdict->baseline);
}

bool series_state_has_values(const SeriesState *state)
{
    for (size_t i = 0; i < state->run_count; i++) {
        if (!has_value(state->runs[i].result))
            return false;
    }
    return state->run_count > 0;
}

bool series_state_is_speed(const SeriesState *state)
{
    return !text_equal(state->series.unit, "B") && !text_equal(text_or(state->series.unit, "1"), "1");
}

double series_state_newest_value(const SeriesState *state)
{
    return state->history.values[state->history_count - 1];
}

bool series_state_is_two_sided(const SeriesState *state)
{
    return state->policy.limits.two_sided == POLICY_YES || state->series.better == BETTER_NONE;
}

double series_state_change(double baseline, double value)
{
    const double change = value == baseline ? 0 : (value - baseline) / fabs(baseline);
    return isfinite(change) ? change : NAN;
}

void series_state_set_baseline(SeriesState *state, double baseline)
{
    state->verdict.baseline = baseline;
    state->verdict.change = series_state_change(baseline, state->verdict.value);
}

bool series_state_conclude(SeriesState *state, SeriesStatus status, Reason code, const char *reason)
{
    if (state->verdict.code != REASON_NONE && status >= state->verdict.status)
        return false;
    state->verdict.status = status;
    state->verdict.code = code;
    state->verdict.reason = reason;
    state->verdict.is_routine = false;
    return true;
}
