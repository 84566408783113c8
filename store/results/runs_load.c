#include "store/results/runs_load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "store/results/key.h"
#include "store/results/series.h"

/* The series that some runs hold. */
typedef struct {
    const int64_t *ids; /* ascending */
    size_t count;
    size_t run_count;
    double *values;  /* one series after another, with a value for each of the runs */
    size_t *places;  /* of each, among the loader's series */
    Result *shared;  /* one for each, without a value; NULL until a run needs them */
    bool has_double; /* it holds a series under its old name and its new one */
} RunShape;

typedef struct {
    int64_t id; /* first, for key_compare_ids() */
    RunShape *shape;
    double *values; /* its first, among those of its shape */
    size_t detail_count;
    Result *results;  /* its own, or NULL while those of its shape will do */
    size_t rows_read; /* from store.result */
} PackedRun;

struct RunLoader {
    const Project *project;
    RunIds ids;
    bool is_whole;
    size_t sampled_below;
    const RunLoader *earlier;

    Runs origins;
    PackedRun *packed; /* sorted by id */
    size_t packed_count;
    StoredSeriesList series; /* sorted by id */
    Query whole_results;
};

static Origin origin_from_row(Query *query)
{
    Origin origin = {0};
    run_kind_parse(query_string(query), &origin.kind);
    origin.commit = query_string(query);
    origin.head_commit = query_string(query);
    origin.base_commit = query_string(query);
    origin.branch = query_string(query);
    origin.base_branch = query_string(query);
    origin.pr = query_integer(query);
    origin.suite = query_string(query);
    origin.shard = (int)query_integer(query);
    origin.shard_count = (int)query_integer(query);
    origin.job = query_string(query);
    origin.rerun = (int)query_integer(query);
    origin.commit_time = query_time(query);
    origin.time = query_time(query);
    return origin;
}

static void read_origins(Query *query, void *runs)
{
    *(Runs *)runs = (Runs){0};
    while (query_next(query)) {
        Run run = {.id = query_integer(query)};
        run.origin = origin_from_row(query);
        run.context = query_pairs(query);
        runs_add(query->arena, runs, &run);
    }
}

static void ask_origins(const Project *project, Batch *batch, const RunIds *ids, Runs *runs)
{
    Query query = project_query(project, "runs_by_id");
    query_bind_integers(&query, ids->items, ids->count);
    batch_add(batch, &query, read_origins, runs);
}

void runs_ask_origins_of_commit(const Project *project, Batch *batch, const char *commit, bool base_runs,
                                Runs *runs)
{
    Query query = project_query(project, "origins_of_commit");
    query_bind_text(&query, commit);
    query_bind_bool(&query, base_runs);
    batch_add(batch, &query, read_origins, runs);
}

bool runs_load_origins(const Project *project, const RunIds *ids, Runs *runs, Error *error)
{
    Batch batch = project_batch(project);
    ask_origins(project, &batch, ids, runs);
    return batch_run(&batch, error);
}

static PackedRun *find_packed(const RunLoader *loader, int64_t id)
{
    if (loader->packed_count == 0)
        return NULL;
    return bsearch(&id, loader->packed, loader->packed_count, sizeof(PackedRun), key_compare_ids);
}

static void read_packed(Query *query, void *output)
{
    RunLoader *loader = output;
    loader->packed = arena_array(query->arena, query->row_count, sizeof(PackedRun));
    while (query_next(query)) {
        PackedRun *run = &loader->packed[loader->packed_count++];
        run->id = query_integer(query);
        run->detail_count = (size_t)query_integer(query);
        RunShape shape = {0};
        shape.ids = query_integers(query, &shape.count);
        const PackedRun *first = find_packed(loader, query_integer(query));
        shape.run_count = (size_t)query_integer(query);
        shape.values = arena_array(query->arena, shape.count * shape.run_count, sizeof(double));
        run->shape = first == run ? arena_copy(query->arena, &shape, 1, sizeof shape) : first->shape;
        run->values = run->shape->values + query_integer(query);
        query_packed_numbers(query, run->values, run->shape->count, run->shape->run_count);
    }
    query_drop_rows(query);
}

