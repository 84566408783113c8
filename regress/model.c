#include "regress/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "regress/quantile.h"

/* Levels and shares each need the other. A second pass catches three more 10% slowdowns in a hundred. */
enum {
    MACHINE_PASSES = 2
};

/* Peers chosen on n points explain less of the next run than of those: by this much of the noise, over n. */
static const double OVERFIT = 4;

static const size_t NO_ROW = SIZE_MAX;

/* The runs in which a group was measured, as the rows of one table: history first, then the candidate. */
typedef struct {
    size_t *of_history_run;
    size_t *of_candidate_run;
    size_t history_count;
    size_t candidate_count;
} Rows;

/* One series of a group, while the machine's share is worked out. */
typedef struct {
    Model *model;
    double measured[JUDGE_HISTORY_POINTS];
    double corrected[JUDGE_HISTORY_POINTS]; /* less the shares found so far */
} Column;

double model_position(const Model *model, size_t run)
{
    return axis_position(&model->axis, model->track->runs[run].result->value);
}

/* The history's own number where the level is one of them, so that rounding cannot show as a change. */
double model_baseline(const Model *model)
{
    const Track *track = model->track;
    const double level = axis_value(&model->axis, model->raw.level);
    for (size_t i = track->history_count; i-- > 0;) {
        const double value = track->history[i].value;
        if (fabs(value - level) <= 1e-13 * fabs(level))
            return value;
    }
    return level;
}

size_t models_group_size(const Models *models, size_t first)
{
    size_t size = 1;
    while (first + size < models->count && models->items[first + size].group == models->items[first].group)
        size++;
    return size;
}

static double prior_of(Arena *arena, const Model *model)
{
    const Track *track = model->track;
    const bool has_little_history = track->history_count < JUDGE_POINTS_WITHOUT_SAMPLES;
    return has_little_history ? profile_prior(arena, track_newest_point(track), &model->axis) : 0;
}

static Model fit_as_measured(Arena *arena, Track *track)
{
    Model model = {.track = track, .axis = axis_for(track)};
    double positions[JUDGE_HISTORY_POINTS];
    profile_positions(track, &model.axis, positions);
    model.raw = profile_fit(positions, track->history_count, prior_of(arena, &model));
    model.is_constant = profile_is_constant(track, positions);
    if (model.is_constant) {
        model.raw.level = positions[track->history_count - 1];
        model.raw.noise = 0;
    }
    for (Reading reading = 0; reading < READINGS; reading++) {
        double *shares = arena_array(arena, track->run_count, sizeof *shares);
        for (size_t i = 0; i < track->run_count; i++)
            shares[i] = NAN;
        model.corrections[reading] = (Correction){.profile = model.raw, .shares = shares};
    }
    return model;
}

/* A number with no direction says nothing about the machine's speed. */
static bool joins_machine(const Model *model)
{
    const Track *track = model->track;
    return !model->is_constant && !track->is_history_paired && track->series.better != BETTER_NONE &&
           track->history_count >= JUDGE_POINTS_WITHOUT_SAMPLES;
}

