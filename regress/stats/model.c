#include "regress/stats/model.h"

#include <math.h>

#include "regress/stats/quantile.h"

/* Differences this small come from converting units, or from the order of a sum. */
static const double ROUNDING = 1e-12;

static const size_t NO_ROW = SIZE_MAX;

/* The part of a series' history that is fitted. */
typedef struct {
    const StatsHistory *history;
    size_t count;
    bool is_constant;
    bool can_be_peer;     /* if not, it takes no part in the machine's effect */
    const float *as_peer; /* its residuals at the start of this pass, once another series needs them */
} ModelColumn;

/* The residuals of the newest base runs: a row for each run, and a column for each series. */
typedef struct {
    ModelColumn *columns;
    size_t *row_of_run;
    Residuals residuals;
} ResidualTable;

static bool is_same(double a, double b)
{
    return fabs(a - b) <= ROUNDING * fabs(a);
}

static bool has_equal_samples(const StatsHistory *history)
{
    for (size_t i = 1; i < history->sample_count; i++) {
        if (history->samples[i] != history->samples[0])
            return false;
    }
    return true;
}

/* An exact series moves rarely, and stays where it has moved to. */
static bool moves_only_in_steps(const StatsParams *params, const double *points, size_t count)
{
    size_t steps = 0;
    for (size_t i = 1; i < count; i++) {
        if (is_same(points[i], points[i - 1]))
            continue;
        steps++;
        if (i + 1 == count || !is_same(points[i], points[i + 1]))
            return false;
    }
    return 2 * steps * params->constant_counts <= count;
}

static bool is_constant(const StatsParams *params, const StatsHistory *history, size_t count)
{
    const double *points = history->values;
    size_t equal = 1;
    while (equal < count && is_same(points[count - 1 - equal], points[count - 1]))
        equal++;
    const bool is_all_zero = equal == count && history->values[count - 1] == 0;
    if (equal >= params->constant_timings || is_all_zero)
        return true;
    if (history->is_timing || (count < params->constant_counts && !has_equal_samples(history)))
        return false;
    const bool has_repeated = count > 1 || history->sample_count >= params->fewest_samples;
    return has_repeated && moves_only_in_steps(params, points, count);
}

bool stats_is_constant(const StatsParams *params, const StatsHistory *history)
{
    return is_constant(params, history, history->count);
}

/* Moves the points from before an accepted shift to the new level, so that they still tell the noise. */
static void apply_shift(const StatsParams *params, double *points, size_t count, size_t shift)
{
    if (shift == 0 || shift >= count)
        return;
    const size_t since = count - shift < params->recent_points ? count - shift : params->recent_points;
    const double before = quantile_of_newest(points, shift, params->recent_points, 0.5);
    const double after = quantile_of(points + shift, since, 0.5);
    for (size_t i = 0; i < shift; i++)
        points[i] += after - before;
}

static ModelColumn choose_points(const StatsParams *params, const StatsHistory *history, size_t end)
{
    ModelColumn column = {.history = history, .count = history->count};
    while (column.count > 1 && history->runs[column.count - 1] >= end)
        column.count--;
    column.is_constant = is_constant(params, history, column.count);

    /* A number with no direction says nothing about the machine's speed. */
    column.can_be_peer = !column.is_constant && history->has_direction && column.count >= STATS_FEW_POINTS;
    return column;
}