static void keep_rows(Query *query, void *kept)
{
    *(Query *)kept = *query;
}

static RunLoader *ask_packed(Batch *batch, const RunLoader *wanted)
{
    const Project *project = wanted->project;
    RunLoader *loader = arena_copy(project->arena, wanted, 1, sizeof *wanted);
    const RunIds *ids = &loader->ids;
    if (ids->count == 0)
        return loader;
    ask_origins(project, batch, ids, &loader->origins);

    Query packed = project_query(project, "packed_runs");
    query_bind_integers(&packed, ids->items, ids->count);
    batch_add(batch, &packed, read_packed, loader);

    const RunIds known = loader->earlier ? loader->earlier->ids : (RunIds){0};
    Query series = project_query(project, "series_in_runs");
    query_bind_integers(&series, ids->items, ids->count);
    query_bind_integers(&series, known.items, known.count);
    batch_add(batch, &series, series_read_list, &loader->series);
    return loader;
}

RunLoader *runs_ask_whole(const Project *project, Batch *batch, const RunIds *ids)
{
    RunLoader *loader = ask_packed(batch, &(RunLoader){.project = project, .ids = *ids, .is_whole = true});
    Query query = query_new(project->arena, project->store, "whole_results");
    query_bind_integers(&query, ids->items, ids->count);
    batch_add(batch, &query, keep_rows, &loader->whole_results);
    return loader;
}

RunLoader *runs_ask_history(const Project *project, Batch *batch, const RunIds *ids, size_t sampled_below,
                            const RunLoader *earlier)
{
    const RunLoader wanted = {project, *ids, .sampled_below = sampled_below, .earlier = earlier};
    return ask_packed(batch, &wanted);
}

static void add_earlier_series(RunLoader *loader)
{
    const StoredSeriesList *known = &loader->earlier->series;
    StoredSeriesList *own = &loader->series;
    if (own->count == 0 || known->count == 0) {
        *own = own->count == 0 ? *known : *own;
        return;
    }
    own->items =
        arena_grow(loader->project->arena, own->items, own->count + known->count, sizeof *own->items);
    memcpy(own->items + own->count, known->items, known->count * sizeof *own->items);
    own->count += known->count;
    qsort(own->items, own->count, sizeof *own->items, key_compare_ids);
}

static const int64_t *find_id(const RunShape *shape, int64_t id)
{
    return bsearch(&id, shape->ids, shape->count, sizeof id, key_compare_ids);
}

/* If a run holds a series under its old name and its new one, the new one counts. */
static bool is_superseded(const RunShape *shape, const StoredSeries *series)
{
    return series->series.id != series->id && find_id(shape, series->series.id);
}

static bool place_series(const RunLoader *loader, RunShape *shape, Error *error)
{
    const StoredSeriesList *all = &loader->series;
    shape->places = arena_array(loader->project->arena, shape->count, sizeof *shape->places);
    for (size_t i = 0; i < shape->count; i++) {
        const StoredSeries *series =
            all->count > 0 ? bsearch(&shape->ids[i], all->items, all->count, sizeof *series, key_compare_ids)
                           : NULL;
        if (!series)
            return error_set(error, ERROR_INTERNAL, "a stored result has no series in its project");
        shape->places[i] = (size_t)(series - all->items);
        shape->has_double |= is_superseded(shape, series);
    }
    return true;
}

/* `values` may be NULL. */
static Result *make_results(const RunLoader *loader, const RunShape *shape, const double *values)
{
    Result *results = arena_array(loader->project->arena, shape->count, sizeof *results);
    for (size_t i = 0; i < shape->count; i++) {
        results[i].series = loader->series.items[shape->places[i]].series;
        results[i].value = values ? values[i * shape->run_count] : NAN;
    }
    return results;
}

