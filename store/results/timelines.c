/* Loads a long history in the compact form that change detection takes. */
#include "store/results/runs_read.h"

#include <math.h>
#include <stdlib.h>

#include "store/results/key.h"
#include "store/results/runs_load.h"
#include "store/results/series.h"

/* Bounds the rows held at once. */
enum {
    RUNS_AT_ONCE = 20
};

/* The histories are numbered as the series. That of a former name stays empty. */
typedef struct {
    const Project *project;
    StoredSeriesList series; /* sorted by id */
    SeriesHistory *histories;
    size_t *capacities;
} TimelineLoader;

/* A run's ids ascend, so `guess` is the place after the last one found. */
static const StoredSeries *find_series(const TimelineLoader *loader, int64_t id, size_t *guess)
{
    const StoredSeriesList *all = &loader->series;
    const StoredSeries *found = *guess < all->count && all->items[*guess].id == id
                                    ? &all->items[*guess]
                                    : bsearch(&id, all->items, all->count, sizeof *found, key_compare_ids);
    if (found)
        *guess = (size_t)(found - all->items) + 1;
    return found;
}

/* NULL for a series that no base run has fixed. */
static SeriesHistory *find_history(const TimelineLoader *loader, int64_t id, size_t *guess, bool *is_renamed)
{
    const StoredSeries *series = find_series(loader, id, guess);
    *is_renamed = series && series->series.id != id;
    if (*is_renamed)
        series = find_series(loader, series->series.id, &(size_t){0});
    return series ? &loader->histories[series - loader->series.items] : NULL;
}

/* Counting first lets each history be made at its size, where growing would take up to four times that. */
static bool make_room(const TimelineLoader *loader, const RunIds *ids, Error *error)
{
    Arena *arena = loader->project->arena;
    Query query = query_new(arena, loader->project->store, "shapes_of_runs");
    query_bind_integers(&query, ids->items, ids->count);
    if (!query_run(&query, error))
        return false;
    while (query_next(&query)) {
        const size_t runs = (size_t)query_integer(&query);
        size_t count;
        const int64_t *series_ids = query_integers(&query, &count);
        for (size_t i = 0, guess = 0; i < count; i++) {
            bool is_renamed;
            const SeriesHistory *history = find_history(loader, series_ids[i], &guess, &is_renamed);
            if (history)
                loader->capacities[history - loader->histories] += runs;
        }
    }
    query_drop_rows(&query);
    for (size_t i = 0; i < loader->series.count; i++) {
        loader->histories[i].values = arena_array(arena, loader->capacities[i], sizeof(double));
        loader->histories[i].runs = arena_array(arena, loader->capacities[i], sizeof(uint32_t));
    }
    return true;
}

/* If a run holds a series under its old name and its new one, the new one counts. */
static void add_run(const TimelineLoader *loader, size_t run, Query *row)
{
    size_t count;
    const int64_t *series_ids = query_integers(row, &count);
    double *values = arena_array(row->arena, count, sizeof *values);
    query_packed_numbers(row, values, count, 1);
    for (size_t i = 0, guess = 0; i < count; i++) {
        bool is_renamed;
        SeriesHistory *history = find_history(loader, series_ids[i], &guess, &is_renamed);
        if (!history || isnan(values[i]))
            continue;
        if (history->count == 0 || history->runs[history->count - 1] != run)
            series_history_add(loader->project->arena, history, run, values[i]);
        else if (!is_renamed)
            history->values[history->count - 1] = values[i];
    }
}

static bool load_values(const TimelineLoader *loader, const RunIds *ids, size_t first, Error *error)
{
    Arena *scratch = arena_new();
    Query query = query_new(scratch, loader->project->store, "values_of_runs");
    query_bind_integers(&query, ids->items + first,
                        ids->count - first < RUNS_AT_ONCE ? ids->count - first : RUNS_AT_ONCE);
    bool ok = query_run(&query, error);
    while (ok && query_next(&query))
        add_run(loader, first + (size_t)query_integer(&query), &query);
    arena_free(scratch);
    return ok;
}

bool timeline_load(const Project *project, const RunIds *ids, Timeline *timeline, Error *error)
{
    *timeline = (Timeline){0};
    TimelineLoader loader = {.project = project};
    if (!runs_load_origins(project, ids, &timeline->runs, error) ||
        !series_load_fixed(project, &loader.series, error))
        return false;
    if (timeline->runs.count != ids->count)
        return error_set(error, ERROR_INTERNAL, "a run of the history has gone");

    loader.histories = arena_array(project->arena, loader.series.count, sizeof(SeriesHistory));
    loader.capacities = arena_array(project->arena, loader.series.count, sizeof(size_t));
    if (!make_room(&loader, ids, error))
        return false;
    for (size_t first = 0; first < ids->count; first += RUNS_AT_ONCE) {
        if (!load_values(&loader, ids, first, error))
            return false;
    }

    timeline->histories = loader.histories;
    for (size_t i = 0; i < loader.series.count; i++) {
        loader.histories[i].series = loader.series.items[i].series;
        if (loader.histories[i].count > 0)
            timeline->histories[timeline->series_count++] = loader.histories[i];
    }
    return true;
}
