#include "gate/acceptance/acceptance.h"

#include <math.h>

#include "regress/explain/wording.h"

/* The accepted size was measured, and so is the present one: they may differ by this much noise. */
static const double NOISE_ALLOWED = 3;
static const double TIMING_SLACK = 0.01;
static const double ROUNDING = 1e-9;

void acceptance_keep_standing(CheckState *check)
{
    const SeriesVerdicts *standing = &check->facts->standing;
    for (const SeriesVerdict *earlier = standing->items; earlier < standing->items + standing->count;
         earlier++) {
        SeriesState *state = series_states_add(check->arena, &check->states, check->policy, &earlier->series);
        SeriesVerdict *verdict = &state->verdict;
        if (verdict->status == STATUS_REGRESSED || verdict->status == STATUS_FAILED)
            continue;
        const char *reason = text_or(earlier->reason, series_status_name(earlier->status));
        if (earlier->code != REASON_STANDING)
            reason = text_format(check->arena,
                                 "%s (in an earlier check of this commit; it stands until accepted)", reason);
        state->is_judged = true;
        series_state_conclude(state, earlier->status, REASON_STANDING, reason);
        verdict->baseline = earlier->baseline;
        verdict->value = earlier->value;
        verdict->change = earlier->change;
        verdict->low = earlier->low;
        verdict->high = earlier->high;
    }
}

static bool is_slowdown(SeriesStatus status)
{
    return status == STATUS_REGRESSED || status == STATUS_SUSPECT;
}

static bool is_within(const SeriesState *state, double change, double accepted)
{
    const SeriesVerdict *verdict = &state->verdict;
    if (isnan(accepted) || isnan(change))
        return isnan(accepted) && isnan(change);
    const double noise =
        isnan(verdict->noise) ? 0 : fmin(NOISE_ALLOWED * verdict->noise, verdict->detectable);
    const double slack =
        (noise + (series_state_is_speed(state) ? TIMING_SLACK : ROUNDING)) * fabs(1 + accepted);
    if (series_state_is_two_sided(state))
        return change <= fmax(accepted, 0) + slack && change >= fmin(accepted, 0) - slack;
    return (state->series.better == BETTER_HIGHER ? -1 : 1) * (change - accepted) <= slack;
}

static bool covers(const SeriesVerdict *finding, const SeriesState *state)
{
    const SeriesVerdict *verdict = &state->verdict;
    if (is_slowdown(verdict->status))
        return is_slowdown(finding->status) && is_within(state, verdict->change, finding->change);
    if (verdict->code == REASON_ERROR || verdict->code == REASON_NOT_POSITIVE)
        return false;
    const bool stops = verdict->status == STATUS_FAILED || verdict->status == STATUS_MISSING ||
                       verdict->code == REASON_NEW_TESTBED;
    return stops && verdict->status == finding->status;
}

/* Whether no later run of the series is of the same build. */
static bool is_last_of_build(const SeriesState *state, const CandidateResult *run)
{
    for (const CandidateResult *later = run + 1; later < state->runs + state->run_count; later++) {
        if (later->identity.build == run->identity.build)
            return false;
    }
    return true;
}

/* The median of the accepted runs would hide a later, slower one, so each build's newest is checked too. */
static const CandidateResult *find_later_excess(const SeriesState *state, const SeriesVerdict *finding,
                                                int64_t last_run_id)
{
    if (!state->stats || !is_slowdown(finding->status) || state->is_settled || state->verdict.pairs > 0)
        return NULL;
    for (const CandidateResult *run = state->runs; run < state->runs + state->run_count; run++) {
        const double baseline = state->verdict.baseline;
        if (run->run->id > last_run_id && is_last_of_build(state, run) &&
            !is_within(state, series_state_change(baseline, run->result->value), finding->change))
            return run;
    }
    return NULL;
}

static void mark_accepted(CheckState *check, SeriesState *state, const Acceptance *acceptance)
{
    SeriesVerdict *verdict = &state->verdict;
    const char *by = text_or(acceptance->by, "someone");
    check_add_note(check, "accepted by %s: %s", by, text_or(acceptance->reason, "no reason was given"));
    verdict->status = STATUS_ACCEPTED;
    verdict->code = REASON_ACCEPTED;
    verdict->reason = text_format(check->arena, "%s; accepted by %s (%s)", verdict->reason, by,
                                  text_or(acceptance->reason, "no reason"));
}

