#include "gate/notes/notes.h"

#include <math.h>

#include "gate/notes/rename_hint.h"
#include "regress/context.h"
#include "regress/explain/wording.h"

/* Some of a check's series, and the one of them to name. */
typedef struct {
    size_t count;
    const SeriesState *example;
    double size;
} SeriesSelection;

typedef struct {
    size_t tested; /* by the statistics */
    size_t sampled;
    SeriesSelection weak;
    SeriesSelection noisy;
    SeriesSelection excused;
    SeriesSelection drifted;
    size_t paired;
    SeriesSelection unresolved;
    bool skips_newest;
    size_t disturbed;
    const char *disturbance;
} NoteCounts;

void check_add_note(const CheckState *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notes_add(check->arena, check->notes, "%s", text_vformat(check->arena, format, arguments));
    va_end(arguments);
}

/* The example is the largest, or else the first. */
static void select_series(SeriesSelection *selection, const SeriesState *state, double size)
{
    if (selection->count++ == 0 || size > selection->size) {
        selection->example = state;
        selection->size = size;
    }
}

static void count_series(NoteCounts *counts, const SeriesState *state)
{
    const SeriesVerdict *verdict = &state->verdict;
    counts->tested += state->is_tested;
    counts->skips_newest |= state->stats && state->stats->skips_newest;
    if (rows_is_too_noisy(state))
        select_series(&counts->noisy, state, verdict->detectable);
    if (state->is_tested && state->history_count < STATS_FEW_POINTS) {
        const Result *newest = state->history.newest;
        select_series(&counts->weak, state, (double)state->history_count);
        counts->sampled += newest->sample_count >= STATS_PARAMS.fewest_samples && !newest->steps;
    }
    counts->paired += verdict->pairs > 0 && verdict->status != STATUS_IGNORED;
    if (verdict->code == REASON_UNRESOLVED)
        select_series(&counts->unresolved, state, series_verdict_bound(verdict));
    if (verdict->code == REASON_BASE_MOVED)
        select_series(&counts->excused, state, fabs(verdict->change));
    else if (!isnan(verdict->drift) && verdict->status == STATUS_UNCHANGED)
        select_series(&counts->drifted, state, fabs(verdict->drift));
    for (size_t i = 0; i < state->run_count && verdict->pairs == 0; i++) {
        if (state->runs[i].disturbance) {
            counts->disturbed++;
            counts->disturbance = text_or(counts->disturbance, state->runs[i].disturbance);
            break;
        }
    }
}

static const char *and_more(Arena *arena, const SeriesSelection *selection)
{
    return selection->count > 1 ? text_format(arena, "; likewise %zu more", selection->count - 1) : "";
}

static void note_strength(const CheckState *check, const NoteCounts *counts, const Verdict *verdict)
{
    Arena *arena = check->arena;
    if (counts->tested > 0 && verdict->max_runs == 1)
        check_add_note(
            check,
            "one run decides (max_runs is 1), which is the weaker mode: it misses smaller regressions, and "
            "about %s of innocent PRs fail",
            verdict_percent(arena, verdict->false_alarms));
    else if (counts->tested > 0 && verdict->false_alarms != check->policy->false_alarms)
        check_add_note(check, "no thresholds give false alarms of %s; the nearest, which are used, give %s",
                       verdict_percent(arena, check->policy->false_alarms),
                       verdict_percent(arena, verdict->false_alarms));

    const SeriesSelection *weak = &counts->weak;
    if (weak->count > 0)
        check_add_note(check, "weak evidence: %zu series ha%s %s %.0f base run%s, so the noise is %s",
                       weak->count, weak->count == 1 ? "s" : "ve", weak->size == 1 ? "only" : "at most",
                       weak->size, text_plural((size_t)weak->size),
                       counts->sampled == weak->count ? "partly estimated from samples" : "partly assumed");
    const SeriesSelection *noisy = &counts->noisy;
    if (noisy->count > 0)
        check_add_note(check, "%zu series %s too noisy to show a change of %s%s %s", noisy->count,
                       noisy->count == 1 ? "is" : "are", verdict_percent(arena, VERDICT_BLIND_SPOT),
                       noisy->count == 1 ? ":" : ", such as", wording_series(arena, &noisy->example->series));
}

static void note_pairs(const CheckState *check, const NoteCounts *counts)
{
    const SeriesState *widest = counts->unresolved.example;
    if (widest)
        check_add_note(check,
                       "%zu of %zu series needed more pairs to resolve what was asked; the worst is %s: %s",
                       counts->unresolved.count, counts->paired,
                       wording_series(check->arena, &widest->series), widest->verdict.reason);
}

static void note_base_branch(const CheckState *check, const NoteCounts *counts)
{
    Arena *arena = check->arena;
    if (counts->skips_newest)
        check_add_note(
            check, "the newest base runs are left out: nearly everything was slower in them, and is not now");
    if (counts->excused.count > 0) {
        const SeriesState *state = counts->excused.example;
        check_add_note(check, "not blamed on this commit: %s is %s%s", wording_series(arena, &state->series),
                       state->verdict.reason, and_more(arena, &counts->excused));
    }
    if (counts->drifted.count > 0) {
        const SeriesState *state = counts->drifted.example;
        const SeriesVerdict *verdict = &state->verdict;
        const char *start = text_format(arena, "%zu base runs ago", state->history_count);
        check_add_note(
            check, "drift: %s is %s than %s, mostly from earlier commits%s",
            wording_series(arena, &state->series),
            wording_change(arena, &state->series, verdict->value / (1 + verdict->drift), verdict->value),
            state->drifts_from_start ? start : check->facts->reference_name,
            and_more(arena, &counts->drifted));
    }
}

