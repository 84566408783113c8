#include "regress/golden.h"

#include <inttypes.h>
#include <math.h>

#include "lib/core/number.h"
#include "regress/quantile.h"
#include "regress/rules.h"
#include "regress/streak.h"
#include "regress/wording.h"

/* A timing never repeats exactly, so it needs some tolerance even where no rule gives one. */
static const double TIMING_TOLERANCE = 0.05;

/* Golden values that all end within this range of decimals were rounded when they were saved. */
enum {
    FEWEST_ROUNDED_DECIMALS = 4,
    MOST_ROUNDED_DECIMALS = 8,
};

typedef struct {
    Arena *arena;
    const Track *track;
    const Result *golden;
    double share; /* the tolerance; NaN, like `absolute`, if the match must be exact */
    double absolute;
    double rounding; /* half of the golden values' last digit */
} Comparison;

/* What one run showed. */
typedef struct {
    bool is_bad;
    double expected;
    double actual;
    const char *reason;
} Finding;

static bool ends_within(const double *values, size_t count, int decimals)
{
    for (size_t i = 0; i < count; i++) {
        const double scaled = values[i] * pow(10, decimals);
        if (isfinite(scaled) && fabs(scaled - round(scaled)) > 1e-15 * fabs(scaled))
            return false;
    }
    return true;
}

static double find_rounding(const Result *golden)
{
    const double *values = golden->steps ? golden->samples : &golden->value;
    const size_t count = golden->steps ? golden->sample_count : 1;
    for (int decimals = 0; decimals <= MOST_ROUNDED_DECIMALS; decimals++) {
        if (ends_within(values, count, decimals))
            return decimals >= FEWEST_ROUNDED_DECIMALS && count > 1 ? 0.500001 * pow(10, -decimals) : 0;
    }
    return 0;
}

static bool is_exact(const Comparison *comparison)
{
    return !(comparison->share > 0) && !(comparison->absolute > 0);
}

static bool is_off(const Comparison *comparison, double expected, double actual)
{
    if (!isfinite(expected) || !isfinite(actual))
        return isfinite(expected) || isfinite(actual);
    if (is_exact(comparison))
        return fabs(actual - expected) > comparison->rounding;
    return rules_exceed(comparison->track, expected, actual, comparison->share, comparison->absolute);
}

static const char *describe_limit(const Comparison *comparison)
{
    if (is_exact(comparison))
        return "exactly";
    return text_format(comparison->arena, "within %s",
                       rules_describe_tolerance(comparison->arena, comparison->track, comparison->share));
}

/* NaN if the curve has no such step. Steps must be asked for in ascending order. */
static double value_at(const Result *curve, int64_t step, size_t *cursor)
{
    while (*cursor < curve->sample_count && curve->steps[*cursor] < step)
        (*cursor)++;
    return *cursor < curve->sample_count && curve->steps[*cursor] == step ? curve->samples[*cursor] : NAN;
}

static size_t allowed_misses(double misses, size_t steps)
{
    if (!(misses > 0) || steps < 2)
        return 0;
    const double allowed = misses >= 1 ? misses : fmax(1, floor(misses * (double)steps + 1e-9));
    return (size_t)fmin(allowed, (double)steps - 1);
}

static const char *describe_step(const Comparison *comparison, int64_t step, const Finding *finding)
{
    char expected[NUMBER_TEXT_BYTES];
    char actual[NUMBER_TEXT_BYTES];
    return text_format(
        comparison->arena, "step %" PRId64 " is %s where the golden value is %s", step,
        isfinite(finding->actual) ? number_format(finding->actual, actual) : "missing or not finite",
        isfinite(finding->expected) ? number_format(finding->expected, expected) : "not finite");
}

static Finding compare_steps(const Comparison *comparison, const Result *curve)
{
    const Result *golden = comparison->golden;
    Finding finding = {.expected = golden->value, .actual = curve->value};
    const char *first = NULL;
    size_t misses = 0;
    size_t cursor = 0;
    for (size_t i = 0; i < golden->sample_count; i++) {
        const Finding step = {.expected = golden->samples[i],
                              .actual = value_at(curve, golden->steps[i], &cursor)};
        const bool is_miss = is_off(comparison, step.expected, step.actual);
        if (is_miss && misses++ == 0)
            first = describe_step(comparison, golden->steps[i], &step);

        /* The furthest miss is the size of the regression; without one, the last step is shown. */
        const bool is_furthest = misses == 1 || !(fabs(step.actual / step.expected - 1) <=
                                                  fabs(finding.actual / finding.expected - 1));
        if (is_miss ? is_furthest && (misses == 1 || isfinite(finding.actual))
                    : misses == 0 && isfinite(step.expected))
            finding = step;
    }

    const size_t allowed = allowed_misses(comparison->track->policy.limits.misses, golden->sample_count);
    const char *limit = describe_limit(comparison);
    finding.is_bad = misses > allowed;
    if (misses == 0)
        finding.reason = text_format(comparison->arena, "all %zu steps match the golden curve %s",
                                     golden->sample_count, limit);
    else
        finding.reason =
            text_format(comparison->arena, "%s; %zu of %zu steps do%s not match %s, and %zu may miss", first,
                        misses, golden->sample_count, misses == 1 ? "es" : "", limit, allowed);
    return finding;
}

