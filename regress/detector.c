#include "regress/detector.h"

#include <math.h>

#include "regress/limit.h"
#include "regress/quantile.h"
#include "regress/streak.h"
#include "regress/wording.h"

/* A run is slow when this share of its timings, of which it needs a few, are slower by a like amount. */
static const double NEARLY_ALL = 0.8;
static const double LEAST_SLOWDOWN = 0.01;
enum {
    FEWEST_TIMINGS = 3
};

/* A slow runner hits some benchmarks harder than others, up to about this many times the median. */
static const double STANDING_OUT = 2;

/* A series that passes though it is this far from its level, in noise and outright, is owed a reason. */
static const double NOTABLE_NOISE = 4;
static const double NOTABLE_CHANGE = 0.02;

/* One series under test. The arrays have an item for each of its runs. */
typedef struct {
    Arena *arena;
    const Model *model;
    Track *track;
    Limits *limits;
    Look *looks;
} Trial;

static bool is_tested(const Model *model)
{
    const Track *track = model->track;
    const PolicyLimits *limits = &track->policy.limits;
    const bool can_be_worse = track->series.better != BETTER_NONE || limits->two_sided == POLICY_YES;
    return can_be_worse && !track->is_settled && !policy_is_fixed(limits);
}

static bool is_timing(const Model *model)
{
    return is_tested(model) && !model->is_constant && track_is_speed(model->track);
}

/* The median slowdown of a group's timings in one candidate run, if nearly all of them share it; else 0. */
static double find_slowdown(const Model *group, size_t size, size_t run_number, double *distances)
{
    size_t timings = 0;
    size_t count = 0;
    for (const Model *model = group; model < group + size; model++) {
        if (!is_timing(model))
            continue;
        timings++;
        for (size_t i = 0; i < model->track->run_count; i++) {
            if (model->track->runs[i].run_number == run_number)
                distances[count++] = model_position(model, i) - model->raw.level;
        }
    }
    if (count < FEWEST_TIMINGS || (double)count < NEARLY_ALL * (double)timings)
        return 0;
    const double median = quantile_in_place(distances, count, 0.5);
    size_t slower = 0;
    for (size_t i = 0; i < count; i++)
        slower += distances[i] >= median / 4;
    return median >= LEAST_SLOWDOWN && (double)slower >= NEARLY_ALL * (double)count ? median : 0;
}

/* Worked out when first asked for, since most runs have no series that needs it. */
typedef struct {
    const Model *group;
    size_t size;
    double *of_run; /* by candidate run; NaN until known */
    double *scratch;
} Slowdowns;

static double slowdown_of(Slowdowns *slowdowns, size_t run_number)
{
    double *known = &slowdowns->of_run[run_number];
    if (isnan(*known))
        *known = find_slowdown(slowdowns->group, slowdowns->size, run_number, slowdowns->scratch);
    return *known;
}

static void look_at_runs(const Trial *trial, Strictness strictness, Slowdowns *slowdowns)
{
    const Model *model = trial->model;
    double slowdown = 0;
    for (size_t i = 0; i < trial->track->run_count; i++) {
        const Limits *limits = &trial->limits[i];
        trial->limits[i] = limit_for_run(trial->arena, model, i, strictness);
        const double position = model_position(model, i);
        const bool is_worse = position > limits->worse;
        const bool is_other_side = track_is_two_sided(trial->track) && position < limits->better;

        /* A rerun of the suspects alone cannot show how slow its runner was, so the last figure stays. */
        const double own =
            is_worse && is_timing(model) ? slowdown_of(slowdowns, trial->track->runs[i].run_number) : 0;
        slowdown = own > 0 ? own : slowdown;
        trial->looks[i] = (Look){
            .is_bad = is_worse || is_other_side,
            .is_decisive = position > limits->decisive || (is_other_side && model->is_constant),
            .is_only_relative = is_worse && position <= limits->reference,
            .is_run_slow = own > 0,
            .stands_out = position > limits->detectable + STANDING_OUT * slowdown,
        };
    }
}

static const char *describe_noise(const Trial *trial)
{
    const size_t points = trial->track->history_count;
    if (trial->model->is_constant)
        return points == 1 ? "its samples were all equal" : "it is usually constant";
    const char *noise = verdict_percent(trial->arena, trial->track->verdict.noise);
    if (points >= JUDGE_POINTS_WITHOUT_SAMPLES)
        return text_format(trial->arena, "usual noise is %s", noise);
    return text_format(trial->arena, "noise is taken to be %s, on the weak evidence of %zu base run%s", noise,
                       points, text_plural(points));
}

