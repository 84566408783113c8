/*
 * Steps to a worse level become alerts, each once: one for all the series that stepped at one commit.
 *
 * A step in the newest runs opens its alert unconfirmed. Until it is confirmed, an alert is made anew each
 * night from the steps that are still there, and it closes as a blip when none is left.
 */
#include <math.h>
#include <stdlib.h>

#include "regress/context.h"
#include "regress/nightly/newest_step.h"
#include "regress/nightly/review.h"

/* As values arrive, or in a noisier series, the same step may be placed this many of them away. */
enum {
    PLACEMENT_SLACK = 5
};

/* A value could belong to the other side of a step if it has gone this share of the way there. */
static const double AMBIGUOUS_SHARE = 0.25;

/* A true step makes at least this share of its way between the two values on either side of it. */
static const double SUDDEN_SHARE = 0.6;

/* The share of commits that are taken to bring a regression of their own. */
static const double REGRESSING_SHARE = 0.1;

/* A merged PR's step may come out this many times the size that its check measured. */
static const double ACCEPTED_MARGIN = 1.5;

/* A series has held a level lately if this share of its recent runs were this far towards it, or beyond. */
static const double HELD_RUNS_SHARE = 0.25;
static const double HELD_WAY_SHARE = 0.75;

typedef struct {
    const SeriesHistory *history;
    Step step;
    StepCertainty certainty;
    bool is_newest;       /* the gate's test found it, and the search of the whole history has not yet */
    const Origin *before; /* of the runs on either side of it */
    const Origin *after;
    const AcceptedStep *accepted; /* or NULL */
    size_t group_size;            /* how many of those to be placed are at its commit, itself included */
} Shift;

typedef struct {
    Shift *items;
    size_t count;
} Shifts;

/* The places in a history at which a step would lie within an alert's range of commits. */
typedef struct {
    size_t first;
    size_t last;
} Places;

static bool find_places(const ReviewState *review, const SeriesHistory *history, const Alert *alert,
                        Places *places)
{
    size_t newer;
    size_t older;
    if (alert->kind != ALERT_SHIFT || !review_find_age(review, alert->commit, &newer) ||
        !review_find_age(review, alert->previous_commit, &older))
        return false;
    if (older == newer) {
        places->first = review_first_newer(review, history, newer + 1);
        places->last = review_first_newer(review, history, newer);
    } else {
        places->first = review_first_newer(review, history, older);
        places->last = review_first_newer(review, history, newer + 1);
    }
    return true;
}

static bool lies_near(const ReviewState *review, const Shift *shift, const Alert *alert, Places *places)
{
    return find_places(review, shift->history, alert, places) &&
           shift->step.index + PLACEMENT_SLACK >= places->first &&
           shift->step.index <= places->last + PLACEMENT_SLACK;
}

/* Whether the step goes the same way as from `before` to `after`, and through the levels between them. */
static bool crosses(const Step *step, double before, double after)
{
    double share = ((step->before + step->after) / 2 - before) / (after - before);
    return (step->after > step->before) == (after > before) && share > 0 && share < 1;
}

bool shift_is_of_alert(const ReviewState *review, const SeriesHistory *history, const Step *step,
                       const Alert *alert, const AlertSeries *series)
{
    Places places;
    return crosses(step, series->before, series->after) &&
           lies_near(review, &(Shift){.history = history, .step = *step}, alert, &places);
}

static bool was_raised(const ReviewState *review, const Shift *shift)
{
    for (const AlertSeriesLink *known = review_links(review, shift->history); known; known = known->next) {
        const Alert *alert = &review->alerts->items[known->alert];
        if (alert->state == ALERT_MUTED)
            return true;
        if (alert->state == ALERT_BLIP || !crosses(&shift->step, known->series.before, known->series.after) ||
            (alert->state == ALERT_FIXED && shift->after->time > alert->closed_at))
            continue;
        Places places;
        bool is_part_of_drift = alert->kind == ALERT_DRIFT && alert->state != ALERT_FIXED;
        if (is_part_of_drift || lies_near(review, shift, alert, &places))
            return true;
    }
    return false;
}

/* A regression that was fixed and comes back is news. One that keeps coming back is the series' habit. */
static bool is_first_relapse(const ReviewState *review, const SeriesHistory *history, const Step *step)
{
    size_t fixed = 0;
    for (const AlertSeriesLink *known = review_links(review, history); known; known = known->next)
        fixed += review->alerts->items[known->alert].state == ALERT_FIXED &&
                 crosses(step, known->series.before, known->series.after);
    return fixed == 1;
}