static void number_rows(Arena *scratch, ResidualTable *table)
{
    Residuals *residuals = &table->residuals;
    const ModelColumn *end = table->columns + residuals->series_count;
    size_t runs = 0;
    for (const ModelColumn *column = table->columns; column < end; column++) {
        if (column->can_be_peer && column->history->runs[column->count - 1] >= runs)
            runs = column->history->runs[column->count - 1] + 1;
    }
    bool *is_used = arena_array(scratch, runs, sizeof *is_used);
    for (const ModelColumn *column = table->columns; column < end; column++) {
        for (size_t i = 0; column->can_be_peer && i < column->count; i++)
            is_used[column->history->runs[i]] = true;
    }
    table->row_of_run = arena_array(scratch, runs, sizeof *table->row_of_run);
    for (size_t run = runs; run-- > 0;) {
        const bool has_row = is_used[run] && residuals->runs < STATS_MOST_POINTS;
        table->row_of_run[run] = has_row ? residuals->runs++ : NO_ROW;
    }

    const size_t cells = residuals->runs * residuals->series_count;
    residuals->cells = arena_array(scratch, cells, sizeof *residuals->cells);
    for (size_t i = 0; i < cells; i++)
        residuals->cells[i] = NAN;
}

/* Leaves in `points` what it fitted. */
static SeriesModel fit_as_measured(Arena *arena, const StatsParams *params, const ModelColumn *column,
                                   double *points)
{
    const StatsHistory *history = column->history;
    const size_t count = column->count;
    SeriesModel model = {
        .axis = axis_for(history->values, count, history->higher_is_better),
        .is_constant = column->is_constant,
        .peer_level = NAN,
    };
    for (size_t i = 0; i < count; i++)
        points[i] = axis_position(&model.axis, history->values[i]);
    model.runners = runners_fit(arena, params, points, history->runners, count);
    apply_shift(params, points, count, history->shift);

    double prior = 0;
    if (count < STATS_FEW_POINTS)
        prior = baseline_prior(arena, params, &model.axis, history->samples, history->sample_count);
    model.measured = baseline_fit(params, points, count, prior);
    if (model.is_constant) {
        model.measured.level = points[count - 1];
        model.measured.noise = 0;
    }
    model.oldest_level = count >= STATS_FEW_POINTS ? quantile_of(points, STATS_LEVEL_POINTS, 0.5) : NAN;
    return model;
}

/* Those points again. Keeping them would add a fifth to a large check's memory. */
static void list_measured(const StatsParams *params, const ModelColumn *column, const SeriesModel *model,
                          double *points)
{
    const StatsHistory *history = column->history;
    for (size_t i = 0; i < column->count; i++)
        points[i] = axis_position(&model->axis, history->values[i]);
    for (size_t i = 0; model->runners.count > 0 && i < column->count; i++)
        points[i] -= runners_offset(&model->runners, history->runners[i], 0);
    apply_shift(params, points, column->count, history->shift);
}

/* Residuals as measured, but from the level of the corrected history, which the machine moves less. */
static void fill_residuals(ResidualTable *table, size_t series, const double *measured,
                           const double *corrected, SeriesModel *model)
{
    const ModelColumn *column = &table->columns[series];
    float *cells = &table->residuals.cells[series * table->residuals.runs];
    double residuals[STATS_MOST_POINTS];
    quantile_residuals(corrected, column->count, residuals);
    model->lowest_residual = 0;
    for (size_t i = 0; i < column->count; i++) {
        const size_t row = table->row_of_run[column->history->runs[i]];
        model->peer_level = corrected[i] - residuals[i];
        const double residual = measured[i] - model->peer_level;
        if (residual < model->lowest_residual)
            model->lowest_residual = residual;
        if (row != NO_ROW)
            cells[row] = (float)residual;
    }
}

/* A pass overwrites the table. Only the few series that are somebody's peer need a copy. */
static void copy_residuals_of_peers(Arena *scratch, ResidualTable *table, const Peers *peers)
{
    const Residuals *residuals = &table->residuals;
    for (size_t i = 0; i < residuals->series_count; i++)
        table->columns[i].as_peer = NULL;
    for (const Peers *own = peers; own < peers + residuals->series_count; own++) {
        for (const Peer *peer = own->items; peer < own->items + own->count; peer++) {
            ModelColumn *column = &table->columns[peer->series];
            const float *cells = &residuals->cells[peer->series * residuals->runs];
            if (!column->as_peer)
                column->as_peer = arena_copy(scratch, cells, residuals->runs, sizeof *cells);
        }
    }
}

