#include "regress/nightly/review.h"

#include "regress/nightly/survey.h"

/*
 * The last value from which a step can still be the alert's own rather than its end. That is the last of its
 * commit, since the step may lie between two runs of that one.
 */
static size_t last_of_alert(const Survey *survey, const Trace *trace, const Alert *alert)
{
    size_t age;
    if (!survey_find_age(survey, alert->commit, &age) || age == 0)
        return trace->count;
    size_t first_newer = survey_first_at_age(survey, trace, age - 1);
    return first_newer > 0 ? first_newer - 1 : 0;
}

static bool has_recovered(const Survey *survey, const Alert *alert)
{
    for (const AlertSeries *series = alert->series; series < alert->series + alert->series_count; series++) {
        const Trace *trace = survey_find_trace(survey, series->series_id);
        if (!trace || !survey_has_recovered(survey, trace, last_of_alert(survey, trace, alert),
                                            series->before, series->after))
            return false;
    }
    return true;
}

void review_alerts(Arena *arena, const Review *review, Alerts *alerts)
{
    Survey survey = survey_new(arena, review, alerts);
    for (Alert *alert = alerts->items; alert < alerts->items + alerts->count; alert++) {
        if (alert->state == ALERT_OPEN && alert->kind != ALERT_SILENCE && has_recovered(&survey, alert)) {
            alert->state = ALERT_FIXED;
            alert->closed_at = review->now;
        }
    }
    /* Drift is what the shifts leave unexplained, so it comes after them. */
    survey_shifts(&survey);
    survey_drift(&survey);
    survey_silence(&survey);
}
