#include "regress/remarks.h"

#include <math.h>

#include "regress/context.h"
#include "regress/profile.h"
#include "regress/wording.h"

/* Past this, a series that passes says little, and a reader should hear of it. */
static const double BLIND_SPOT = 0.25;

enum {
    MOST_TESTBEDS_NAMED = 5
};

typedef struct {
    size_t judged;
    size_t tested; /* by the statistics */
    size_t weak;
    size_t most_weak_points;
    size_t sampled;
    size_t blind;
    size_t excused;
    size_t without_history;
    size_t without_direction;
    size_t missing;
    size_t disturbed;
    const char *disturbance;
    const Track *most_excused;
    const Track *first_blind;
} Tally;

static void tally_test(Tally *tally, const Track *track)
{
    const SeriesVerdict *verdict = &track->verdict;
    if (!track->is_tested)
        return;
    tally->tested++;
    if (verdict->status == STATUS_UNCHANGED && verdict->detectable > BLIND_SPOT &&
        !(track->policy.limits.min_effect > BLIND_SPOT) && tally->blind++ == 0)
        tally->first_blind = track;
    if (track->history_count < JUDGE_POINTS_WITHOUT_SAMPLES) {
        tally->weak++;
        tally->sampled += profile_has_samples(track_newest_point(track));
        if (track->history_count > tally->most_weak_points)
            tally->most_weak_points = track->history_count;
    }
    if (track->is_excused && verdict->status == STATUS_UNCHANGED) {
        tally->excused++;
        if (!tally->most_excused || fabs(verdict->change) > fabs(tally->most_excused->verdict.change))
            tally->most_excused = track;
    }
}

static Tally tally_tracks(const Tracks *tracks)
{
    Tally tally = {0};
    for (const Track *track = tracks->items; track < tracks->items + tracks->count; track++) {
        const SeriesStatus status = track->verdict.status;
        tally.judged += track->is_judged;
        tally.without_history += status == STATUS_NEW;
        tally.missing += status == STATUS_MISSING;
        tally.without_direction += status == STATUS_IGNORED && track->policy.limits.ignore != POLICY_YES;
        tally_test(&tally, track);
        for (size_t i = 0; i < track->run_count; i++) {
            if (track->runs[i].disturbance) {
                tally.disturbed++;
                tally.disturbance = tally.disturbance ? tally.disturbance : track->runs[i].disturbance;
                break;
            }
        }
    }
    return tally;
}

/* The usual cause of a missing baseline is a testbed that is spelled another way. */
static void note_no_baseline(Arena *arena, const Evidence *evidence, const Tracks *tracks, Notes *notes)
{
    const char *own = tracks->items[0].series.testbed;
    Strings testbeds = {0};
    for (size_t i = evidence->history.count; i-- > 0 && testbeds.count < MOST_TESTBEDS_NAMED;) {
        const char *testbed = context_testbed(&evidence->history.items[i]);
        if (testbed && !strings_contain(&testbeds, testbed))
            strings_add(arena, &testbeds, testbed);
    }
    if (testbeds.count == 0)
        notes_add(arena, notes, "there is no base run to compare with");
    else if (strings_contain(&testbeds, own))
        notes_add(arena, notes,
                  "the base runs have none of these series: were benchmarks or params renamed?");
    else
        notes_add(arena, notes, "no base run is of testbed '%s'; there are runs of '%s'", own,
                  strings_join(arena, &testbeds, "', '"));
}

static void note_strength(Arena *arena, const Tally *tally, Verdict *verdict)
{
    Notes *notes = &verdict->notes;
    if (tally->tested > 0 && verdict->max_runs == 1)
        notes_add(
            arena, notes,
            "one run decides (max_runs is 1), which is the weaker mode: it misses smaller regressions, and "
            "about %s of innocent PRs fail",
            verdict_percent(arena, verdict->false_alarms));
    if (tally->weak > 0)
        notes_add(arena, notes, "weak evidence: %zu series ha%s %s %zu base run%s, so the noise is %s",
                  tally->weak, tally->weak == 1 ? "s" : "ve",
                  tally->most_weak_points == 1 ? "only" : "at most", tally->most_weak_points,
                  text_plural(tally->most_weak_points),
                  tally->sampled == tally->weak ? "partly estimated from samples" : "partly assumed");
    if (tally->excused > 0) {
        const Track *track = tally->most_excused;
        const char *others =
            tally->excused > 1 ? text_format(arena, "; likewise %zu more", tally->excused - 1) : "";
        notes_add(arena, notes, "not blamed on this commit: %s is %s%s",
                  wording_series(arena, &track->series), track->verdict.reason, others);
    }
    if (tally->blind > 0)
        notes_add(arena, notes, "%zu series %s too noisy to show a change of %s%s %s", tally->blind,
                  tally->blind == 1 ? "is" : "are", verdict_percent(arena, BLIND_SPOT),
                  tally->blind == 1 ? ":" : ", such as", wording_series(arena, &tally->first_blind->series));
}