static size_t *no_rows(Arena *scratch, size_t count)
{
    size_t *rows = arena_array(scratch, count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = NO_ROW;
    return rows;
}

static Rows number_rows(Arena *scratch, const Evidence *evidence, const Column *columns, size_t size)
{
    Rows rows = {
        .of_history_run = no_rows(scratch, evidence->history.count),
        .of_candidate_run = no_rows(scratch, evidence->candidate.count),
    };
    for (size_t i = 0; i < size; i++) {
        const Track *track = columns[i].model->track;
        for (size_t k = 0; k < track->history_count; k++)
            rows.of_history_run[track->history[k].run] = 0;
        for (size_t k = 0; k < track->run_count; k++)
            rows.of_candidate_run[track->runs[k].run_number] = 0;
    }
    for (size_t run = evidence->history.count; run-- > 0;) {
        if (rows.of_history_run[run] != NO_ROW)
            rows.of_history_run[run] =
                rows.history_count < JUDGE_HISTORY_POINTS ? rows.history_count++ : NO_ROW;
    }
    for (size_t run = 0; run < evidence->candidate.count; run++) {
        if (rows.of_candidate_run[run] != NO_ROW)
            rows.of_candidate_run[run] = rows.history_count + rows.candidate_count++;
    }
    return rows;
}

/* Residuals as measured, but from the level of the corrected history, which the machine moves less. */
static void tabulate(const Column *column, const Rows *rows, double *table)
{
    const Track *track = column->model->track;
    for (size_t row = 0; row < rows->history_count + rows->candidate_count; row++)
        table[row] = NAN;

    double residuals[JUDGE_HISTORY_POINTS];
    double level = 0;
    quantile_residuals(column->corrected, track->history_count, residuals);
    for (size_t i = 0; i < track->history_count; i++) {
        const size_t row = rows->of_history_run[track->history[i].run];
        level = column->corrected[i] - residuals[i];
        if (row != NO_ROW)
            table[row] = column->measured[i] - level;
    }
    for (size_t i = 0; i < track->run_count; i++)
        table[rows->of_candidate_run[track->runs[i].run_number]] = model_position(column->model, i) - level;
}

/* Returns the lowest share. */
static double subtract_shares(Column *column, const Rows *rows, const double *shares)
{
    const Track *track = column->model->track;
    double lowest = 0;
    for (size_t i = 0; i < track->history_count; i++) {
        const size_t row = rows->of_history_run[track->history[i].run];
        const double share = row == NO_ROW || isnan(shares[row]) ? 0 : shares[row];
        column->corrected[i] = column->measured[i] - share;
        lowest = share < lowest ? share : lowest;
    }
    return lowest;
}

static void fit_correction(Column *column, const Rows *rows, const double *shares, Correction *correction)
{
    const Track *track = column->model->track;
    Profile *profile = &correction->profile;
    correction->fastest_share = subtract_shares(column, rows, shares);
    *profile = profile_fit(column->corrected, track->history_count, 0);
    profile->doubt = hypot(profile->doubt, OVERFIT * column->model->raw.noise / (double)track->history_count);
    for (size_t i = 0; i < track->run_count; i++)
        correction->shares[i] = shares[rows->of_candidate_run[track->runs[i].run_number]];
}

static void correct_group(const Evidence *evidence, Model *models, size_t count)
{
    Arena *scratch = arena_new();
    Column *columns = arena_array(scratch, count, sizeof *columns);
    size_t size = 0;
    for (Model *model = models; model < models + count; model++) {
        if (!joins_machine(model))
            continue;
        Column *column = &columns[size++];
        column->model = model;
        profile_positions(model->track, &model->axis, column->measured);
        memcpy(column->corrected, column->measured, sizeof column->corrected);
    }

    const Rows rows = number_rows(scratch, evidence, columns, size);
    const size_t row_count = rows.history_count + rows.candidate_count;
    MachineSeries *series = arena_array(scratch, size, sizeof *series);
    for (size_t i = 0; i < size; i++) {
        series[i].residuals = arena_array(scratch, row_count, sizeof(double));
        for (Reading reading = 0; reading < READINGS; reading++)
            series[i].shares[reading] = arena_array(scratch, row_count, sizeof(double));
    }
    for (int pass = 0; pass < MACHINE_PASSES; pass++) {
        for (size_t i = 0; i < size; i++)
            tabulate(&columns[i], &rows, series[i].residuals);
        machine_estimate(series, size, rows.history_count, rows.candidate_count);
        for (size_t i = 0; i < size; i++)
            subtract_shares(&columns[i], &rows, series[i].shares[READING_CLOSE]);
    }
    for (size_t i = 0; i < size; i++) {
        for (Reading reading = 0; reading < READINGS; reading++)
            fit_correction(&columns[i], &rows, series[i].shares[reading],
                           &columns[i].model->corrections[reading]);
    }
    arena_free(scratch);
}

static int compare_groups(const Track *a, const Track *b)
{
    if (a->runs[0].run_number != b->runs[0].run_number)
        return a->runs[0].run_number < b->runs[0].run_number ? -1 : 1;
    return strcmp(a->series.testbed, b->series.testbed);
}

static int compare_models(const void *left, const void *right)
{
    const Track *a = ((const Model *)left)->track;
    const Track *b = ((const Model *)right)->track;
    const int order = compare_groups(a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

Models models_fit(Arena *arena, const Evidence *evidence, Tracks *tracks)
{
    Models models = {.items = arena_array(arena, tracks->count, sizeof *models.items)};
    for (size_t i = 0; i < tracks->count; i++) {
        Track *track = &tracks->items[i];
        if (track_has_values(track) && track->history_count > 0)
            models.items[models.count++] = fit_as_measured(arena, track);
    }
    qsort(models.items, models.count, sizeof *models.items, compare_models);
    for (size_t i = 1; i < models.count; i++) {
        const Model *previous = &models.items[i - 1];
        models.items[i].group =
            previous->group + (compare_groups(previous->track, models.items[i].track) != 0);
    }
    for (size_t first = 0, size = 0; first < models.count; first += size) {
        size = models_group_size(&models, first);
        if (size > 1)
            correct_group(evidence, models.items + first, size);
    }
    return models;
}
