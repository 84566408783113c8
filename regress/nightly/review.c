#include "regress/nightly/review.h"

#include <math.h>

/*
 * The last value from which a step can still be the alert's own rather than its end. That is the last of its
 * commit, since the step may lie between two runs of that one.
 */
static size_t last_of_alert(const ReviewState *review, const SeriesHistory *history, const Alert *alert)
{
    size_t age;
    if (!review_find_age(review, alert->commit, &age) || age == 0)
        return history->count;
    size_t first_newer = review_first_newer(review, history, age);
    return first_newer > 0 ? first_newer - 1 : 0;
}

/* A removed benchmark keeps its last values for ever. It shows by others of the alert going on without it. */
static bool is_retired(const ReviewState *review, const Alert *alert, const SeriesHistory *history)
{
    enum {
        MISSED_RUNS = 10
    };
    for (size_t i = 0; i < alert->series_count; i++) {
        const SeriesHistory *other = review_find_history(review, alert->series[i].series_id);
        if (other && other->count >= MISSED_RUNS &&
            text_equal(other->series.testbed, history->series.testbed) &&
            other->runs[other->count - MISSED_RUNS] > history->runs[history->count - 1])
            return true;
    }
    return false;
}

/*
 * Of many noisy series, some always seem not to be back. So where an alert has a series whose step is far
 * beyond its noise, the others count only while they are clearly away from their old level.
 */
static const double CLEARLY_AWAY_NOISES = 2;

static bool has_clear_step(const Alert *alert)
{
    for (const AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        if (review_is_clear_step(series))
            return true;
    }
    return false;
}

static bool is_near_old_level(const ReviewState *review, const SeriesHistory *history,
                              const AlertSeries *series)
{
    return fabs(review_current_level(review, history) - series->before) < CLEARLY_AWAY_NOISES * series->noise;
}

static bool has_recovered(const ReviewState *review, const Alert *alert)
{
    const bool is_clear = alert->kind == ALERT_SHIFT && has_clear_step(alert);
    for (const AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        const SeriesHistory *history = review_find_history(review, series->series_id);
        if (!history)
            return false;
        if (is_clear && is_near_old_level(review, history, series))
            continue;
        /* Drift that is mostly undone may still be enough for an alert, and would only be raised anew. */
        bool is_back = review_has_recovered(review, history, last_of_alert(review, history, alert),
                                            series->before, series->after) &&
                       !(alert->kind == ALERT_DRIFT && drift_is_clear(review, history, series->before,
                                                                      series->noise / fabs(series->before)));
        if (!is_back && !is_retired(review, alert, history))
            return false;
    }
    return true;
}

/* After a few good nights, or runs withdrawn and restored: at the bad level again, with no step since. */
static bool has_relapsed(const ReviewState *review, const Alert *alert)
{
    const bool is_clear = has_clear_step(alert);
    for (const AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        const SeriesHistory *history = review_find_history(review, series->series_id);
        if (!history || is_retired(review, alert, history) || review_is_ignored(review, &history->series) ||
            (is_clear && is_near_old_level(review, history, series)))
            continue;
        const Steps *steps = review_steps(review, history);
        if (steps->count > 0 &&
            shift_is_of_alert(review, history, &steps->items[steps->count - 1], alert, series) &&
            review_has_recovered(review, history, history->count, series->after, series->before))
            return true;
    }
    return false;
}

/* Accepting a drift accepts it as far as it has come, so an open one follows its series. */
static void follow_drift(const ReviewState *review, Alert *alert)
{
    for (AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        const SeriesHistory *history = review_find_history(review, series->series_id);
        double level = history ? review_current_level(review, history) : series->after;
        if ((level - series->before) / (series->after - series->before) > 1) {
            series->after = level;
            alert->has_changed_series = true;
        }
    }
}

/* An alert loses its ignored series, but keeps them if they are all that it has, in case the rule goes. */
static void apply_ignoring(const ReviewState *review, Alert *alert)
{
    AlertSeries *kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < alert->series_count; i++) {
        const SeriesHistory *history = review_find_history(review, alert->series[i].series_id);
        if (!history || !review_is_ignored(review, &history->series))
            ARRAY_APPEND(review->arena, kept, count, alert->series[i]);
    }
    alert->state = count > 0 ? ALERT_OPEN : ALERT_IGNORED;
    if (count > 0)
        alert_set_series(alert, kept, count);
}

/* For a shift or a drift. One that is not confirmed yet is left to alerts_from_shifts(). */
static void follow_alert(const ReviewState *review, Alert *alert)
{
    if (alert->state == ALERT_OPEN || alert->state == ALERT_IGNORED)
        apply_ignoring(review, alert);
    if (!alert->is_confirmed)
        return;
    if (alert->state == ALERT_OPEN && has_recovered(review, alert))
        review_close(review, alert);
    else if (alert->state == ALERT_FIXED && alert->kind == ALERT_SHIFT && has_relapsed(review, alert))
        alert->state = ALERT_OPEN;
    else if (alert->state == ALERT_OPEN && alert->kind == ALERT_DRIFT)
        follow_drift(review, alert);
}

/* Each series that is seen for the first time is watched from the branch's newest run on. */
static void watch(const ReviewState *review, int64_t series_id, SeriesWatches *added)
{
    const Runs *runs = &review->input->timeline->runs;
    const Origin *origin = &runs->items[runs->count - 1].origin;
    if (!review_find_watch(review, series_id))
        ARRAY_APPEND(review->arena, added->items, added->count,
                     (SeriesWatch){series_id, origin->commit, origin->time, review->input->now});
}

static SeriesWatches watch_new_series(const ReviewState *review)
{
    const Timeline *timeline = review->input->timeline;
    const FailedResults *failures = &review->input->failures;
    SeriesWatches added = {0};
    for (size_t i = 0; i < timeline->series_count; i++)
        watch(review, timeline->histories[i].series.id, &added);
    for (size_t i = 0; i < failures->count; i++) {
        const FailedResult *failure = &failures->items[i];
        bool is_newest = i + 1 == failures->count || failure[1].series_id != failure->series_id;
        if (is_newest && !review_find_history(review, failure->series_id))
            watch(review, failure->series_id, &added);
    }
    return added;
}

ReviewFindings review_alerts(Arena *arena, const AlertReview *input, Alerts *alerts)
{
    ReviewState review = review_state_new(arena, input, alerts);
    for (Alert *alert = alerts->items; alert < alerts->items + alerts->count; alert++) {
        if (alert->kind == ALERT_SHIFT || alert->kind == ALERT_DRIFT)
            follow_alert(&review, alert);
    }
    /* Drift is what the shifts leave unexplained, so it comes after them. */
    alerts_from_shifts(&review);
    late_series_add_siblings(&review);
    alerts_from_drift(&review);
    alerts_from_outages(&review);
    alerts_from_silence(&review);

    ReviewFindings findings = {.new_watches = watch_new_series(&review)};
    moves_find(&review, &findings.gains, &findings.returns);
    return findings;
}
