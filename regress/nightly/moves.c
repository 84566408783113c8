/* The night's steps that raise no alert, but belong in its digest. Each is told once, when it is first clear.
 */
#include <math.h>

#include "regress/context.h"
#include "regress/nightly/newest_step.h"
#include "regress/nightly/review.h"

enum {
    OLDEST_NEWS = 20, /* runs before the night's own; a step that took longer to find is left to `changes` */
    PLACEMENT_SLACK = 5, /* as more values come, a step may be placed this many away */
    FEWEST_SERIES = 3,
};

/* Of a step that fewer series than that have made. */
static const double SMALLEST_LONE_STEP = 0.05;

static Steps with_newest(Arena *arena, const double *values, size_t count, Steps known)
{
    Step newest;
    StepCertainty certainty;
    if (!newest_step_find(values, count, &known, &newest, &certainty) || certainty == STEP_POSSIBLE)
        return known;
    Steps all = {0};
    for (size_t i = 0; i <= known.count; i++)
        ARRAY_APPEND(arena, all.items, all.count, i < known.count ? known.items[i] : newest);
    return all;
}

/* How many of its values the previous baseline had. */
static size_t count_seen(const ReviewState *review, const SeriesHistory *history)
{
    const AlertReview *input = review->input;
    size_t seen = history->count;
    while (seen > 0 && timeline_run(input->timeline, history, seen - 1)->id > input->last_seen_run_id)
        seen--;
    return seen;
}

static bool was_told(Arena *arena, const SeriesHistory *history, size_t seen, const Step *step)
{
    if (step->index >= seen)
        return false;
    const Steps then = with_newest(arena, history->values, seen, steps_find(arena, history->values, seen));
    for (const Step *told = then.items; told < then.items + then.count; told++) {
        if ((told->after > told->before) == (step->after > step->before) &&
            told->index + PLACEMENT_SLACK >= step->index && told->index <= step->index + PLACEMENT_SLACK)
            return true;
    }
    return false;
}

/* The end of an alert is told as that. A muted series is not spoken of at all. */
static bool is_told_by_alert(const ReviewState *review, const SeriesHistory *history, const Step *step)
{
    for (const AlertSeriesLink *known = review_links(review, history); known; known = known->next) {
        const Alert *alert = &review->alerts->items[known->alert];
        const bool has_ended = alert->state == ALERT_FIXED || alert->state == ALERT_BLIP;
        const double share =
            (step->before - known->series.before) / (known->series.after - known->series.before);
        if (alert->state == ALERT_MUTED || (has_ended && alert_has_news(alert) && share > 0.5))
            return true;
    }
    return false;
}

static void add_move(const ReviewState *review, const SeriesHistory *history, const Step *step, Alerts *moves)
{
    const Timeline *timeline = review->input->timeline;
    const Origin *after = &timeline_run(timeline, history, step->index)->origin;
    Alert *move = moves->items;
    while (move < moves->items + moves->count && !text_equal(move->commit, after->commit))
        move++;
    if (move == moves->items + moves->count) {
        const Alert first = {
            .commit = after->commit,
            .previous_commit = timeline_run(timeline, history, step->index - 1)->origin.commit,
            .shifted_at = after->time,
        };
        move = alerts_add(review->arena, moves, &first);
    }
    context_note_step(review->arena, timeline, history, step->index, &move->notes);
    alert_add_series(review->arena, move, review_series_at(review, history, step));
}

static void find_in_series(const ReviewState *review, const SeriesHistory *history, Alerts *gains,
                           Alerts *returns)
{
    const size_t seen = count_seen(review, history);
    if (seen == history->count || history->series.better == BETTER_NONE)
        return;
    const Steps steps =
        with_newest(review->arena, history->values, history->count, *review_steps(review, history));
    for (const Step *step = steps.items; step < steps.items + steps.count; step++) {
        const Origin *after = &timeline_run(review->input->timeline, history, step->index)->origin;
        if (step->index + OLDEST_NEWS < seen || review_is_past(review, history->series.id, after) ||
            review_is_ignored(review, &history->series) || !review_is_large(review, history, step))
            continue;
        const bool is_worse = review_is_worse(review, history, step->before, step->after);
        const bool is_zero = step->after <= 0 && step->before > 0 && text_equal(history->series.unit, "s");
        if (is_zero || (is_worse && !shift_is_return(review, history, step)) ||
            is_told_by_alert(review, history, step) || was_told(review->arena, history, seen, step))
            continue;
        add_move(review, history, step, is_worse ? returns : gains);
    }
}

/* Noisier series go on showing a step for nights after it was told, and a few steps are only noise. */
static bool is_worth_a_line(const ReviewState *review, const Alert *move)
{
    bool is_large = move->series_count >= FEWEST_SERIES;
    bool is_of_new_run = false;
    for (const AlertSeries *series = move->series; series < move->series + move->series_count; series++) {
        is_large |= fabs(relative_change(series->before, series->after)) >= SMALLEST_LONE_STEP;
        is_of_new_run |= series->run_id > review->input->last_seen_run_id;
    }
    size_t age;
    if (!is_large || is_of_new_run || !review_find_age(review, move->commit, &age))
        return is_large;
    const Alerts *told = &review->input->told_moves;
    for (size_t i = 0; i < told->count; i++) {
        size_t told_age;
        if (told->items[i].series_count >= move->series_count &&
            review_find_age(review, told->items[i].commit, &told_age) && told_age + PLACEMENT_SLACK >= age &&
            told_age <= age + PLACEMENT_SLACK)
            return false;
    }
    return true;
}

static void keep_worthwhile(const ReviewState *review, Alerts *moves)
{
    size_t kept = 0;
    for (size_t i = 0; i < moves->count; i++) {
        if (is_worth_a_line(review, &moves->items[i]))
            moves->items[kept++] = moves->items[i];
    }
    moves->count = kept;
}

void moves_find(const ReviewState *review, Alerts *gains, Alerts *returns)
{
    const Timeline *timeline = review->input->timeline;
    *gains = (Alerts){.items = arena_array(review->arena, 0, sizeof(Alert))};
    *returns = (Alerts){.items = arena_array(review->arena, 0, sizeof(Alert))};
    for (size_t i = 0; i < timeline->series_count; i++)
        find_in_series(review, &timeline->histories[i], gains, returns);
    keep_worthwhile(review, gains);
    keep_worthwhile(review, returns);
}
