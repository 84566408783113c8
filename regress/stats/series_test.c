#include "regress/stats/series_test.h"

#include <math.h>

#include "regress/stats/slow_runs.h"

/* A series that is faster than it has ever been was made so by the PR, and says nothing of the machine. */
static double residual_as_peer(const StatsParams *params, const SeriesModel *model, const StatsRun *run)
{
    const double offset = runners_offset(&model->runners, run->runner, model->runners.slowest);
    const double residual = axis_position(&model->axis, run->value) - offset - model->peer_level;
    return residual < model->lowest_residual - params->peer_gain_sigmas * model->measured.sigma ? NAN
                                                                                                : residual;
}

SuiteTest suite_test_new(Arena *arena, const StatsParams *params, const StatsBudget *budget,
                         const StatsSeries *series, const SeriesModel *models, size_t count)
{
    size_t runs = 0;
    for (const StatsSeries *own = series; own < series + count; own++) {
        if (own->runs[own->run_count - 1].run >= runs)
            runs = own->runs[own->run_count - 1].run + 1;
    }
    const SuiteTest suite = {
        .arena = arena,
        .params = params,
        .thresholds = budget_thresholds(params, budget),
        .series = series,
        .models = models,
        .count = count,
        .residuals = arena_array(arena, runs * count, sizeof(double)),
        .slowdowns = arena_array(arena, runs, sizeof(double)),
    };
    for (size_t run = 0; run < runs; run++)
        suite.slowdowns[run] = NAN;
    for (size_t i = 0; i < runs * count; i++)
        suite.residuals[i] = NAN;
    for (size_t i = 0; i < count; i++) {
        for (const StatsRun *run = series[i].runs; run < series[i].runs + series[i].run_count; run++)
            suite.residuals[run->run * count + i] = residual_as_peer(params, &models[i], run);
    }
    return suite;
}

static double slowdown_of(const SuiteTest *suite, size_t run)
{
    if (isnan(suite->slowdowns[run]))
        suite->slowdowns[run] =
            slow_runs_slowdown(suite->params, suite->series, suite->models, suite->count, run);
    return suite->slowdowns[run];
}

static MachineEffect effect_in_run(const SuiteTest *suite, const Peers *peers, size_t run)
{
    double residuals[STATS_PEERS] = {0};
    for (size_t i = 0; i < peers->count; i++)
        residuals[i] = suite->residuals[run * suite->count + peers->items[i].series];
    return peers_estimate(suite->params, peers, residuals);
}

static RunFinding find_in_run(const SuiteTest *suite, const SeriesTest *test, size_t number)
{
    const StatsSeries *series = test->series;
    const RunLimits *limits = &test->limits[number];
    const double position = test->positions[number];
    const bool is_other_side = series->is_two_sided && position < limits->better;
    if (position > limits->slow || is_other_side) {
        const bool is_far = position > limits->decisive || (is_other_side && test->model->is_constant);
        return is_far && !series->runs[number].needs_rerun ? RUN_DECISIVE : RUN_SLOW;
    }
    if (position > limits->clean)
        return RUN_BORDERLINE;
    const bool is_implausible = series->history.is_timing && test->model->axis.is_logarithmic &&
                                position <= limits->reference - log(suite->params->implausible_factor);
    return is_implausible ? RUN_IMPLAUSIBLE : RUN_CLEAN;
}

/* `slowdown` is of the whole run. A filtered rerun cannot show it, so the last figure stays. */
static void test_run(const SuiteTest *suite, const SeriesTest *test, size_t number, double *slowdown)
{
    const StatsParams *params = suite->params;
    const StatsSeries *series = test->series;
    const SeriesModel *model = test->model;
    const StatsRun *run = &series->runs[number];
    const MachineEffect effect = effect_in_run(suite, model->peers, run->run);
    const RunLimits by_history = limits_for_history(params, &suite->thresholds, series, model, run, effect);
    const double position = axis_position(&model->axis, run->value);
    test->positions[number] = position;

    const bool may_be_machine =
        position > by_history.clean && series->history.is_timing && !model->is_constant;
    if (may_be_machine && slowdown_of(suite, run->run) > 0)
        *slowdown = slowdown_of(suite, run->run);
    const double machine = params->slow_run_spread * *slowdown;

    RunOutcome *outcome = &test->outcomes[number];
    outcome->build = run->build;
    test->limits[number] = by_history;
    test->effects[number] = isnan(effect.by[ESTIMATE_CLOSE]) ? 0 : effect.by[ESTIMATE_CLOSE];
    outcome->finding = find_in_run(suite, test, number);
    outcome->machine = run->machine;
    outcome->blames_machine =
        machine > 0 && position <= fmin(by_history.unexplained, by_history.detectable + machine);
}

SeriesTest series_test_run(const SuiteTest *suite, size_t number)
{
    const size_t runs = suite->series[number].run_count;
    const SeriesTest test = {
        .series = &suite->series[number],
        .model = &suite->models[number],
        .positions = arena_array(suite->arena, runs, sizeof *test.positions),
        .effects = arena_array(suite->arena, runs, sizeof *test.effects),
        .limits = arena_array(suite->arena, runs, sizeof *test.limits),
        .outcomes = arena_array(suite->arena, runs, sizeof *test.outcomes),
    };
    double slowdown = 0;
    for (size_t i = 0; i < runs; i++)
        test_run(suite, &test, i, &slowdown);
    return test;
}