bool shift_is_return(const ReviewState *review, const SeriesHistory *history, const Step *step)
{
    const size_t recent = review->input->recent_runs;
    size_t held = 0;
    for (size_t i = step->index > recent ? step->index - recent : 0; i < step->index; i++)
        held += (history->values[i] - step->before) / (step->after - step->before) > HELD_WAY_SHARE;
    return recent > 0 && (double)held >= HELD_RUNS_SHARE * (double)recent &&
           !is_first_relapse(review, history, step);
}

static const AcceptedStep *find_acceptance(const ReviewState *review, const Shift *shift)
{
    const AlertReview *input = review->input;
    const Step *step = &shift->step;
    /* A noisy step may be placed a little before the merge. */
    size_t index = step->index + 1 < shift->history->count ? step->index + 1 : step->index;
    Timestamp measured = timeline_run(input->timeline, shift->history, index)->origin.time;
    for (size_t i = input->accepted_count; i-- > 0;) {
        const AcceptedStep *accepted = &input->accepted[i];
        double size =
            relative_change(step->before, step->after) / relative_change(accepted->baseline, accepted->value);
        bool is_no_larger = !(size > ACCEPTED_MARGIN);
        if (measured >= accepted->checked_at && is_no_larger &&
            crosses(step, accepted->baseline, accepted->value) &&
            series_equal(&accepted->series, &shift->history->series))
            return accepted;
    }
    return NULL;
}

/* Whether the step lies in the alert's range, or only values that could go either way keep it out. */
static bool fits(const ReviewState *review, const Shift *shift, const Alert *alert)
{
    Places places;
    const Step *step = &shift->step;
    if (!lies_near(review, shift, alert, &places))
        return false;
    double size = step->after - step->before;
    for (size_t i = step->index; i < places.first; i++) {
        if ((step->after - shift->history->values[i]) / size < AMBIGUOUS_SHARE)
            return false;
    }
    for (size_t i = places.last; i < step->index; i++) {
        if ((shift->history->values[i] - step->before) / size < AMBIGUOUS_SHARE)
            return false;
    }
    return true;
}

static bool is_near_larger_alert(const ReviewState *review, const Shift *shift, const Alert *alert,
                                 Places *places)
{
    return alert->series_count > shift->group_size && lies_near(review, shift, alert, places);
}

/*
 * When many series step at one commit, noise misplaces a few. Such a step belongs with the many if their
 * number outweighs the odds that the values in between give to its own place.
 */
static bool is_misplaced(const ReviewState *review, const Shift *shift, const Alert *alert)
{
    Places places;
    const Step *step = &shift->step;
    if (!is_near_larger_alert(review, shift, alert, &places))
        return false;
    const double *values = shift->history->values;
    double middle = (step->before + step->after) / 2;
    double excess = 0;
    for (size_t i = step->index; i < places.first; i++)
        excess += values[i] - middle;
    for (size_t i = places.last; i < step->index; i++)
        excess += middle - values[i];
    double noise = review_noise(shift->history);
    double others_at_own_place = (double)(shift->group_size - 1);
    double log_odds = log((double)alert->series_count / (others_at_own_place + REGRESSING_SHARE));
    return excess * (step->after - step->before) < log_odds * noise * noise;
}

static bool lies_within(const ReviewState *review, const Shift *shift, const Alert *alert)
{
    Places places;
    return find_places(review, shift->history, alert, &places) && shift->step.index >= places.first &&
           shift->step.index <= places.last;
}

bool shift_is_within_triage(const Step *step, const Alert *alert)
{
    const double size = fabs(relative_change(step->before, step->after));
    for (const AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        if (size <= ACCEPTED_MARGIN * fabs(relative_change(series->before, series->after)))
            return true;
    }
    return false;
}

/* Noisier series show a step nights later, when a person may have decided on the alert. */
static bool is_covered_by_triage(const Shift *shift, const Alert *alert)
{
    return alert->is_triaged && (alert->state == ALERT_ACCEPTED || alert->state == ALERT_MUTED) &&
           shift_is_within_triage(&shift->step, alert);
}

static bool holds_testbed(const ReviewState *review, const Alert *alert, const char *testbed)
{
    for (size_t i = 0; i < alert->series_count; i++) {
        const SeriesHistory *history = review_find_history(review, alert->series[i].series_id);
        if (history && text_equal(history->series.testbed, testbed))
            return true;
    }
    return false;
}