static void note_gaps(Arena *arena, const Evidence *evidence, const Tally *tally, Verdict *verdict)
{
    Notes *notes = &verdict->notes;
    if (tally->missing > 0)
        notes_add(arena, notes, "%zu series that should have been measured %s missing%s", tally->missing,
                  tally->missing == 1 ? "is" : "are",
                  evidence->policy->on_missing == POLICY_ACTION_FAIL
                      ? ", which fails (on_missing: fail)"
                      : "; a crash looks like this, and fails only with 'on_missing: fail' in the policy");
    if (tally->without_history > 0 && verdict->outcome != OUTCOME_NO_BASELINE)
        notes_add(arena, notes, "%zu new series ha%s no baseline yet", tally->without_history,
                  tally->without_history == 1 ? "s" : "ve");
    if (tally->judged == 0 && tally->without_direction > 0)
        notes_add(arena, notes, "nothing gates: %zu series ha%s no direction; give one with --better",
                  tally->without_direction, tally->without_direction == 1 ? "s" : "ve");
    else if (tally->judged == 0 && verdict->outcome == OUTCOME_PASS)
        notes_add(arena, notes, "nothing gates: every series is ignored or accepted");
}

/* The one benchmark that all series of this status belong to, or NULL. */
static const char *only_benchmark(const Tracks *tracks, SeriesStatus status)
{
    const char *name = NULL;
    for (const Track *track = tracks->items; track < tracks->items + tracks->count; track++) {
        if (track->verdict.status != status)
            continue;
        if (name && !text_equal(name, track->series.benchmark))
            return NULL;
        name = track->series.benchmark;
    }
    return name;
}

/* The names are a PR's own text, so they are kept out of the command that a maintainer may paste. */
static void note_renaming(Arena *arena, const Tracks *tracks, const Tally *tally, Notes *notes)
{
    if (tally->missing == 0 || tally->missing != tally->without_history)
        return;
    const char *before = only_benchmark(tracks, STATUS_MISSING);
    const char *after = only_benchmark(tracks, STATUS_NEW);
    if (before && after && !text_equal(before, after))
        notes_add(arena, notes,
                  "if '%s' was renamed '%s', it goes unjudged until 'benchgate rename OLD NEW' joins them",
                  before, after);
    else if (before && after)
        notes_add(arena, notes,
                  "the params or metrics of '%s' are not the base's, so it goes unjudged; 'drop_params' "
                  "leaves out one that varies from run to run",
                  before);
}

static void note_action(Arena *arena, const Evidence *evidence, Verdict *verdict)
{
    const bool is_inconclusive = verdict->outcome == OUTCOME_INCONCLUSIVE;
    if (!is_inconclusive && verdict->outcome != OUTCOME_NO_BASELINE)
        return;
    const Policy *policy = evidence->policy;
    const PolicyAction action = is_inconclusive ? policy->on_inconclusive : policy->on_no_baseline;
    if (action != POLICY_ACTION_STOP)
        notes_add(arena, &verdict->notes, "the policy counts this as a %s (%s)", policy_action_name(action),
                  is_inconclusive ? "on_inconclusive" : "on_no_baseline");
}

void remarks_add(Arena *arena, const Evidence *evidence, const Tracks *tracks, Verdict *verdict)
{
    Notes *notes = &verdict->notes;
    const Tally tally = tally_tracks(tracks);
    if (verdict->awaited.count > 0)
        notes_add(arena, notes, "%s: %s", evidence->is_final ? "never came" : "still to come",
                  strings_join(arena, &verdict->awaited, ", "));
    if (tracks->count == 0)
        notes_add(arena, notes, "there are no results for this commit");
    else if (verdict->outcome == OUTCOME_NO_BASELINE)
        note_no_baseline(arena, evidence, tracks, notes);
    if (verdict->needs_other_runner)
        notes_add(arena, notes,
                  "nearly everything is slower and all runs came from one runner, so it may be the machine: "
                  "run on another runner, or measure the base beside it with --rerun-base");
    context_note_changes(arena, evidence, notes);
    if (tally.disturbed > 0)
        notes_add(arena, notes, "%zu series %s measured in a disturbed run (%s)", tally.disturbed,
                  tally.disturbed == 1 ? "was" : "were", tally.disturbance);
    note_action(arena, evidence, verdict);
    note_strength(arena, &tally, verdict);
    note_gaps(arena, evidence, &tally, verdict);
    note_renaming(arena, tracks, &tally, notes);
}
