#include "regress/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "regress/acceptance.h"
#include "regress/coverage.h"
#include "regress/detector.h"
#include "regress/golden.h"
#include "regress/limit.h"
#include "regress/remarks.h"
#include "regress/rules.h"

enum {
    TREND_POINTS = 8,
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_UNDECIDED = 3,
};

/* Settles the series that no comparison applies to. */
static void settle(Arena *arena, Track *track)
{
    const Result *base = track->last_base;
    track->is_settled = true;
    if (track->policy.limits.ignore == POLICY_YES)
        track_conclude(track, STATUS_IGNORED, "ignored by the policy");
    else if (track->error)
        track_conclude(track, STATUS_FAILED,
                       text_format(arena, "the benchmark failed%s: %s",
                                   base && base->error ? ", as it does on the base" : "", track->error));
    else if (base && !base->error && track_has_values(track) &&
             !text_equal(base->series.unit, track->series.unit))
        track_conclude(track, STATUS_FAILED,
                       text_format(arena, "its unit is %s, but the base's is %s", track->series.unit,
                                   base->series.unit));
    else
        track->is_settled = false;
}

static void describe_history(const Model *model)
{
    Track *track = model->track;
    if (track->is_judged)
        return;
    track_set_baseline(track, model_baseline(model));
    track->verdict.noise = model->raw.noise;
}

static void conclude_the_rest(Track *track)
{
    if (!text_is_empty(track->verdict.reason))
        return;
    if (track->history_count > 0)
        track_conclude(track, STATUS_IGNORED, "it has no direction, so it never gates");
    else
        track_conclude(track, STATUS_NEW, "no base run has measured it");
}

static void test_tracks(Arena *arena, const Evidence *evidence, Tracks *tracks, Notes *notes)
{
    for (size_t i = 0; i < tracks->count; i++)
        settle(arena, &tracks->items[i]);
    if (evidence->golden)
        golden_judge(arena, evidence, tracks);

    const Models models = models_fit(arena, evidence, tracks);
    for (size_t i = 0; i < models.count; i++)
        describe_history(&models.items[i]);
    detector_judge(arena, evidence, &models);
    for (size_t i = 0; i < models.count; i++)
        rules_check_tolerance(arena, evidence->policy, &models.items[i]);

    for (size_t i = 0; i < tracks->count; i++) {
        Track *track = &tracks->items[i];
        if (track->policy.limits.ignore != POLICY_YES)
            rules_check_bounds(arena, evidence->policy, track);
        rules_check_digest(arena, track);
    }
    rules_check_same_across(arena, tracks, notes);
    for (size_t i = 0; i < tracks->count; i++)
        conclude_the_rest(&tracks->items[i]);
}

static Outcome decide(const Evidence *evidence, const Tracks *tracks, Verdict *verdict)
{
    size_t counts[STATUS_IGNORED + 1] = {0};
    size_t judged = 0;
    size_t stuck = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        const Track *track = &tracks->items[i];
        counts[track->verdict.status]++;
        judged += track->is_judged;
        stuck += track->verdict.status == STATUS_SUSPECT && track->needs_other_runner;
    }
    const bool is_waiting = verdict->awaited.count > 0;
    const bool fails_missing =
        counts[STATUS_MISSING] > 0 && evidence->policy->on_missing == POLICY_ACTION_FAIL;
    if (counts[STATUS_REGRESSED] + counts[STATUS_FAILED] > 0 || fails_missing ||
        (is_waiting && evidence->is_final))
        return OUTCOME_FAIL;
    if (is_waiting)
        return OUTCOME_PENDING;
    if (tracks->count == 0)
        return OUTCOME_FAIL;
    if (counts[STATUS_SUSPECT] > 0) {
        verdict->needs_other_runner = stuck > 0;
        return OUTCOME_INCONCLUSIVE;
    }
    return judged == 0 && counts[STATUS_NEW] > 0 ? OUTCOME_NO_BASELINE : OUTCOME_PASS;
}

static int exit_code_of(const Evidence *evidence, Outcome outcome)
{
    static const int CODES[] = {
        [POLICY_ACTION_PASS] = EXIT_PASSED,
        [POLICY_ACTION_STOP] = EXIT_UNDECIDED,
        [POLICY_ACTION_FAIL] = EXIT_FAILED,
    };
    const Policy *policy = evidence->policy;
    if (outcome == OUTCOME_INCONCLUSIVE)
        return CODES[policy->on_inconclusive];
    if (outcome == OUTCOME_NO_BASELINE)
        return evidence->is_first_use && policy->on_no_baseline != POLICY_ACTION_FAIL
                   ? EXIT_PASSED
                   : CODES[policy->on_no_baseline];
    return outcome == OUTCOME_FAIL ? EXIT_FAILED : EXIT_PASSED;
}