static Finding compare_numbers(const Comparison *comparison, double expected, double actual, const char *what)
{
    const bool is_bad = is_off(comparison, expected, actual);
    Arena *arena = comparison->arena;
    const char *limit = describe_limit(comparison);
    const char *reason = text_format(arena, "%smatches the golden value %s", what, limit);
    if (is_bad)
        reason = text_format(arena, "%sis %s; it must match the golden value %s", what,
                             wording_change(arena, &comparison->track->series, expected, actual), limit);
    return (Finding){is_bad, expected, actual, reason};
}

/* Medians over the window of the rules, or else over the second half of the steps, well past warm-up. */
static Finding compare_window(const Comparison *comparison, const Result *curve)
{
    const Result *golden = comparison->golden;
    const PolicyLimits *limits = &comparison->track->policy.limits;
    double *expected = arena_array(comparison->arena, golden->sample_count, sizeof *expected);
    double *actual = arena_array(comparison->arena, golden->sample_count, sizeof *actual);
    const bool has_window = !isnan(limits->window_first);
    const int64_t first =
        has_window ? (int64_t)limits->window_first : golden->steps[golden->sample_count / 2];
    const int64_t last = has_window ? (int64_t)limits->window_last : golden->steps[golden->sample_count - 1];
    size_t wanted = 0;
    size_t count = 0;
    size_t cursor = 0;
    for (size_t i = 0; i < golden->sample_count; i++) {
        if (golden->steps[i] < first || golden->steps[i] > last || !isfinite(golden->samples[i]))
            continue;
        wanted++;
        expected[count] = golden->samples[i];
        actual[count] = value_at(curve, golden->steps[i], &cursor);
        count += isfinite(actual[count]) ? 1 : 0;
    }

    const char *window = text_format(comparison->arena, "steps %" PRId64 " to %" PRId64, first, last);
    if (2 * count <= wanted) {
        const char *who =
            wanted == 0 ? "the golden curve has no values for" : "the run lacks half or more of";
        return (Finding){true, NAN, NAN, text_format(comparison->arena, "%s %s", who, window)};
    }
    return compare_numbers(comparison, quantile_in_place(expected, count, 0.5),
                           quantile_in_place(actual, count, 0.5),
                           text_format(comparison->arena, "the median of %s ", window));
}

static Finding compare_run(const Comparison *comparison, const Result *result)
{
    const Result *golden = comparison->golden;
    const Track *track = comparison->track;
    if (golden->digest) {
        const bool is_bad = !text_equal(golden->digest, result->digest);
        return (Finding){is_bad, NAN, NAN,
                         is_bad ? "the output differs from the golden one" : "the golden output"};
    }
    if (!golden->steps || golden->sample_count == 0)
        return compare_numbers(comparison, golden->value, result->value, "");
    const bool uses_window = track_is_speed(track) || !isnan(track->policy.limits.window_first);
    if (!result->steps && uses_window)
        return compare_numbers(comparison, golden->value, result->value, "");
    if (!result->steps)
        return (Finding){true, NAN, NAN, "the golden values are a curve, but this result has no steps"};
    return uses_window ? compare_window(comparison, result) : compare_steps(comparison, result);
}

static void judge_track(Arena *arena, const Policy *policy, Track *track, const Result *golden)
{
    const PolicyLimits *limits = &track->policy.limits;
    if (golden->series.better != BETTER_NONE)
        track->series.better = track->verdict.series.better = golden->series.better;
    Comparison comparison = {
        arena, track, golden, limits->tolerance, limits->absolute_tolerance, find_rounding(golden)};
    if (track_is_speed(track) && isnan(comparison.share) && isnan(comparison.absolute))
        comparison.share = fmin(TIMING_TOLERANCE, track->policy.added_tolerance);

    Finding *findings = arena_array(arena, track->run_count, sizeof *findings);
    Look *looks = arena_array(arena, track->run_count, sizeof *looks);
    for (size_t i = 0; i < track->run_count; i++) {
        findings[i] = compare_run(&comparison, track->runs[i].result);
        looks[i].is_bad = looks[i].is_decisive = findings[i].is_bad;
    }
    const Streak streak = streak_decide(track, looks, policy->max_runs, true);
    const bool is_bad = streak.status != STATUS_UNCHANGED;
    size_t shown = is_bad ? streak.first : 0;
    while (!is_bad && findings[shown].is_bad)
        shown++;
    const Finding *finding = &findings[shown];
    track->is_judged = true;
    track->verdict.value = isfinite(finding->actual) ? finding->actual : NAN;
    track->verdict.detectable = is_exact(&comparison) ? 0 : comparison.share;
    track_set_baseline(track, isfinite(finding->expected) ? finding->expected : NAN);
    track_conclude(track, streak.status,
                   text_format(arena, "%s%s", finding->reason,
                               is_bad ? streak_describe_context(arena, track, &streak) : ""));
}