/* The change in the least bad of the streak's runs, which is true of them all. */
static const char *describe_change(const Trial *trial, const Streak *streak)
{
    const Model *model = trial->model;
    const Track *track = trial->track;
    size_t least = streak->first;
    size_t paired = 0;
    for (size_t i = streak->first; i < streak->first + streak->count; i++) {
        if (fabs(model_position(model, i) - trial->limits[i].reference) <
            fabs(model_position(model, least) - trial->limits[least].reference))
            least = i;
        paired += track->runs[i].paired != NULL;
    }
    const Measurement *run = &track->runs[least];
    const double baseline = run->paired ? run->paired->value : model_baseline(model);
    const char *change = wording_change(trial->arena, &track->series, baseline, run->result->value);
    const char *typical =
        wording_change(trial->arena, &track->series, track->verdict.baseline, track->verdict.value);
    const bool is_bound = streak->count > 1 && !text_equal(change, typical);
    return text_format(trial->arena, "%s%s%s", is_bound ? "at least " : "", change,
                       paired == streak->count ? " than the base beside it" : "");
}

static bool is_relative(const Trial *trial, const Streak *streak)
{
    for (size_t i = streak->first; i < streak->first + streak->count; i++) {
        if (trial->looks[i].is_only_relative)
            return true;
    }
    return false;
}

static void conclude_streak(const Trial *trial, const Streak *streak)
{
    Arena *arena = trial->arena;
    Track *track = trial->track;
    const bool is_odd = is_relative(trial, streak);
    const char *what =
        is_odd ? "fell behind the series that usually move with it" : describe_change(trial, streak);
    const char *sides = track_is_two_sided(track) ? "; a change either way counts" : "";
    const char *context = streak_describe_disturbance(arena, track, streak);
    const char *runner = streak->blames_runner ? "; but nearly everything was slower on this runner" : "";
    const char *reason = text_format(arena, "%s %s; %s%s%s%s", what, streak_describe_runs(arena, streak),
                                     describe_noise(trial), sides, context, runner);
    if (!track_conclude(track, streak->status, reason))
        return;
    track->needs_other_runner = streak->blames_runner;
    track->verdict.is_routine = !is_odd && !*sides && !*context && !trial->model->is_constant;
}

static bool is_improved(const Trial *trial, Strictness strictness)
{
    const bool is_confirmed = trial->track->run_count >= (size_t)strictness.max_runs;
    for (size_t i = 0; i < trial->track->run_count; i++) {
        const Limits *limits = &trial->limits[i];
        if (model_position(trial->model, i) >= (is_confirmed ? limits->better : limits->clearly_better))
            return false;
    }
    return true;
}

static bool is_notably_worse(const Trial *trial)
{
    const double notable = fmax(NOTABLE_CHANGE, NOTABLE_NOISE * trial->model->raw.doubt);
    for (size_t i = 0; i < trial->track->run_count; i++) {
        if (trial->track->runs[i].paired ||
            model_position(trial->model, i) < trial->model->raw.level + notable)
            return false;
    }
    return true;
}

/* A series far from its level passes because the base was there lately, by the machine, or by its noise. */
static const char *explain_notable(const Trial *trial)
{
    Arena *arena = trial->arena;
    Track *track = trial->track;
    const Model *model = trial->model;
    const char *change = wording_change(arena, &track->series, track->verdict.baseline, track->verdict.value);
    const double halfway = (model->raw.level + axis_position(&model->axis, track->verdict.value)) / 2;
    track->is_excused = model->raw.worst_recent > halfway;
    if (track->is_excused) {
        const double recent = axis_value(&model->axis, model->raw.worst_recent);
        return text_format(arena, "%s than its level, but a recent base run was already at %s", change,
                           wording_value(arena, &track->series, recent, recent));
    }
    if (model->corrections[READING_CLOSE].shares[0] > model->raw.doubt)
        return text_format(arena, "%s, but so are the series that move with it, as on a slow machine",
                           change);
    return text_format(arena, "%s, which is too little to be sure of; %s", change, describe_noise(trial));
}