/* A row of store.result, whose first two columns are the run and the series. */
typedef struct {
    PackedRun *run;
    const StoredSeries *series;
    Result *result;
} ResultPlace;

static bool find_place(const RunLoader *loader, Query *row, ResultPlace *place)
{
    PackedRun *run = find_packed(loader, query_integer(row));
    const int64_t *id = run ? find_id(run->shape, query_integer(row)) : NULL;
    if (!id)
        return false;
    if (!run->results)
        run->results = make_results(loader, run->shape, run->values);
    const ptrdiff_t i = id - run->shape->ids;
    *place = (ResultPlace){run, &loader->series.items[run->shape->places[i]], &run->results[i]};
    return true;
}

static void take_details(Query *row, const ResultPlace *place)
{
    Result *result = place->result;
    place->run->rows_read++;
    result->value = query_number(row);
    result->digest = text_copy(row->arena, query_string(row));
    result->error = text_copy(row->arena, query_string(row));
    result->context = query_pairs(row);

    /* A PR's result has a unit of its own if it came before any base run. That can turn out to be wrong. */
    const char *unit = query_string(row);
    const char *better = query_string(row);
    if (unit && !place->series->is_fixed) {
        result->series.unit = text_copy(row->arena, unit);
        better_parse(better, &result->series.better);
    } else if (unit && !isnan(result->value) && !text_equal(unit, result->series.unit)) {
        result->value = NAN;
        result->error = text_format(row->arena, "measured in '%s', but the base branch uses '%s'", unit,
                                    result->series.unit);
    }
}

static void take_samples(Query *row, Result *result)
{
    size_t step_count;
    result->samples = query_numbers(row, &result->sample_count);
    result->steps = query_integers(row, &step_count);
}

static void read_results(Query *query, void *output)
{
    const RunLoader *loader = output;
    while (query_next(query)) {
        ResultPlace place;
        if (!find_place(loader, query, &place))
            continue;
        take_details(query, &place);
        if (loader->is_whole)
            take_samples(query, place.result);
    }
    query_drop_rows(query);
}

static void read_samples(Query *query, void *loader)
{
    while (query_next(query)) {
        ResultPlace place;
        if (find_place(loader, query, &place))
            take_samples(query, place.result);
    }
    query_drop_rows(query);
}

static void ask_details(RunLoader *loader, Batch *batch)
{
    RunIds runs = {0};
    for (const PackedRun *run = loader->packed; run < loader->packed + loader->packed_count; run++) {
        if (run->detail_count > 0)
            ARRAY_APPEND(batch->arena, runs.items, runs.count, run->id);
    }
    Query query = query_new(batch->arena, batch->store, "detailed_results");
    query_bind_integers(&query, runs.items, runs.count);
    if (runs.count > 0)
        batch_add(batch, &query, read_results, loader);
}

static bool has_value(const PackedRun *run, size_t number)
{
    return !isnan(run->values[number * run->shape->run_count]);
}

static void ask_samples(RunLoader *loader, Batch *batch)
{
    const PackedRun *end = loader->packed + loader->packed_count;
    size_t *value_counts = arena_array(batch->arena, loader->series.count, sizeof *value_counts);
    for (const PackedRun *run = loader->packed; run < end; run++) {
        for (size_t i = 0; i < run->shape->count; i++)
            value_counts[run->shape->places[i]] += has_value(run, i);
    }

    RunIds runs = {0};
    for (const PackedRun *run = loader->packed; run < end; run++) {
        bool holds_one = false;
        for (size_t i = 0; i < run->shape->count && !holds_one; i++)
            holds_one = has_value(run, i) && value_counts[run->shape->places[i]] < loader->sampled_below;
        if (holds_one)
            ARRAY_APPEND(batch->arena, runs.items, runs.count, run->id);
    }
    if (runs.count == 0)
        return;

    int64_t *series = arena_array(batch->arena, loader->series.count, sizeof *series);
    size_t count = 0;
    for (size_t i = 0; i < loader->series.count; i++) {
        if (value_counts[i] < loader->sampled_below)
            series[count++] = loader->series.items[i].id;
    }
    Query query = query_new(batch->arena, batch->store, "samples_of_runs");
    query_bind_integers(&query, runs.items, runs.count);
    query_bind_integers(&query, series, count);
    batch_add(batch, &query, read_samples, loader);
}

