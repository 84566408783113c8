#include "regress/acceptance.h"

#include <math.h>

/* The accepted size was measured, and so is the present one: they may differ by this much noise. */
static const double NOISE_ALLOWED = 3;
static const double TIMING_SLACK = 0.01;
static const double ROUNDING = 1e-9;

void acceptance_keep_standing(Arena *arena, const Evidence *evidence, Tracks *tracks)
{
    for (size_t i = 0; i < evidence->standing_count; i++) {
        static const char STANDS[] = " (in an earlier check of this commit; it stands until accepted)";
        const SeriesVerdict *earlier = &evidence->standing[i];
        Track *track = tracks_add(arena, tracks, evidence->policy, &earlier->series);
        SeriesVerdict *verdict = &track->verdict;
        if (verdict->status == STATUS_REGRESSED || verdict->status == STATUS_FAILED)
            continue;
        const char *reason = text_or(earlier->reason, series_status_name(earlier->status));
        track->is_judged = true;
        track->needs_other_runner = false;
        track->is_excused = false;
        verdict->is_routine = false;
        verdict->status = earlier->status;
        verdict->baseline = earlier->baseline;
        verdict->value = earlier->value;
        verdict->change = earlier->change;
        verdict->reason =
            text_ends_with(reason, STANDS) ? reason : text_format(arena, "%s%s", reason, STANDS);
    }
}

static bool is_slowdown(SeriesStatus status)
{
    return status == STATUS_REGRESSED || status == STATUS_SUSPECT;
}

static bool is_within(const Track *track, double accepted)
{
    const SeriesVerdict *verdict = &track->verdict;
    if (isnan(accepted) || isnan(verdict->change))
        return isnan(accepted) && isnan(verdict->change);
    const double noise =
        isnan(verdict->noise) ? 0 : fmin(NOISE_ALLOWED * verdict->noise, verdict->detectable);
    const double slack = (noise + (track_is_speed(track) ? TIMING_SLACK : ROUNDING)) * fabs(1 + accepted);
    if (track_is_two_sided(track))
        return verdict->change <= fmax(accepted, 0) + slack && verdict->change >= fmin(accepted, 0) - slack;
    return (track->series.better == BETTER_HIGHER ? -1 : 1) * (verdict->change - accepted) <= slack;
}

static bool covers(const Acceptance *acceptance, const Track *track)
{
    const SeriesStatus status = track->verdict.status;
    if (is_slowdown(status))
        return is_slowdown(acceptance->status) && is_within(track, acceptance->change);
    return status == acceptance->status && (status == STATUS_FAILED || status == STATUS_MISSING);
}

void acceptance_apply(Arena *arena, const Evidence *evidence, Tracks *tracks, Notes *notes)
{
    for (size_t i = evidence->acceptance_count; i-- > 0;) {
        const Acceptance *acceptance = &evidence->acceptances[i];
        Track *track = tracks_find(tracks, &acceptance->series);
        if (!track || !covers(acceptance, track))
            continue;
        const char *by = text_or(acceptance->by, "someone");
        notes_add(arena, notes, "accepted by %s: %s", by, text_or(acceptance->reason, "no reason was given"));
        track->verdict.status = STATUS_ACCEPTED;
        track->verdict.reason = text_format(arena, "%s; accepted by %s (%s)", track->verdict.reason, by,
                                            text_or(acceptance->reason, "no reason"));
    }

    /* Only the newest acceptance of a series is mentioned. */
    bool *is_mentioned = arena_array(arena, tracks->count, sizeof *is_mentioned);
    for (size_t i = evidence->acceptance_count; i-- > 0;) {
        const Acceptance *acceptance = &evidence->acceptances[i];
        Track *track = tracks_find(tracks, &acceptance->series);
        if (!track || !is_slowdown(track->verdict.status) || isnan(acceptance->change) ||
            is_mentioned[track - tracks->items])
            continue;
        is_mentioned[track - tracks->items] = true;
        track->verdict.is_routine = false;
        track->verdict.reason =
            text_format(arena, "%s; this goes beyond the %s that was accepted", track->verdict.reason,
                        verdict_percent(arena, acceptance->change));
    }
}