static MachineEffect effect_in_row(const StatsParams *params, const ResidualTable *table, const Peers *peers,
                                   size_t row)
{
    if (row == NO_ROW || peers->count == 0)
        return (MachineEffect){{NAN, NAN}};
    double residuals[STATS_PEERS];
    for (size_t i = 0; i < peers->count; i++)
        residuals[i] = table->columns[peers->items[i].series].as_peer[row];
    return peers_estimate(params, peers, residuals);
}

/* Takes each estimate of the machine's effect out of a series, for the next pass or for its fit. */
static void correct(const StatsParams *params, ResidualTable *table, size_t series, SeriesModel *model,
                    bool is_last_pass)
{
    const ModelColumn *column = &table->columns[series];
    double measured[STATS_MOST_POINTS] = {0};
    double corrected[ESTIMATES][STATS_MOST_POINTS] = {0};
    list_measured(params, column, model, measured);
    for (size_t i = 0; i < column->count; i++) {
        const size_t row = table->row_of_run[column->history->runs[i]];
        const MachineEffect effect = effect_in_row(params, table, model->peers, row);
        for (Estimate estimate = 0; estimate < ESTIMATES; estimate++)
            corrected[estimate][i] = measured[i] - (isnan(effect.by[estimate]) ? 0 : effect.by[estimate]);
        if (is_last_pass && effect.by[ESTIMATE_CLOSE] > model->slowest_effect)
            model->slowest_effect = effect.by[ESTIMATE_CLOSE];
    }
    if (!is_last_pass) {
        fill_residuals(table, series, measured, corrected[ESTIMATE_CLOSE], model);
        return;
    }
    for (Estimate estimate = 0; estimate < ESTIMATES; estimate++) {
        BaselineFit *fit = &model->corrected[estimate];
        *fit = baseline_fit(params, corrected[estimate], column->count, 0);
        fit->sigma = hypot(fit->sigma, params->peer_overfit * model->measured.noise / (double)column->count);
    }
}

static void share_largest_spike(const StatsSeries *series, SeriesModel *models, size_t count)
{
    double spike = 0;
    for (size_t i = 0; i < count; i++) {
        if (series[i].history.is_timing && series[i].history.has_direction && models[i].axis.is_logarithmic)
            spike = fmax(spike, models[i].measured.spike);
    }
    for (size_t i = 0; i < count; i++)
        models[i].suite_spike = series[i].history.is_timing ? spike : 0;
}

SeriesModel *model_fit(Arena *arena, const StatsParams *params, const StatsSeries *series, size_t count,
                       size_t end)
{
    Arena *scratch = arena_new();
    ResidualTable table = {
        .columns = arena_array(scratch, count, sizeof *table.columns),
        .residuals.series_count = count,
    };
    for (size_t i = 0; i < count; i++)
        table.columns[i] = choose_points(params, &series[i].history, end);
    number_rows(scratch, &table);

    SeriesModel *models = arena_array(arena, count, sizeof *models);
    Peers *peers = arena_array(arena, count, sizeof *peers);
    for (size_t i = 0; i < count; i++) {
        double points[STATS_MOST_POINTS] = {0};
        models[i] = fit_as_measured(arena, params, &table.columns[i], points);
        models[i].peers = &peers[i];
        if (table.columns[i].can_be_peer)
            fill_residuals(&table, i, points, points, &models[i]);
    }
    share_largest_spike(series, models, count);

    /* Levels and effects each need the other, so there is more than one pass. */
    for (int pass = 1; pass <= params->peer_passes; pass++) {
        peers_find(params, &table.residuals, peers);
        copy_residuals_of_peers(scratch, &table, peers);
        for (size_t i = 0; i < count; i++) {
            if (peers[i].count > 0)
                correct(params, &table, i, &models[i], pass == params->peer_passes);
        }
    }
    arena_free(scratch);
    return models;
}