static void note_gaps(const CheckState *check, const Verdict *verdict)
{
    static const char *const CONSEQUENCES[] = {
        [POLICY_ACTION_PASS] = "; a crash looks like this, but the policy lets it pass (on_missing: warn)",
        [POLICY_ACTION_STOP] = ", as after a crash",
        [POLICY_ACTION_FAIL] = ", which fails (on_missing: fail)",
    };
    const size_t absent = verdict_count_code(verdict, REASON_ABSENT);
    const size_t only_golden = verdict_count(verdict, STATUS_MISSING) - absent;
    const size_t added = verdict_count(verdict, STATUS_NEW);
    const size_t undirected = verdict_count_code(verdict, REASON_NO_DIRECTION);
    const size_t filtered = verdict_count_code(verdict, REASON_FILTERED);
    const bool any_judged = series_states_any_judged(&check->states);
    if (absent > 0)
        check_add_note(check, "%zu series that should have been measured %s missing%s", absent,
                       absent == 1 ? "is" : "are", CONSEQUENCES[check->policy->on_missing]);
    if (only_golden > 0)
        check_add_note(check, "the golden file has %zu series that the run lacks", only_golden);
    if (filtered > 0)
        check_add_note(check, "the run was filtered on purpose, so %zu series of its suite went unjudged",
                       filtered);
    if (added > 0 && verdict->outcome != OUTCOME_NO_BASELINE)
        check_add_note(check, "%zu new series ha%s no baseline yet", added, added == 1 ? "s" : "ve");
    if (!any_judged && undirected > 0)
        check_add_note(check, "nothing gates: %zu series ha%s no direction; give one with --better",
                       undirected, undirected == 1 ? "s" : "ve");
    else if (!any_judged && verdict->outcome == OUTCOME_PASS)
        check_add_note(check, "nothing gates: every series is ignored or accepted");
}

static void note_rename(const CheckState *check, Verdict *verdict)
{
    Arena *arena = check->arena;
    const SeriesStates *states = &check->states;
    if (verdict_count_code(verdict, REASON_ABSENT) == 0 || verdict_count(verdict, STATUS_NEW) == 0)
        return;
    Series *missing = arena_array(arena, states->count, sizeof *missing);
    Series *added = arena_array(arena, states->count, sizeof *added);
    Series *kept = arena_array(arena, states->count, sizeof *kept);
    SeriesList lists[] = {{missing, 0}, {added, 0}, {kept, 0}};
    for (const SeriesState *state = states->items; state < states->items + states->count; state++) {
        if (state->verdict.code == REASON_ABSENT)
            missing[lists[0].count++] = state->series;
        else if (state->verdict.status == STATUS_NEW)
            added[lists[1].count++] = state->series;
        else
            kept[lists[2].count++] = state->series;
    }

    size_t joined = 0;
    const char *command = rename_hint(arena, lists[0], lists[1], lists[2], &joined);
    if (!command)
        return;
    const char *what =
        text_format(arena, "%zu missing and %zu new series look like a rename", joined, joined);
    if (!check->facts->start) {
        check_add_note(check, "%s; only series of one name are compared", what);
        return;
    }
    verdict->rename = command;
    check_add_note(check, "%s. If it is one, join them and check again: %s", what, command);
}

static void note_action(const CheckState *check, const Verdict *verdict)
{
    const bool is_inconclusive = verdict->outcome == OUTCOME_INCONCLUSIVE;
    if (!is_inconclusive && verdict->outcome != OUTCOME_NO_BASELINE)
        return;
    const PolicyAction action =
        is_inconclusive ? check->policy->on_inconclusive : check->policy->on_no_baseline;
    const bool decides =
        action == POLICY_ACTION_FAIL || (action == POLICY_ACTION_PASS && verdict->exit_code == 0);
    if (decides)
        check_add_note(check, "the policy counts this as a %s (%s)", policy_action_name(action),
                       is_inconclusive ? "on_inconclusive" : "on_no_baseline");
}

void notes_describe(const CheckState *check, const Directive *skip, Verdict *verdict)
{
    Arena *arena = check->arena;
    Notes *notes = check->notes;
    NoteCounts counts = {0};
    for (size_t i = 0; i < check->states.count; i++)
        count_series(&counts, &check->states.items[i]);

    if (skip) {
        const Notes later = *notes;
        *notes = (Notes){0};
        check_add_note(check, "skipped by %s: %s", skip->by, skip->reason);
        notes_add_all(arena, notes, &later);
    }
    if (verdict->awaited.count > 0)
        check_add_note(check, "%s: %s", check->is_final ? "never came" : "still to come",
                       strings_join(arena, &verdict->awaited, ", "));
    if (check->states.count == 0)
        check_add_note(check, "there are no results for this commit");
    if (verdict->needs_other_runner)
        check_add_note(
            check, "nearly everything is slower and all runs came from one runner, so it may be the machine: "
                   "run on another runner, or measure the base beside it with --ab or --rerun-base");
    note_rename(check, verdict);
    context_note_changes(arena, &check->base->runs, &check->runs, notes);
    for (const SeriesState *state = check->states.items; state < check->states.items + check->states.count;
         state++) {
        if (state->last_base && state->run_count > 0)
            context_note_result(arena, state->last_base, state->runs[state->run_count - 1].result, notes);
    }
    if (counts.disturbed > 0)
        check_add_note(check, "%zu series %s measured in a disturbed run (%s)", counts.disturbed,
                       counts.disturbed == 1 ? "was" : "were", counts.disturbance);
    note_action(check, verdict);
    note_gaps(check, verdict);
    note_strength(check, &counts, verdict);
    note_pairs(check, &counts);
    note_base_branch(check, &counts);
}
