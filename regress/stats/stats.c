/*
 * The model answers one question for each series of a suite: is it worse in the PR's runs than its history
 * allows, run after run? Benchmark noise has heavy tails, a machine moves many series at once, and the level
 * steps whenever a change lands. So the model assumes no distribution and computes no p-value. It uses order
 * statistics, and thresholds whose false-alarm rates were measured on real histories. The tuned numbers are
 * in params.c.
 *
 * Values are first put on a scale where up is worse and 0.01 is about 1% (axis.h). That is the logarithm,
 * unless the history has a zero or a negative value. The history is then fitted in four steps:
 *
 * 1. The newest few base runs are left out if nearly every timing was slower in them, and is back to normal
 *    in the PR's first run (slow_runs.h).
 * 2. If the history names its runners and their levels differ, each runner's offset is subtracted
 *    (runners.h). Points from before an accepted regression are moved to the new level, so that they still
 *    show the noise.
 * 3. Each series gets a level, a noise and a guard (baseline.h). The level is the median of the recent
 *    points, or of the newest three just after a step. The noise is a high quantile of the jumps between
 *    neighbouring points (noise.h). It is widened for a short history, where it also draws on the samples
 *    within one run. The guard is the worst of the last few points, leaving out a level that the series has
 *    since left.
 * 4. Each series finds its peers, the series whose residuals correlate best with its own. In any run, their
 *    residuals estimate what the machine did to it (peers.h). Step 3 is repeated with that effect subtracted.
 *
 * A run of the PR is slow if it lies beyond the guard by a small slack plus a multiple of the noise, either
 * as measured or with the machine's effect subtracted (limits.h). Measuring from the guard means that the PR
 * is not blamed for a value that the base branch has just had. The multiple grows with the number of series,
 * so that the false-alarm rate holds for the whole PR. A series that repeats exactly, as a size or a count
 * does, has no noise, and any worsening counts.
 *
 * With the default of three runs the multiple is low, and about one innocent PR in four has a slow run. That
 * only makes the series a suspect. It has regressed when `max_runs` runs in a row are slow, or when one is
 * far beyond any spike in the history. A clean run of the same build clears a suspect (sequence.h). Runs are
 * never averaged, because one spike would carry a mean.
 *
 * Reruns on one machine are not independent of that machine. If nearly everything in them is slower, and the
 * peers cannot rule the machine out, the series stays a suspect. Measuring the base beside the PR
 * settles that, and has a model of its own (paired/paired.c).
 *
 * This file turns those findings into a result. The effect is the median change in the runs that the status
 * rests on. Its interval reaches two standard errors beyond both that change and the change less the
 * machine's effect. It is there for the reader, and decides nothing. The cost of all this is linear in the
 * number of series.
 */
#include "regress/stats/stats.h"

#include <math.h>

#include "regress/stats/quantile.h"
#include "regress/stats/series_test.h"
#include "regress/stats/slow_runs.h"

/* What the runs that a result is about have in common, as positions on the axis. */
typedef struct {
    double reference;
    double change;
    double machine;
    double sigma; /* of `change` */
} Effect;

/* The median of the runs that the status rests on, else of all. */
static Effect estimate_effect(Arena *scratch, const SeriesTest *test, bool only_counted)
{
    const StatsSeries *series = test->series;
    Effect effect = {0};
    double *references = arena_array(scratch, 3 * series->run_count, sizeof(double));
    double *changes = references + series->run_count;
    double *machines = changes + series->run_count;
    size_t count = 0;
    for (size_t i = 0; i < series->run_count; i++) {
        if (only_counted && !test->outcomes[i].is_counted)
            continue;
        references[count] = test->limits[i].reference;
        changes[count] = test->positions[i] - test->limits[i].reference;
        machines[count++] = test->effects[i];
        effect.sigma = fmax(effect.sigma, test->limits[i].sigma);
    }
    effect.reference = number_quantile(references, count, 0.5);
    effect.change = number_quantile(changes, count, 0.5);
    effect.machine = number_quantile(machines, count, 0.5);

    /* A level is a median of a few points, and so has noise of its own. */
    const double level_points = fmin((double)series->history.count, STATS_FEW_POINTS);
    effect.sigma *= sqrt(1 / (double)count + 1 / level_points);
    return effect;
}

