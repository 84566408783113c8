/* Many small losses, none of which failed a PR or made a step, add up against an earlier baseline. */
#include <math.h>

#include "regress/nightly/survey.h"

/* Every one of this many newest values must be over the limit. By then a sudden step has been found as one.
 */
enum {
    DRIFT_POINTS = 8
};

static const double SMALLEST_DRIFT = 0.02;
static const double NOISE_MULTIPLE = 3;

static bool came_after_reference(const Survey *survey, const Alert *alert)
{
    size_t age;
    size_t reference_age;
    if (alert->kind == ALERT_SHIFT && survey_find_age(survey, alert->commit, &age) &&
        survey_find_age(survey, survey->review->reference_commit, &reference_age) && age < reference_age)
        return true;
    return alert->opened_at > survey->review->reference_time;
}

/* The reference, moved by what alerts have since accounted for. NaN while a drift alert is open on the
 * series. */
static double expected_level(const Survey *survey, size_t trace, double level)
{
    for (const Mention *known = survey->mentions[trace]; known; known = known->next) {
        const Alert *alert = &survey->alerts->items[known->alert];
        if (alert->kind == ALERT_DRIFT && alert->state == ALERT_OPEN)
            return NAN;
        if (alert->state != ALERT_FIXED && came_after_reference(survey, alert))
            level += known->series.after - known->series.before;
    }
    return level;
}

static bool has_drifted(const Survey *survey, const Trace *trace, double expected, double noise)
{
    double limit = fmax(SMALLEST_DRIFT, NOISE_MULTIPLE * noise);
    double way = survey_current_level(survey, trace) > expected ? 1 : -1;
    for (size_t i = trace->count - DRIFT_POINTS; i < trace->count; i++) {
        if (way * relative_change(expected, trace->values[i]) < limit)
            return false;
    }
    return true;
}

void survey_drift(Survey *survey)
{
    const Review *review = survey->review;
    const Timeline *timeline = review->timeline;
    size_t number = survey->alerts->count;
    for (size_t i = 0; i < timeline->trace_count; i++) {
        const Trace *trace = &timeline->traces[i];
        const Level *reference = levels_find(&review->reference, trace->series_id);
        double expected = reference ? expected_level(survey, i, reference->level) : NAN;
        if (!reference || isnan(expected) || trace->count < DRIFT_POINTS)
            continue;
        double current = survey_current_level(survey, trace);
        if (!has_drifted(survey, trace, expected, reference->noise) ||
            !survey_is_worse(survey, trace, expected, current))
            continue;

        if (number == survey->alerts->count) {
            Alert alert = {
                .kind = ALERT_DRIFT,
                .commit = timeline->runs.items[timeline->runs.count - 1].origin.commit,
                .previous_commit = review->reference_commit,
                .opened_at = review->now,
            };
            notes_add(survey->arena, &alert.notes, "measured against %s", review->reference_name);
            alerts_add(survey->arena, survey->alerts, &alert);
        }
        survey_add_series(survey, number, trace, expected, current);
    }
}
