#include "regress/nightly/comparison.h"

#include <math.h>

#include "regress/nightly/newest_step.h"
#include "regress/stats/baseline.h"
#include "regress/stats/quantile.h"

enum {
    LEVEL_POINTS = 5,
    STALE_GAPS = 3, /* a series has ended if it has missed this many of its usual gaps */
};

static const double NOISE_MULTIPLE = 2.75;
static const double SMALLEST_CHANGE = 0.01;

typedef struct {
    double level;
    size_t points;
    BaselineFit fit;
} EndLevel;

static BaselineFit fit_history(const SeriesHistory *history)
{
    const size_t count = history->count < STATS_MOST_POINTS ? history->count : STATS_MOST_POINTS;
    const double *values = history->values + history->count - count;
    const Axis axis = axis_for(values, count, history->series.better == BETTER_HIGHER);
    double points[STATS_MOST_POINTS];
    for (size_t i = 0; i < count; i++)
        points[i] = axis_position(&axis, values[i]);
    return baseline_fit(&STATS_PARAMS, points, count, STATS_PARAMS.noise_unknown);
}

/* The median of the newest few values from `first` on. It never reaches back across a step. */
static EndLevel find_level(Arena *arena, const SeriesHistory *history, size_t first)
{
    const Steps steps = steps_find(arena, history->values, history->count);
    Step last = steps.count > 0 ? steps.items[steps.count - 1] : (Step){0};
    Step newest;
    StepCertainty certainty;
    if (newest_step_find(history->values, history->count, &steps, &newest, &certainty))
        last = newest;
    const size_t since = history->count - (last.index > first ? last.index : first);
    const size_t points = since < LEVEL_POINTS ? since : LEVEL_POINTS;
    return (EndLevel){quantile_of_newest(history->values, history->count, points, 0.5), points,
                      fit_history(history)};
}

/* The first of the history's values after the last one of `other`, if it has that one; else 0. */
static size_t first_after(const Timeline *timeline, const SeriesHistory *history,
                          const Timeline *other_timeline, const SeriesHistory *other)
{
    const int64_t last_run = timeline_run(other_timeline, other, other->count - 1)->id;
    for (size_t i = history->count; i > 0; i--) {
        if (timeline_run(timeline, history, i - 1)->id == last_run)
            return i;
    }
    return 0;
}

static Timestamp time_of(const Run *run)
{
    return run->origin.commit_time ? run->origin.commit_time : run->origin.time;
}

/* Its last value then says nothing of the timeline's last commit. */
static bool has_ended(const Timeline *timeline, const SeriesHistory *history)
{
    const Timestamp last = time_of(timeline_run(timeline, history, history->count - 1));
    const Timestamp span = last - time_of(timeline_run(timeline, history, 0));
    const Timestamp usual_gap = history->count > 1 ? span / (Timestamp)(history->count - 1) : 0;
    const Timestamp absence = time_of(&timeline->runs.items[timeline->runs.count - 1]) - last;
    return absence > STALE_GAPS * usual_gap && absence > 72 * TIMESTAMP_HOUR;
}

/* Either history may be NULL. */
static ComparedSeries compare(Arena *arena, const Timeline *from, const SeriesHistory *earlier,
                              const Timeline *to, const SeriesHistory *later, double min_effect)
{
    const SeriesHistory *either = later ? later : earlier;
    ComparedSeries row = {either->series, either->series.id, NAN, NAN, NAN, false};

    /* The two levels share no value, or a change between neighbouring commits would be diluted. */
    const size_t first_earlier = earlier && later ? first_after(from, earlier, to, later) : 0;
    const size_t first_later = earlier && later ? first_after(to, later, from, earlier) : 0;
    const bool is_measured_again = !later || first_later < later->count;
    const EndLevel before = earlier ? find_level(arena, earlier, is_measured_again ? first_earlier : 0)
                                    : (EndLevel){.level = NAN};
    const EndLevel after =
        later && is_measured_again ? find_level(arena, later, first_later) : (EndLevel){.level = NAN};
    row.before = before.level;
    row.after = after.level;
    if (before.points == 0 || after.points == 0)
        return row;

    const BaselineFit *fit = later->count >= earlier->count ? &after.fit : &before.fit;
    row.noise = fit->noise;
    const double doubt =
        NOISE_MULTIPLE * fit->sigma * sqrt(1 / (double)before.points + 1 / (double)after.points);
    const double smallest = isnan(min_effect) ? SMALLEST_CHANGE : min_effect;
    row.has_moved = fabs(relative_change(row.before, row.after)) > fmax(doubt, smallest);
    return row;
}

ComparedSeriesList comparison_of_timelines(Arena *arena, const Timeline *from, const Timeline *to,
                                           const Policy *policy)
{
    ComparedSeriesList list = {
        .items = arena_array(arena, from->series_count + to->series_count, sizeof(ComparedSeries))};
    for (size_t i = 0, j = 0; i < from->series_count || j < to->series_count;) {
        const int64_t earlier_id = i < from->series_count ? from->histories[i].series.id : INT64_MAX;
        const int64_t later_id = j < to->series_count ? to->histories[j].series.id : INT64_MAX;
        const SeriesHistory *earlier = earlier_id <= later_id ? &from->histories[i++] : NULL;
        const SeriesHistory *later = later_id <= earlier_id ? &to->histories[j++] : NULL;
        earlier = earlier && !has_ended(from, earlier) ? earlier : NULL;
        later = later && !has_ended(to, later) ? later : NULL;
        if (!earlier && !later)
            continue;
        const PolicyLimits limits =
            policy_for_series(policy, later ? &later->series : &earlier->series).limits;
        if (limits.ignore != POLICY_YES)
            list.items[list.count++] = compare(arena, from, earlier, to, later, limits.min_effect);
    }
    return list;
}