/* The value at a position. One that was measured is given as it was, so that rounding shows as no change. */
static double value_at(const StatsSeries *series, const Axis *axis, double position)
{
    static const double ROUNDING = 1e-13;
    const double value = axis_value(axis, position);
    for (const StatsRun *run = series->runs; run < series->runs + series->run_count; run++) {
        if (fabs(run->value - value) <= ROUNDING * fabs(value))
            return run->value;
    }
    for (size_t i = series->history.count; i-- > 0;) {
        if (fabs(series->history.values[i] - value) <= ROUNDING * fabs(value))
            return series->history.values[i];
    }
    return value;
}

/* The interval spans the change as measured and the change less the machine's effect. */
static void describe_effect(const StatsParams *params, const SeriesTest *test, const Effect *effect,
                            StatsResult *result)
{
    const Axis *axis = &test->model->axis;
    const double position = effect->reference + effect->change;
    const double margin = params->interval_sigmas * effect->sigma;
    const double best = axis_value(axis, position - fmax(effect->machine, 0) - margin);
    const double worst = axis_value(axis, position - fmin(effect->machine, 0) + margin);
    result->baseline = value_at(test->series, axis, effect->reference);
    result->value = value_at(test->series, axis, position);
    result->low = fmin(result->value, fmin(best, worst));
    result->high = fmax(result->value, fmax(best, worst));

    /* By the newest run's limits, which are those of the next rerun if there is one. */
    const RunLimits *limits = &test->limits[test->series->run_count - 1];
    const double reference = axis_value(axis, limits->reference);
    const double smallest = axis_value(axis, fmax(limits->detectable, limits->reference));
    const double share = smallest == reference ? 0 : fabs((smallest - reference) / reference);
    result->detectable = isfinite(share) ? share : NAN;
}

static size_t count_findings(const SeriesTest *test, RunFinding first, RunFinding last)
{
    size_t count = 0;
    for (const RunOutcome *run = test->outcomes; run < test->outcomes + test->series->run_count; run++)
        count += run->finding >= first && run->finding <= last;
    return count;
}

static Reason why_worse(const SeriesTest *test, const RunSequence *sequence, const Effect *effect)
{
    if (sequence->blames_machine)
        return REASON_SLOW_RUNNER;
    if (test->model->is_constant)
        return REASON_CONSTANT_CHANGED;
    const bool is_mostly_machine = -effect->machine > effect->change;
    return is_mostly_machine && !test->series->is_two_sided ? REASON_BEHIND_PEERS : REASON_WORSE;
}

static bool is_improved(const StatsParams *params, const SeriesTest *test, int max_runs)
{
    const bool is_confirmed = test->series->run_count >= (size_t)max_runs || max_runs < 3;
    for (size_t i = 0; i < test->series->run_count; i++) {
        const RunLimits *limits = &test->limits[i];
        const double doubt = is_confirmed ? 0 : params->improvement_factor * limits->sigma;
        if (test->positions[i] >= limits->better - doubt)
            return false;
    }
    return true;
}

