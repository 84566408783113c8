#include "regress/rules.h"

#include <math.h>

#include "regress/streak.h"
#include "regress/wording.h"

/* 1.05 is within 5% of 1, although in binary it comes out a little beyond. */
static const double ROUNDING = 1e-9;

bool rules_exceed(const Track *track, double reference, double value, double share, double absolute)
{
    double distance = track->series.better == BETTER_HIGHER ? reference - value : value - reference;
    if (track_is_two_sided(track))
        distance = fabs(distance);
    const double allowed = (isnan(share) ? 0 : share * fabs(reference)) + (isnan(absolute) ? 0 : absolute);
    return distance > allowed * (1 + ROUNDING);
}

/* A step that has just landed on the base branch is not the PR's, so the last point must be exceeded too. */
static bool exceeds_baseline(const Model *model, size_t run, double share, double absolute)
{
    const Track *track = model->track;
    const Measurement *measurement = &track->runs[run];
    const double value = measurement->result->value;
    if (measurement->paired)
        return rules_exceed(track, measurement->paired->value, value, share, absolute);
    return rules_exceed(track, track_newest_point(track)->value, value, share, absolute) &&
           (track->policy.limits.compare_to_last == POLICY_YES ||
            rules_exceed(track, model_baseline(model), value, share, absolute));
}

const char *rules_describe_tolerance(Arena *arena, const Track *track, double share)
{
    const double absolute = track->policy.limits.absolute_tolerance;
    if (isnan(absolute))
        return verdict_percent(arena, share);
    const char *amount = wording_value(arena, &track->series, absolute, absolute);
    return isnan(share) ? amount : text_format(arena, "%s plus %s", verdict_percent(arena, share), amount);
}

static const char *describe_breach(Arena *arena, const Track *track, const Look *looks, const Streak *streak,
                                   double tolerance)
{
    size_t shown = streak->first;
    while (!looks[shown].is_decisive && shown + 1 < streak->first + streak->count)
        shown++;
    const Measurement *run = &track->runs[shown];
    const double baseline = run->paired ? run->paired->value : track->verdict.baseline;
    const char *change = wording_change(arena, &track->series, baseline, run->result->value);
    const char *context = streak_describe_disturbance(arena, track, streak);
    if (looks[shown].is_decisive)
        return text_format(arena, "%s, beyond the tolerance of %s%s", change,
                           rules_describe_tolerance(arena, track, tolerance), context);
    return text_format(arena, "%s; past the %s that is in doubt %s%s", change,
                       verdict_percent(arena, track->policy.limits.doubt),
                       streak_describe_runs(arena, streak), context);
}

void rules_check_tolerance(Arena *arena, const Policy *policy, const Model *model)
{
    Track *track = model->track;
    const PolicyLimits *limits = &track->policy.limits;
    const double tolerance = isnan(limits->tolerance) ? track->policy.added_tolerance : limits->tolerance;
    const bool has_tolerance = !isnan(tolerance) || !isnan(limits->absolute_tolerance);
    if (track->is_settled || (!has_tolerance && isnan(limits->doubt)))
        return;
    if (limits->compare_to_last == POLICY_YES && policy_is_fixed(limits))
        track_set_baseline(track, track_newest_point(track)->value);

    Look *looks = arena_array(arena, track->run_count, sizeof *looks);
    for (size_t i = 0; i < track->run_count; i++) {
        const bool is_in_doubt =
            !isnan(limits->doubt) && exceeds_baseline(model, i, limits->doubt * (1 - 2 * ROUNDING), NAN);
        looks[i].is_decisive =
            has_tolerance && exceeds_baseline(model, i, tolerance, limits->absolute_tolerance);
        looks[i].is_bad = looks[i].is_decisive || is_in_doubt;
    }

    SeriesVerdict *verdict = &track->verdict;
    const double smallest = fmin(tolerance, limits->doubt);
    const char *limit = rules_describe_tolerance(arena, track, smallest);
    const Streak streak = streak_decide(track, looks, policy->max_runs, true);
    track->is_judged = true;
    verdict->detectable = fmin(verdict->detectable, smallest);
    if (streak.status != STATUS_UNCHANGED)
        track_conclude(track, streak.status, describe_breach(arena, track, looks, &streak, tolerance));
    else if (fabs(verdict->change) > smallest &&
             !rules_exceed(track, verdict->baseline, verdict->value, 0, 0))
        track_conclude(track, STATUS_IMPROVED,
                       wording_change(arena, &track->series, verdict->baseline, verdict->value));
    else if (looks[0].is_bad)
        track_conclude(track, STATUS_UNCHANGED,
                       text_format(arena, "within the limit of %s when rerun", limit));
    else
        track_conclude(track, STATUS_UNCHANGED, text_format(arena, "within the limit of %s", limit));
}

static void check_bound(Arena *arena, const Policy *policy, Track *track, double bound, bool is_floor)
{
    Look *looks = arena_array(arena, track->run_count, sizeof *looks);
    for (size_t i = 0; i < track->run_count; i++) {
        const double value = track->runs[i].result->value;
        looks[i].is_bad = looks[i].is_decisive = is_floor ? value < bound : value > bound;
    }
    const Streak streak = streak_decide(track, looks, policy->max_runs, true);
    const bool is_broken = streak.status != STATUS_UNCHANGED;
    const double value = is_broken ? track->runs[streak.first].result->value : track->verdict.value;
    const char *relation = is_floor ? "meets the floor" : "is within the ceiling";
    if (is_broken)
        relation = is_floor ? "is below the floor" : "is above the ceiling";
    const char *reason =
        text_format(arena, "%s %s of %s%s", wording_value(arena, &track->series, value, bound), relation,
                    wording_value(arena, &track->series, bound, value),
                    is_broken ? streak_describe_disturbance(arena, track, &streak) : "");
    track->is_judged = true;
    track_conclude(track, streak.status, reason);
}

void rules_check_bounds(Arena *arena, const Policy *policy, Track *track)
{
    if (!track_has_values(track))
        return;
    if (!isnan(track->policy.limits.floor))
        check_bound(arena, policy, track, track->policy.limits.floor, true);
    if (!isnan(track->policy.limits.ceiling))
        check_bound(arena, policy, track, track->policy.limits.ceiling, false);
}

void rules_check_digest(Arena *arena, Track *track)
{
    const char *expected = track->last_base ? track->last_base->digest : NULL;
    if (!expected || track->is_settled)
        return;
    track->is_judged = true;
    for (size_t i = 0; i < track->run_count; i++) {
        const char *digest = track->runs[i].result->digest;
        if (!text_equal(digest, expected)) {
            track_conclude(track, STATUS_REGRESSED,
                           text_format(arena, "the output changed: its digest is %.20s, and the base's %.20s",
                                       text_or(digest, "absent"), expected));
            return;
        }
    }
    track_conclude(track, STATUS_UNCHANGED, "the output is the same as the base's");
}