static bool can_join(const ReviewState *review, const Shift *shift, AlertState state, size_t number)
{
    const Alert *alert = &review->alerts->items[number];
    const AlertSeriesLink *known = review_links(review, shift->history);
    while (known && known->alert != number)
        known = known->next;
    if (known || (alert->state != state && !is_covered_by_triage(shift, alert)))
        return false;

    /* A confirmed alert is not looked over again, so it would keep a series that joined it by chance. */
    if (shift->certainty == STEP_POSSIBLE)
        return !alert->was_confirmed && alert->state == ALERT_OPEN && lies_within(review, shift, alert) &&
               holds_testbed(review, alert, shift->history->series.testbed);
    if (shift->is_newest || (alert->state == ALERT_OPEN && !alert->is_confirmed))
        return lies_within(review, shift, alert);
    return fits(review, shift, alert) || is_misplaced(review, shift, alert);
}

/* What was accepted on a PR becomes an accepted alert, so that it does not return as drift. */
static void place(ReviewState *review, const Shift *shift)
{
    AlertState state = shift->accepted ? ALERT_ACCEPTED : ALERT_OPEN;
    Alerts *alerts = review->alerts;
    size_t number = 0;
    while (number < alerts->count && !can_join(review, shift, state, number))
        number++;
    if (number == alerts->count && shift->certainty == STEP_POSSIBLE)
        return;
    if (number == alerts->count) {
        Alert alert = {
            .kind = ALERT_SHIFT,
            .state = state,
            .commit = shift->after->commit,
            .previous_commit = shift->before->commit,
            .accepted_by = shift->accepted ? shift->accepted->by : NULL,
            .reason = shift->accepted ? shift->accepted->reason : NULL,
            .shifted_at = shift->after->time,
            .opened_at = review->input->now,
        };
        alerts_add(review->arena, alerts, &alert);
    }

    Alert *alert = &alerts->items[number];
    alert->is_confirmed |= shift->certainty == STEP_CONFIRMED;
    if (text_equal(shift->before->commit, shift->after->commit))
        notes_add(review->arena, &alert->notes,
                  "it moved between two runs of one commit, so the cause is not in the code");
    const Run *run = timeline_run(review->input->timeline, shift->history, shift->step.index);
    const char *disturbance = context_disturbance(review->arena, run, &(Result){0});
    if (disturbance)
        notes_add(review->arena, &alert->notes, "its first run was disturbed (%s)", disturbance);
    context_note_step(review->arena, review->input->timeline, shift->history, shift->step.index,
                      &alert->notes);
    review_add_series(review, number, shift->history, review_series_at(review, shift->history, &shift->step));
}

bool shift_is_slope(const ReviewState *review, const SeriesHistory *history, const Step *step)
{
    const double *at = history->values + step->index;
    if (!levels_find(&review->input->reference, history->series.id) || step->index < 2 ||
        step->index + 2 > history->count)
        return false;
    double jump = (at[0] + at[1] - at[-1] - at[-2]) / 2;
    return jump / (step->after - step->before) < SUDDEN_SHARE;
}

/* Steps in large groups, then large steps, are the surest, so they open the alerts that others join. */
static int compare_shifts(const void *left, const void *right)
{
    const Shift *a = left;
    const Shift *b = right;
    if ((a->certainty == STEP_POSSIBLE) != (b->certainty == STEP_POSSIBLE))
        return a->certainty == STEP_POSSIBLE ? 1 : -1;
    if (a->group_size != b->group_size)
        return a->group_size > b->group_size ? -1 : 1;
    double a_size = fabs(relative_change(a->step.before, a->step.after));
    double b_size = fabs(relative_change(b->step.before, b->step.after));
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    if (a->history != b->history)
        return a->history < b->history ? -1 : 1;
    return (a->step.index > b->step.index) - (a->step.index < b->step.index);
}

static void sort_by_group_size(const ReviewState *review, Shift *shifts, size_t count)
{
    NameIndex commits = {0};
    size_t *numbers = arena_array(review->arena, count, sizeof *numbers);
    size_t *totals = arena_array(review->arena, count, sizeof *totals);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = name_index_add(review->arena, &commits, shifts[i].after->commit);
        totals[numbers[i]]++;
    }
    for (size_t i = 0; i < count; i++)
        shifts[i].group_size = totals[numbers[i]];
    qsort(shifts, count, sizeof *shifts, compare_shifts);
}

static bool is_in_doubt(const ReviewState *review, const Shift *shift)
{
    for (size_t i = 0; i < review->alerts->count; i++) {
        const Alert *alert = &review->alerts->items[i];
        Places places;
        if (is_near_larger_alert(review, shift, alert, &places))
            return !fits(review, shift, alert);
    }
    return false;
}

