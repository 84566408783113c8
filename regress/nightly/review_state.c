#include "regress/nightly/review_state.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/number.h"
#include "regress/stats/noise.h"
#include "regress/stats/params.h"

/* Three of them must agree, so that two lucky nights do not close an alert. */
enum {
    CURRENT_POINTS = 5
};

/* A series counts as recovered when no more than this share of its step is left. */
static const double SHARE_LEFT = 0.25;

/* Machines move by this much on their own, so a smaller step is seldom worth an issue. */
static const double SMALLEST_STEP = 0.02;

static const double CLEAR_STEP_NOISES = 6;

static void add_link(ReviewState *review, size_t alert, const SeriesHistory *history, AlertSeries series)
{
    AlertSeriesLink **first = &review->links[history - review->input->timeline->histories];
    *first = arena_copy(review->arena, &(AlertSeriesLink){*first, alert, series}, 1, sizeof(AlertSeriesLink));
}

ReviewState review_state_new(Arena *arena, const AlertReview *input, Alerts *alerts)
{
    const Timeline *timeline = input->timeline;
    ReviewState review = {
        .arena = arena,
        .input = input,
        .alerts = alerts,
        .run_ages = arena_array(arena, timeline->runs.count, sizeof(size_t)),
    };
    for (size_t i = 0; i < input->line.count; i++)
        name_index_add(arena, &review.line, input->line.items[i]);
    for (size_t i = 0; i < timeline->runs.count; i++)
        review_find_age(&review, timeline->runs.items[i].origin.commit, &review.run_ages[i]);
    review_link_alerts(&review);
    return review;
}

void review_link_alerts(ReviewState *review)
{
    const Alerts *alerts = review->alerts;
    review->links =
        arena_array(review->arena, review->input->timeline->series_count, sizeof(AlertSeriesLink *));
    for (size_t i = 0; i < alerts->count; i++) {
        const Alert *alert = &alerts->items[i];
        if (alert->kind != ALERT_SHIFT && alert->kind != ALERT_DRIFT)
            continue;
        for (size_t j = 0; j < alert->series_count; j++) {
            const SeriesHistory *history = review_find_history(review, alert->series[j].series_id);
            if (history)
                add_link(review, i, history, alert->series[j]);
        }
    }
}

static int compare_with_watch(const void *key, const void *item)
{
    int64_t wanted = *(const int64_t *)key;
    int64_t id = ((const SeriesWatch *)item)->series_id;
    return (wanted > id) - (wanted < id);
}

const SeriesWatch *review_find_watch(const ReviewState *review, int64_t series_id)
{
    const SeriesWatches *watches = &review->input->watches;
    if (watches->count == 0)
        return NULL;
    return bsearch(&series_id, watches->items, watches->count, sizeof(SeriesWatch), compare_with_watch);
}

bool review_is_past(const ReviewState *review, int64_t series_id, const Origin *origin)
{
    /* An old commit that was measured today, as a backfill does, is as old as the commit. */
    bool is_commit_older = origin->commit_time && origin->commit_time < origin->time;
    Timestamp happened = is_commit_older ? origin->commit_time : origin->time;
    const SeriesWatch *watch = review_find_watch(review, series_id);
    if (happened > (watch ? watch->since : review->input->now) - REVIEW_LONG_WEEKEND)
        return false;
    if (!watch)
        return true;
    size_t age;
    size_t watch_age;
    if (review_find_age(review, origin->commit, &age) && review_find_age(review, watch->commit, &watch_age) &&
        age != watch_age)
        return age > watch_age;
    return origin->time <= watch->measured_at;
}

bool review_is_ignored(const ReviewState *review, const Series *series)
{
    return policy_for_series(review->input->policy, series).limits.ignore == POLICY_YES;
}

void review_close(const ReviewState *review, Alert *alert)
{
    alert->state = alert->is_confirmed ? ALERT_FIXED : ALERT_BLIP;
    alert->closed_at = review->input->now;
}