/* Where the base was measured beside the PR, that is drawn instead of the history, as it is the baseline. */
static void add_trend(Arena *arena, const Track *track, SeriesVerdict *verdict)
{
    const bool stands_out = verdict->status <= STATUS_IMPROVED || track->is_excused;
    if (!stands_out || track->history_count == 0 || !track_has_values(track))
        return;
    const size_t first_run = track->run_count > TREND_POINTS ? track->run_count - TREND_POINTS : 0;
    size_t first_point = track->history_count > TREND_POINTS ? track->history_count - TREND_POINTS : 0;
    double *trend = arena_array(arena, TREND_POINTS + track->run_count, sizeof *trend);
    size_t count = 0;
    for (size_t i = first_run; i < track->run_count; i++) {
        if (track->runs[i].paired) {
            trend[count++] = track->runs[i].paired->value;
            first_point = track->history_count;
        }
    }
    for (size_t i = first_point; i < track->history_count; i++)
        trend[count++] = track->history[i].value;
    verdict->trend_history_count = count;
    for (size_t i = first_run; i < track->run_count; i++)
        trend[count++] = track->runs[i].result->value;
    verdict->trend = trend;
    verdict->trend_count = count;
}

typedef struct {
    const Track *track;
    const char *name;
    double badness;
} Rank;

/* As a ratio, so that half the throughput ranks with twice the time. */
static double badness_of(const SeriesVerdict *verdict)
{
    if (isnan(verdict->change))
        return verdict->status == STATUS_UNCHANGED ? 0 : INFINITY;
    const double size = verdict->change > -1 ? log1p(verdict->change) : -INFINITY;
    if (verdict->status != STATUS_UNCHANGED)
        return fabs(size);
    return verdict->series.better == BETTER_HIGHER ? -size : size;
}

static int compare_ranks(const void *left, const void *right)
{
    const Rank *a = left;
    const Rank *b = right;
    if (a->track->verdict.status != b->track->verdict.status)
        return a->track->verdict.status < b->track->verdict.status ? -1 : 1;
    if (a->badness != b->badness)
        return a->badness > b->badness ? -1 : 1;
    return strverscmp(a->name, b->name);
}

static void list_series(Arena *arena, const Tracks *tracks, Verdict *verdict)
{
    Rank *ranks = arena_array(arena, tracks->count, sizeof *ranks);
    for (size_t i = 0; i < tracks->count; i++)
        ranks[i] =
            (Rank){&tracks->items[i], tracks->index.names.names[i], badness_of(&tracks->items[i].verdict)};
    qsort(ranks, tracks->count, sizeof *ranks, compare_ranks);

    verdict->series = arena_array(arena, tracks->count, sizeof *verdict->series);
    verdict->series_count = tracks->count;
    for (size_t i = 0; i < tracks->count; i++) {
        verdict->series[i] = ranks[i].track->verdict;
        add_trend(arena, ranks[i].track, &verdict->series[i]);
        if (verdict->series[i].runs > verdict->runs)
            verdict->runs = verdict->series[i].runs;
    }
    if (verdict->runs == 0 && verdict_count(verdict, STATUS_FAILED) > 0)
        verdict->runs = 1;
}

void judge(Arena *arena, const Evidence *evidence, Verdict *verdict)
{
    *verdict = (Verdict){
        .max_runs = evidence->policy->max_runs,
        .false_alarms = limit_false_alarms(evidence->policy),
        .awaited = coverage_awaited(arena, evidence),
    };
    Tracks tracks = tracks_gather(arena, evidence);
    test_tracks(arena, evidence, &tracks, &verdict->notes);
    coverage_add_missing(arena, evidence, &tracks);
    acceptance_keep_standing(arena, evidence, &tracks);
    acceptance_apply(arena, evidence, &tracks, &verdict->notes);

    verdict->outcome = decide(evidence, &tracks, verdict);
    verdict->exit_code = exit_code_of(evidence, verdict->outcome);
    remarks_add(arena, evidence, &tracks, verdict);
    list_series(arena, &tracks, verdict);
}