/* A series far from its level passes because the base was there lately, by the machine, or by its noise. */
static Reason why_unchanged(const StatsParams *params, const SeriesTest *test, const Effect *effect,
                            StatsResult *result)
{
    const BaselineFit *fit = &test->model->measured;
    const double change = fabs(result->value / result->baseline - 1);
    if (count_findings(test, RUN_SLOW, RUN_DECISIVE) > 0)
        return REASON_NOT_REPEATED;
    if (test->model->is_constant && result->value == result->baseline)
        return REASON_SAME;
    if (change < test->series->min_effect && change > params->interval_sigmas * fit->noise)
        return REASON_BELOW_MIN_EFFECT;

    const double notable = fmax(params->notable_change, params->notable_sigmas * fit->sigma);
    const double guard = baseline_guard(params, fit, fit->level + effect->change);
    if (effect->change >= notable && guard - fit->level > effect->change / 2) {
        result->recent = axis_value(&test->model->axis, guard + effect->reference - fit->level);
        return REASON_BASE_MOVED;
    }
    if (effect->change >= notable && effect->machine > fit->sigma)
        return REASON_SLOW_MACHINE;
    return result->is_too_noisy ? REASON_TOO_NOISY : REASON_WITHIN_NOISE;
}

static void conclude(Arena *arena, const SuiteTest *suite, size_t number, int max_runs, StatsResult *result)
{
    const StatsParams *params = suite->params;
    const SeriesTest test = series_test_run(suite, number);
    const size_t runs = test.series->run_count;
    RunSequence sequence = {.status = STATUS_UNCHANGED};
    if (test.series->is_tested)
        sequence = sequence_decide(test.outcomes, runs, max_runs);
    const Effect effect = estimate_effect(suite->arena, &test, sequence.count > 0);
    describe_effect(params, &test, &effect, result);
    result->is_too_noisy =
        result->detectable > VERDICT_BLIND_SPOT && !(test.series->min_effect > VERDICT_BLIND_SPOT);

    result->status = sequence.status;
    if (sequence.status != STATUS_UNCHANGED) {
        result->reason = why_worse(&test, &sequence, &effect);
    } else if (count_findings(&test, RUN_IMPLAUSIBLE, RUN_IMPLAUSIBLE) > 0) {
        result->status = STATUS_IMPROVED;
        result->reason = REASON_IMPLAUSIBLE;
    } else if (is_improved(params, &test, max_runs)) {
        result->status = STATUS_IMPROVED;
        result->reason = REASON_BETTER;
    } else {
        result->reason = why_unchanged(params, &test, &effect, result);
    }

    bool *is_counted = arena_array(arena, runs, sizeof *is_counted);
    for (size_t i = 0; i < runs; i++) {
        const RunOutcome *run = &test.outcomes[i];
        is_counted[i] = run->is_counted || result->reason == REASON_BETTER ||
                        (result->reason == REASON_IMPLAUSIBLE && run->finding == RUN_IMPLAUSIBLE) ||
                        (result->reason == REASON_NOT_REPEATED && run->finding >= RUN_SLOW);
    }
    result->is_counted = is_counted;
}

StatsResult *stats_compare(Arena *arena, const StatsParams *params, const StatsBudget *budget,
                           const StatsSeries *series, size_t count)
{
    const size_t end = slow_runs_end_of_history(params, series, count);
    Arena *scratch = arena_new();
    const SeriesModel *models = model_fit(scratch, params, series, count, end);
    const SuiteTest suite = suite_test_new(scratch, params, budget, series, models, count);
    StatsResult *results = arena_array(arena, count, sizeof *results);
    for (size_t i = 0; i < count; i++) {
        const SeriesModel *model = &models[i];
        StatsResult *result = &results[i];
        const double offset = runners_offset(&model->runners, series[i].runs[0].runner, 0);
        result->skips_newest = series[i].history.runs[series[i].history.count - 1] >= end;
        result->noise = model->measured.noise;
        result->is_constant = model->is_constant;
        result->level = value_at(&series[i], &model->axis, model->measured.level + offset);
        result->oldest_level = axis_value(&model->axis, model->oldest_level + offset);
        result->peer_count = peers_needed(params, model->peers);
        for (size_t k = 0; k < result->peer_count; k++)
            result->peers[k] = (uint32_t)model->peers->items[k].series;
        conclude(arena, &suite, i, budget->max_runs, result);
    }
    arena_free(scratch);
    return results;
}