static const char *explain_unchanged(const Trial *trial)
{
    Arena *arena = trial->arena;
    Track *track = trial->track;
    const SeriesVerdict *verdict = &track->verdict;
    size_t bad = 0;
    for (size_t i = 0; i < track->run_count; i++)
        bad += trial->looks[i].is_bad;
    if (bad > 0 && bad < track->run_count)
        return text_format(arena, "worse in only %zu of %zu runs; %s", bad, track->run_count,
                           describe_noise(trial));
    if (verdict->value == verdict->baseline && trial->model->is_constant)
        return "the same as before";

    const double min_effect = track->policy.limits.min_effect;
    if (fabs(verdict->change) < min_effect && fabs(verdict->change) > 2 * verdict->noise)
        return text_format(arena, "%s, which is under the minimum effect of %s",
                           wording_change(arena, &track->series, verdict->baseline, verdict->value),
                           verdict_percent(arena, min_effect));

    if (is_notably_worse(trial))
        return explain_notable(trial);
    return text_format(arena, "no clear change; %s", describe_noise(trial));
}

/* With pairs, the base that was measured beside the PR is a fairer baseline than the history. */
static void compare_pairs(const Trial *trial)
{
    Track *track = trial->track;
    double *bases = arena_array(trial->arena, track->run_count, sizeof *bases);
    double *gaps = arena_array(trial->arena, track->run_count, sizeof *gaps);
    size_t count = 0;
    for (size_t i = 0; i < track->run_count; i++) {
        if (!track->runs[i].paired)
            continue;
        bases[count] = track->runs[i].paired->value;
        gaps[count++] = model_position(trial->model, i) - trial->limits[i].reference;
    }
    if (count == 0)
        return;
    const Axis *axis = &trial->model->axis;
    const double baseline = quantile_in_place(bases, count, 0.5);
    const double gap = quantile_in_place(gaps, count, 0.5);
    const double value = gap == 0 ? baseline : axis_value(axis, axis_position(axis, baseline) + gap);
    if (isfinite(value))
        track->verdict.value = value;
    track_set_baseline(track, baseline);
}

/* By the newest run's limits, which are those of the next rerun if there is one. */
static double find_detectable(const Trial *trial)
{
    const Limits *limits = &trial->limits[trial->track->run_count - 1];
    const double baseline = axis_value(&trial->model->axis, limits->reference);
    const double smallest = axis_value(&trial->model->axis, fmax(limits->detectable, limits->reference));
    const double share = smallest == baseline ? 0 : fabs((smallest - baseline) / baseline);
    return isfinite(share) ? share : NAN;
}

static void judge_series(Arena *arena, const Model *model, Strictness strictness, Slowdowns *slowdowns)
{
    Track *track = model->track;
    const Trial trial = {
        .arena = arena,
        .model = model,
        .track = track,
        .limits = arena_array(arena, track->run_count, sizeof *trial.limits),
        .looks = arena_array(arena, track->run_count, sizeof *trial.looks),
    };
    look_at_runs(&trial, strictness, slowdowns);
    compare_pairs(&trial);
    track->is_judged = true;
    track->is_tested = !model->is_constant;
    track->verdict.detectable = find_detectable(&trial);

    const Streak streak = streak_decide(track, trial.looks, strictness.max_runs, false);
    if (streak.status != STATUS_UNCHANGED)
        conclude_streak(&trial, &streak);
    else if (is_improved(&trial, strictness))
        conclude_streak(&trial, &(Streak){.status = STATUS_IMPROVED, .count = track->run_count});
    else
        track_conclude(track, STATUS_UNCHANGED, explain_unchanged(&trial));
}

void detector_judge(Arena *arena, const Evidence *evidence, const Models *models)
{
    size_t tested = 0;
    for (size_t i = 0; i < models->count; i++)
        tested += is_tested(&models->items[i]) && !models->items[i].is_constant;
    const Strictness strictness = limit_strictness(evidence->policy, tested);

    Slowdowns slowdowns = {
        .of_run = arena_array(arena, evidence->candidate.count, sizeof(double)),
        .scratch = arena_array(arena, models->count, sizeof(double)),
    };
    for (size_t first = 0; first < models->count; first += slowdowns.size) {
        slowdowns.group = models->items + first;
        slowdowns.size = models_group_size(models, first);
        for (size_t run = 0; run < evidence->candidate.count; run++)
            slowdowns.of_run[run] = NAN;
        for (size_t i = 0; i < slowdowns.size; i++) {
            if (is_tested(&slowdowns.group[i]))
                judge_series(arena, &slowdowns.group[i], strictness, &slowdowns);
        }
    }
}