static void accept_series(CheckState *check, SeriesState *state, const Acceptance *acceptance,
                          const SeriesVerdict *finding)
{
    Arena *arena = check->arena;
    SeriesVerdict *verdict = &state->verdict;
    const CandidateResult *excess = find_later_excess(state, finding, acceptance->last_run_id);
    if (!excess) {
        mark_accepted(check, state, acceptance);
        return;
    }
    verdict->status = STATUS_SUSPECT;
    verdict->code = REASON_BEYOND_ACCEPTED;
    verdict->is_routine = false;
    verdict->value = excess->result->value;
    verdict->low = verdict->high = NAN;
    series_state_set_baseline(state, verdict->baseline);
    verdict->reason = text_format(arena, "%s in a later run; this goes beyond the %s that was accepted",
                                  wording_change(arena, &state->series, verdict->baseline, verdict->value),
                                  verdict_percent(arena, finding->change));
}

static void explain_excess(Arena *arena, SeriesVerdict *verdict, const SeriesVerdict *finding)
{
    verdict->is_routine = false;
    verdict->reason = text_format(arena, "%s; this goes beyond the %s that was accepted", verdict->reason,
                                  verdict_percent(arena, finding->change));
}

/* The newest acceptance of this very kind of failure. Checks of 0.1.0 do not say which kind they found. */
static const Acceptance *find_accepted_failure(const Acceptances *granted, const SeriesState *state,
                                               Reason code)
{
    for (size_t age = granted->count; age-- > 0;) {
        const SeriesVerdicts *findings = &granted->items[age].findings;
        for (const SeriesVerdict *finding = findings->items; finding < findings->items + findings->count;
             finding++) {
            const bool is_same_kind =
                finding->code == code || finding->code == REASON_NONE || finding->code == REASON_STANDING;
            if (finding->status == STATUS_FAILED && is_same_kind &&
                series_equal(&finding->series, &state->series))
                return &granted->items[age];
        }
    }
    return NULL;
}

/* Accepting a crash says nothing of the runs that did not crash, so what they show then counts. */
static void accept_failures(CheckState *check, SeriesState *state, const Acceptances *granted)
{
    const Acceptance *acceptance = NULL;
    for (const RunFailure *failure = state->failures; failure < state->failures + state->failure_count;
         failure++) {
        acceptance = find_accepted_failure(granted, state, failure->code);
        series_state_show_failure(state, failure);
        if (!acceptance)
            return;
    }
    if (acceptance && state->without_failures->status <= STATUS_SUSPECT)
        state->verdict = *state->without_failures;
    else if (acceptance)
        mark_accepted(check, state, acceptance);
}

/* Newest first, so that the newest acceptance of a series is the one that is named. */
void acceptance_apply(CheckState *check, const Acceptances *granted)
{
    for (size_t i = 0; i < check->states.count; i++)
        accept_failures(check, &check->states.items[i], granted);

    const SeriesVerdict **exceeded = arena_array(check->arena, check->states.count, sizeof *exceeded);
    for (size_t age = granted->count; age-- > 0;) {
        const Acceptance *acceptance = &granted->items[age];
        for (size_t i = 0; i < acceptance->findings.count; i++) {
            const SeriesVerdict *finding = &acceptance->findings.items[i];
            SeriesState *state = series_states_find(&check->states, &finding->series);
            if (!state || state->verdict.code == REASON_BEYOND_ACCEPTED)
                continue;
            const size_t number = (size_t)(state - check->states.items);
            if (covers(finding, state))
                accept_series(check, state, acceptance, finding);
            else if (!exceeded[number] && !isnan(finding->change))
                exceeded[number] = finding;
        }
    }
    for (size_t i = 0; i < check->states.count; i++) {
        SeriesState *state = &check->states.items[i];
        if (exceeded[i] && is_slowdown(state->verdict.status) &&
            state->verdict.code != REASON_BEYOND_ACCEPTED)
            explain_excess(check->arena, &state->verdict, exceeded[i]);
    }
}