/* Those in doubt go last, when the steps that only seemed to be of their group have found their alerts. */
static void place_all(ReviewState *review, Shift *shifts, size_t count)
{
    size_t doubtful = 0;
    sort_by_group_size(review, shifts, count);
    for (size_t i = 0; i < count; i++) {
        if (shifts[i].certainty == STEP_POSSIBLE || is_in_doubt(review, &shifts[i]))
            shifts[doubtful++] = shifts[i];
        else
            place(review, &shifts[i]);
    }
    sort_by_group_size(review, shifts, doubtful);
    for (size_t i = 0; i < doubtful; i++)
        place(review, &shifts[i]);
}

static void add_if_worth_it(const ReviewState *review, Shift shift, Shifts *shifts)
{
    const SeriesHistory *history = shift.history;
    const Step *step = &shift.step;
    shift.before = &timeline_run(review->input->timeline, history, step->index - 1)->origin;
    shift.after = &timeline_run(review->input->timeline, history, step->index)->origin;
    if (!review_is_worse(review, history, step->before, step->after) ||
        !review_is_large(review, history, step) || shift_is_slope(review, history, step) ||
        shift_is_return(review, history, step) || review_is_past(review, history->series.id, shift.after))
        return;
    if (shift.is_newest || !review_has_recovered(review, history, step->index, step->before, step->after))
        ARRAY_APPEND(review->arena, shifts->items, shifts->count, shift);
}

/* For each history, the steps that are worth an alert, whether or not they have one. */
static Shifts *list_shifts(const ReviewState *review)
{
    const AlertReview *input = review->input;
    Shifts *lists = arena_array(review->arena, input->timeline->series_count, sizeof *lists);
    for (size_t i = 0; i < input->timeline->series_count; i++) {
        const SeriesHistory *history = &input->timeline->histories[i];
        const Steps *steps = &input->steps[i];
        for (const Step *step = steps->items; step < steps->items + steps->count; step++) {
            const Shift shift = {history, *step, .certainty = STEP_CONFIRMED};
            add_if_worth_it(review, shift, &lists[i]);
        }
        Shift newest = {.history = history, .is_newest = true};
        if (newest_step_find(history->values, history->count, steps, &newest.step, &newest.certainty))
            add_if_worth_it(review, newest, &lists[i]);
    }
    return lists;
}

/* The step for which an alert holds the series, or NULL if that is gone. */
static const Shift *find_own_shift(const ReviewState *review, const Shifts *lists, const Alert *alert,
                                   const AlertSeries *series)
{
    const SeriesHistory *history = review_find_history(review, series->series_id);
    if (!history)
        return NULL;
    const Shifts *own = &lists[history - review->input->timeline->histories];
    for (const Shift *shift = own->items; shift < own->items + own->count; shift++) {
        bool goes_same_way = (shift->step.after > shift->step.before) == (series->after > series->before);
        if (goes_same_way && fits(review, shift, alert))
            return shift;
    }
    return NULL;
}

/* A blip opens again only when it proves to be a step after all. */
static void settle_unconfirmed(const ReviewState *review, const Shifts *lists, Alert *alert)
{
    AlertSeries *kept = NULL;
    size_t count = 0;
    StepCertainty surest = STEP_POSSIBLE;
    for (const AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        const Shift *shift = find_own_shift(review, lists, alert, series);
        if (!shift)
            continue;
        surest = shift->certainty > surest ? shift->certainty : surest;
        ARRAY_APPEND(review->arena, kept, count, review_series_at(review, shift->history, &shift->step));
    }
    if (surest >= (alert->state == ALERT_OPEN ? STEP_LIKELY : STEP_CONFIRMED)) {
        alert->state = ALERT_OPEN;
        alert->is_confirmed = surest == STEP_CONFIRMED;
        alert_set_series(alert, kept, count);
    } else if (alert->state == ALERT_OPEN) {
        review_close(review, alert);
    }
}

void alerts_from_shifts(ReviewState *review)
{
    review_link_alerts(review);
    const Shifts *lists = list_shifts(review);
    for (Alert *alert = review->alerts->items; alert < review->alerts->items + review->alerts->count;
         alert++) {
        if (alert->kind == ALERT_SHIFT && !alert->is_confirmed &&
            (alert->state == ALERT_OPEN || alert->state == ALERT_BLIP))
            settle_unconfirmed(review, lists, alert);
    }
    review_link_alerts(review);

    Shifts new = {.items = arena_array(review->arena, 0, sizeof(Shift))};
    for (const Shifts *own = lists; own < lists + review->input->timeline->series_count; own++) {
        for (Shift *shift = own->items; shift < own->items + own->count; shift++) {
            if (was_raised(review, shift))
                continue;
            shift->accepted = find_acceptance(review, shift);
            ARRAY_APPEND(review->arena, new.items, new.count, *shift);
        }
    }
    place_all(review, new.items, new.count);
}