bool review_find_age(const ReviewState *review, const char *commit, size_t *age)
{
    return commit && name_index_find(&review->line, commit, age);
}

static int compare_with_history(const void *key, const void *item)
{
    int64_t wanted = *(const int64_t *)key;
    int64_t id = ((const SeriesHistory *)item)->series.id;
    return (wanted > id) - (wanted < id);
}

const SeriesHistory *review_find_history(const ReviewState *review, int64_t series_id)
{
    const Timeline *timeline = review->input->timeline;
    return bsearch(&series_id, timeline->histories, timeline->series_count, sizeof(SeriesHistory),
                   compare_with_history);
}

double review_noise(const SeriesHistory *history)
{
    size_t jumps = history->count - 1 < STATS_MOST_POINTS ? history->count - 1 : STATS_MOST_POINTS;
    const double *newest = history->values + history->count - 1 - jumps;
    return jumps > 0 ? noise_of_jumps(newest, jumps + 1, 0.5) / NOISE_NORMAL_JUMP_50 : 0;
}

AlertSeries review_series_at(const ReviewState *review, const SeriesHistory *history, const Step *step)
{
    const Timeline *timeline = review->input->timeline;
    return (AlertSeries){
        .series_id = history->series.id,
        .before = step->before,
        .after = step->after,
        .noise = review_noise(history),
        .previous_run_id = timeline_run(timeline, history, step->index - 1)->id,
        .run_id = timeline_run(timeline, history, step->index)->id,
    };
}

void review_add_series(ReviewState *review, size_t alert, const SeriesHistory *history, AlertSeries series)
{
    alert_add_series(review->arena, &review->alerts->items[alert], series);
    add_link(review, alert, history, series);
}

bool review_is_clear_step(const AlertSeries *series)
{
    return fabs(series->after - series->before) >= CLEAR_STEP_NOISES * series->noise;
}

bool review_is_large(const ReviewState *review, const SeriesHistory *history, const Step *step)
{
    double min_effect = policy_for_series(review->input->policy, &history->series).limits.min_effect;
    return fabs(relative_change(step->before, step->after)) >=
           (isnan(min_effect) ? SMALLEST_STEP : min_effect);
}

bool review_is_worse(const ReviewState *review, const SeriesHistory *history, double before, double after)
{
    PolicyLimits limits = policy_for_series(review->input->policy, &history->series).limits;
    Better better = history->series.better;
    bool is_wrong_way =
        (better == BETTER_LOWER && after > before) || (better == BETTER_HIGHER && after < before);
    bool is_too_small = fabs(relative_change(before, after)) < limits.min_effect;
    return limits.ignore != POLICY_YES && !is_too_small && (is_wrong_way || limits.two_sided == POLICY_YES);
}

double review_current_level(const ReviewState *review, const SeriesHistory *history)
{
    size_t count = history->count < CURRENT_POINTS ? history->count : CURRENT_POINTS;
    return number_median(review->arena, history->values + history->count - count, count);
}

static bool is_back(double level, double before, double after)
{
    return (level - before) / (after - before) <= SHARE_LEFT;
}

const Steps *review_steps(const ReviewState *review, const SeriesHistory *history)
{
    return &review->input->steps[history - review->input->timeline->histories];
}

const AlertSeriesLink *review_links(const ReviewState *review, const SeriesHistory *history)
{
    return review->links[history - review->input->timeline->histories];
}

bool review_has_recovered(const ReviewState *review, const SeriesHistory *history, size_t index,
                          double before, double after)
{
    const Steps *steps = review_steps(review, history);
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i].index > index && is_back(steps->items[i].after, before, after))
            return true;
    }
    return is_back(review_current_level(review, history), before, after);
}

size_t review_first_newer(const ReviewState *review, const SeriesHistory *history, size_t age)
{
    size_t index = history->count;
    while (index > 0 && review->run_ages[history->runs[index - 1]] < age)
        index--;
    return index;
}
