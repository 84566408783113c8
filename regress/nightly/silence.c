/* A testbed that has stopped reporting looks like one on which nothing is wrong. */
#include <math.h>

#include "lib/base/number.h"
#include "regress/nightly/review.h"

/* Fewer runs than this show no schedule: the testbed may have been tried once. */
enum {
    FEWEST_RUNS = 5,
    SCHEDULE_RUNS = 100,
    USUAL_GAPS_MISSED = 3
};

/* By time, since the run that came last may be of an old commit. */
static const Run *last_measured(const Timeline *timeline, const SeriesHistory *history)
{
    const Run *last = timeline_run(timeline, history, 0);
    for (size_t i = 1; i < history->count; i++) {
        const Run *run = timeline_run(timeline, history, i);
        last = run->origin.time >= last->origin.time ? run : last;
    }
    return last;
}

/* Of a testbed's series, the one that was reported last stands for it. */
static const SeriesHistory **newest_histories(const ReviewState *review, NameIndex *testbeds)
{
    const Timeline *timeline = review->input->timeline;
    const SeriesHistory **newest = arena_array(review->arena, timeline->series_count, sizeof *newest);
    Timestamp *times = arena_array(review->arena, timeline->series_count, sizeof *times);
    for (const SeriesHistory *history = timeline->histories;
         history < timeline->histories + timeline->series_count; history++) {
        size_t number = name_index_add(review->arena, testbeds, history->series.testbed);
        Timestamp time = last_measured(timeline, history)->origin.time;
        if (!newest[number] || time > times[number] ||
            (time == times[number] && history->count > newest[number]->count)) {
            newest[number] = history;
            times[number] = time;
        }
    }
    return newest;
}

/* Several times the longer of its usual gaps, which take in weekends and a weekly schedule. */
static double longest_silence(const ReviewState *review, const SeriesHistory *history)
{
    double gaps[SCHEDULE_RUNS];
    size_t count = 0;
    const Timeline *timeline = review->input->timeline;
    for (size_t i = history->count - 1; i > 0 && count < SCHEDULE_RUNS; i--)
        gaps[count++] = (double)(timeline_run(timeline, history, i)->origin.time -
                                 timeline_run(timeline, history, i - 1)->origin.time);
    number_sort(gaps, count);
    double usual = count > 0 ? USUAL_GAPS_MISSED * gaps[count * 3 / 4] : 0;
    return fmax(usual, (double)REVIEW_LONG_WEEKEND);
}

static bool is_all_ignored(const ReviewState *review, const char *testbed)
{
    const Timeline *timeline = review->input->timeline;
    for (size_t i = 0; i < timeline->series_count; i++) {
        const Series *series = &timeline->histories[i].series;
        if (text_equal(series->testbed, testbed) && !review_is_ignored(review, series))
            return false;
    }
    return true;
}

/* Its series are then missing from runs that go on, and one alert is enough. */
static bool is_told_as_missing(const ReviewState *review, const SeriesHistory *history, const Origin *last)
{
    for (const Alert *alert = review->alerts->items; alert < review->alerts->items + review->alerts->count;
         alert++) {
        const bool stands = alert->state == ALERT_OPEN || alert->state == ALERT_MUTED ||
                            (alert->state == ALERT_ACCEPTED && alert->shifted_at >= last->time);
        for (size_t i = 0; alert->kind == ALERT_MISSING && stands && i < alert->series_count; i++) {
            if (alert->series[i].series_id == history->series.id)
                return true;
        }
    }
    return false;
}

static void review_testbed(ReviewState *review, const SeriesHistory *history)
{
    const AlertReview *input = review->input;
    const Run *run = last_measured(input->timeline, history);
    const Origin *last = &run->origin;
    const double usual = longest_silence(review, history);
    bool is_silent =
        (double)(input->now - last->time) > (input->silent_after ? (double)input->silent_after : usual);

    /* A testbed whose last run was overdue when it came is one of an imported past. */
    bool is_imported = (double)(input->received[run - input->timeline->runs.items] - last->time) > usual;
    bool is_known = false;
    for (Alert *alert = review->alerts->items; alert < review->alerts->items + review->alerts->count;
         alert++) {
        if (alert->kind != ALERT_SILENCE || !text_equal(alert->testbed, history->series.testbed))
            continue;
        if (alert->state == ALERT_OPEN && !is_silent)
            review_close(review, alert);
        else if (alert->state == ALERT_OPEN && is_all_ignored(review, alert->testbed))
            alert->state = ALERT_IGNORED;
        is_known |= alert->state == ALERT_OPEN || alert->state == ALERT_MUTED ||
                    (alert->state == ALERT_ACCEPTED && alert->opened_at > last->time);
    }
    if (!is_silent || is_known || is_imported || is_told_as_missing(review, history, last) ||
        is_all_ignored(review, history->series.testbed) || history->count < FEWEST_RUNS)
        return;
    Alert alert = {
        .kind = ALERT_SILENCE,
        .is_confirmed = true,
        .commit = last->commit,
        .shifted_at = last->time,
        .testbed = history->series.testbed,
        .opened_at = input->now,
    };
    alerts_add(review->arena, review->alerts, &alert);
}

void alerts_from_silence(ReviewState *review)
{
    NameIndex testbeds = {0};
    const SeriesHistory **newest = newest_histories(review, &testbeds);
    for (size_t i = 0; i < testbeds.count; i++)
        review_testbed(review, newest[i]);
}