/* Golden results by their name without the testbed, and by their metric alone. */
typedef struct {
    SeriesIndex by_name;
    size_t *result_of_name;
    NameIndex metrics;
    size_t *result_of_metric; /* SIZE_MAX where several have the metric, or a result has its full name */
} Catalogue;

static Series without_testbed(const Series *series)
{
    Series copy = *series;
    copy.testbed = "";
    return copy;
}

static Catalogue catalogue_new(Arena *arena, const Run *golden, const Tracks *tracks)
{
    Catalogue catalogue = {
        .by_name = series_index_new(arena),
        .result_of_name = arena_array(arena, golden->result_count, sizeof(size_t)),
        .result_of_metric = arena_array(arena, golden->result_count, sizeof(size_t)),
    };
    for (size_t i = 0; i < golden->result_count; i++) {
        const Series name = without_testbed(&golden->results[i].series);
        const size_t known = catalogue.metrics.count;
        const size_t metric = name_index_add(arena, &catalogue.metrics, name.metric);
        catalogue.result_of_name[series_index_add(&catalogue.by_name, &name)] = i;
        catalogue.result_of_metric[metric] = metric == known ? i : SIZE_MAX;
    }
    for (size_t i = 0; i < tracks->count; i++) {
        const Series name = without_testbed(&tracks->items[i].series);
        size_t metric = 0;
        if (series_index_find(&catalogue.by_name, &name, NULL) &&
            name_index_find(&catalogue.metrics, name.metric, &metric))
            catalogue.result_of_metric[metric] = SIZE_MAX;
    }
    return catalogue;
}

/* A golden file and a log rarely name their benchmark alike, so a metric that it has only once is enough. */
static size_t catalogue_find(Catalogue *catalogue, const Series *series)
{
    const Series name = without_testbed(series);
    size_t number = 0;
    if (series_index_find(&catalogue->by_name, &name, &number))
        return catalogue->result_of_name[number];
    return name_index_find(&catalogue->metrics, name.metric, &number) ? catalogue->result_of_metric[number]
                                                                      : SIZE_MAX;
}

/* A golden file may hold more than a run logs. Its absence fails only what a rule asks to compare. */
static void add_absent(Arena *arena, const Evidence *evidence, Tracks *tracks, const Result *golden,
                       bool any_matched)
{
    Series series = golden->series;
    if (tracks->count > 0)
        series.testbed = tracks->items[0].series.testbed;
    Track *track = tracks_add(arena, tracks, evidence->policy, &series);
    const PolicyLimits *limits = &track->policy.limits;
    track->is_settled = true;
    track->verdict.baseline = golden->value;
    if (limits->ignore == POLICY_YES)
        track_conclude(track, STATUS_IGNORED, "ignored by the policy");
    else
        track_conclude(track, policy_is_fixed(limits) || !any_matched ? STATUS_FAILED : STATUS_MISSING,
                       "it has golden values, but was not measured");
}

void golden_judge(Arena *arena, const Evidence *evidence, Tracks *tracks)
{
    const Run *golden = evidence->golden;
    Catalogue catalogue = catalogue_new(arena, golden, tracks);
    bool *is_matched = arena_array(arena, golden->result_count, sizeof *is_matched);
    bool any_matched = false;
    for (size_t i = 0; i < tracks->count; i++) {
        Track *track = &tracks->items[i];
        const size_t number = catalogue_find(&catalogue, &track->series);
        if (number == SIZE_MAX || golden->results[number].error)
            continue;
        const Result *result = &golden->results[number];
        is_matched[number] = any_matched = true;
        if (track->is_settled)
            continue;
        track->is_settled = true;
        if (text_equal(result->series.unit, track->series.unit))
            judge_track(arena, evidence->policy, track, result);
        else
            track_conclude(track, STATUS_FAILED,
                           text_format(arena, "its unit is %s, but the golden values' is %s",
                                       track->series.unit, result->series.unit));
    }
    for (size_t i = 0; i < golden->result_count; i++) {
        if (!is_matched[i] && !golden->results[i].error)
            add_absent(arena, evidence, tracks, &golden->results[i], any_matched);
    }
}
