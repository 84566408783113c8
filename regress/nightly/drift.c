/* Many small losses, none of which failed a PR or made a step, add up against an earlier baseline. */
#include <math.h>

#include "lib/base/number.h"
#include "regress/nightly/review.h"
#include "regress/stats/params.h"

/* This many newest values must all be over the limit. By then a sudden step has been found as one. */
enum {
    DRIFT_POINTS = 8
};

static const double SMALLEST_DRIFT = 0.02;
static const double NOISE_MULTIPLE = 3;

static bool is_better(const SeriesHistory *history, double value, double than)
{
    return history->series.better == BETTER_HIGHER ? value > than : value < than;
}

/* A step that was worth an alert moves the level by its size. A gain sets a new level to compare with. */
static double follow_steps(const ReviewState *review, const SeriesHistory *history, double level)
{
    size_t age;
    size_t first_since = 0;
    if (review_find_age(review, review->input->reference_commit, &age))
        first_since = review_first_newer(review, history, age);

    const Steps *steps = review_steps(review, history);
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        if (step->index < first_since) {
            /* The reference may have been taken before its level had caught up with this step. */
            bool is_last_before = i + 1 == steps->count || steps->items[i + 1].index >= first_since;
            if (is_last_before && fabs(level - step->before) < fabs(level - step->after))
                level = step->after;
        } else if (review_is_worse(review, history, step->before, step->after)) {
            bool is_creep = shift_is_slope(review, history, step) || !review_is_large(review, history, step);
            level += is_creep ? 0 : step->after - step->before;
        } else if (is_better(history, step->after, level)) {
            level = step->after;
        }
    }
    return level;
}

/* Whether an accepted shift since the reference holds the series for a step that the search does not find. */
static bool is_unfound_step(const ReviewState *review, const SeriesHistory *history,
                            const AlertSeriesLink *link)
{
    const Alert *alert = &review->alerts->items[link->alert];
    size_t age;
    size_t reference_age;
    if (alert->kind != ALERT_SHIFT || alert->state != ALERT_ACCEPTED ||
        !review_find_age(review, alert->commit, &age) ||
        (review_find_age(review, review->input->reference_commit, &reference_age) && age >= reference_age))
        return false;
    const Steps *steps = review_steps(review, history);
    for (size_t i = 0; i < steps->count; i++) {
        if (shift_is_of_alert(review, history, &steps->items[i], alert, &link->series) &&
            !shift_is_slope(review, history, &steps->items[i]))
            return false;
    }
    return true;
}

/* A project's first baselines rest on a point or two. Later points tell better where the series stood then.
 */
static SeriesLevel steady_reference(const ReviewState *review, const SeriesHistory *history,
                                    SeriesLevel reference)
{
    const Steps *steps = review_steps(review, history);
    size_t points = steps->count > 0 ? steps->items[0].index : history->count;
    points = points < STATS_FEW_POINTS ? points : STATS_FEW_POINTS;
    if (reference.points < points) {
        reference.level = number_median(review->arena, history->values, points);
        reference.noise = review_noise(history) / fabs(reference.level);
    }
    return reference;
}

/* The reference, moved by what is accounted for. NaN while an open or muted alert tells of the series. */
static double expected_level(const ReviewState *review, const SeriesHistory *history, double level)
{
    for (const AlertSeriesLink *known = review_links(review, history); known; known = known->next) {
        const Alert *alert = &review->alerts->items[known->alert];
        if (alert->state == ALERT_OPEN || alert->state == ALERT_MUTED)
            return NAN;
        const bool is_accepted_drift = alert->kind == ALERT_DRIFT && alert->state == ALERT_ACCEPTED &&
                                       alert->opened_at > review->input->reference_time;
        if (is_accepted_drift || is_unfound_step(review, history, known))
            level += known->series.after - known->series.before;
    }
    return follow_steps(review, history, level);
}

bool drift_is_clear(const ReviewState *review, const SeriesHistory *history, double expected, double noise)
{
    double current = review_current_level(review, history);
    if (history->count < DRIFT_POINTS || !review_is_worse(review, history, expected, current))
        return false;
    double limit = fmax(SMALLEST_DRIFT, NOISE_MULTIPLE * noise);
    double way = current > expected ? 1 : -1;
    for (size_t i = history->count - DRIFT_POINTS; i < history->count; i++) {
        if (way * relative_change(expected, history->values[i]) < limit)
            return false;
    }
    return true;
}

void alerts_from_drift(ReviewState *review)
{
    const AlertReview *input = review->input;
    const Timeline *timeline = input->timeline;
    size_t number = review->alerts->count;
    for (size_t i = 0; i < timeline->series_count; i++) {
        const SeriesHistory *history = &timeline->histories[i];
        const SeriesLevel *stored = levels_find(&input->reference, history->series.id);
        if (!stored)
            continue;
        const SeriesLevel reference = steady_reference(review, history, *stored);
        const double expected = expected_level(review, history, reference.level);
        if (isnan(expected) || !drift_is_clear(review, history, expected, reference.noise) ||
            late_series_explain_drift(review, history, review_current_level(review, history) - expected))
            continue;

        if (number == review->alerts->count) {
            const Origin *newest = &timeline->runs.items[timeline->runs.count - 1].origin;
            Alert alert = {
                .kind = ALERT_DRIFT,
                .is_confirmed = true,
                .commit = newest->commit,
                .shifted_at = newest->time,
                .previous_commit = input->reference_commit,
                .opened_at = input->now,
            };
            notes_add(review->arena, &alert.notes, "measured against %s", input->reference_name);
            alerts_add(review->arena, review->alerts, &alert);
        }
        const AlertSeries series = {.series_id = history->series.id,
                                    .before = expected,
                                    .after = review_current_level(review, history),
                                    .noise = review_noise(history)};
        review_add_series(review, number, history, series);
    }
}