/* What the packed values lack. Most histories need none of it, and then there is no round trip. */
static bool load_the_rest(RunLoader *loader, Error *error)
{
    if (loader->is_whole) {
        read_results(&loader->whole_results, loader);
        return true;
    }
    Batch batch = project_batch(loader->project);
    ask_details(loader, &batch);
    ask_samples(loader, &batch);
    return batch_run(&batch, error);
}

/* Citus commits on one node after another, so for a moment a run can be seen without all its results. */
static bool require_whole(const RunLoader *loader, const PackedRun *run, Error *error)
{
    const size_t count = run->shape->count;
    const size_t lacking = (loader->is_whole ? count : run->detail_count) - run->rows_read;
    if (lacking == 0)
        return true;
    error_set(error, ERROR_UNAVAILABLE, "run %jd has only %zu of its %zu results", (intmax_t)run->id,
              count - lacking, count);
    return error_hint(error, "try again; if they do not come, use 'benchgate run withdraw %jd'",
                      (intmax_t)run->id);
}

static void attach_results(const RunLoader *loader, const PackedRun *packed, Run *run)
{
    RunShape *shape = packed->shape;
    if (!packed->results && !shape->has_double) {
        shape->shared = shape->shared ? shape->shared : make_results(loader, shape, NULL);
        run->results = shape->shared;
        run->values = packed->values;
        run->value_stride = shape->run_count;
        run->result_count = shape->count;
        return;
    }
    run->results = packed->results ? packed->results : make_results(loader, shape, packed->values);
    for (size_t i = 0; i < shape->count; i++) {
        if (!is_superseded(shape, &loader->series.items[shape->places[i]]))
            run->results[run->result_count++] = run->results[i];
    }
}

bool runs_finish(RunLoader *loader, Runs *runs, Error *error)
{
    *runs = loader->origins;
    if (runs->count == 0)
        return true;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        if (!find_packed(loader, run->id))
            return error_set(error, ERROR_UNAVAILABLE, "run %jd has no results", (intmax_t)run->id);
    }
    if (loader->earlier)
        add_earlier_series(loader);
    for (size_t i = 0; i < loader->packed_count; i++) {
        RunShape *shape = loader->packed[i].shape;
        if (!shape->places && !place_series(loader, shape, error))
            return false;
    }
    if (!load_the_rest(loader, error))
        return false;
    for (Run *run = runs->items; run < runs->items + runs->count; run++) {
        const PackedRun *packed = find_packed(loader, run->id);
        if (!require_whole(loader, packed, error))
            return false;
        attach_results(loader, packed, run);
    }
    return true;
}

const StoredSeriesList *runs_series(const RunLoader *loader)
{
    return &loader->series;
}

bool runs_load_whole(const Project *project, const RunIds *ids, Runs *runs, Error *error)
{
    Batch batch = project_batch(project);
    RunLoader *loader = runs_ask_whole(project, &batch, ids);
    return batch_run(&batch, error) && runs_finish(loader, runs, error);
}

bool runs_load_history(const Project *project, const RunIds *ids, size_t sampled_below, Runs *runs,
                       Error *error)
{
    Batch batch = project_batch(project);
    RunLoader *loader = runs_ask_history(project, &batch, ids, sampled_below, NULL);
    return batch_run(&batch, error) && runs_finish(loader, runs, error);
}
