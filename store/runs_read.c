#include "store/runs_read.h"

#include <math.h>
#include <stdlib.h>

#include "store/series.h"

static bool fetch_ids(Query *query, RunIds *ids, Error *error)
{
    if (!query_run(query, error))
        return false;
    *ids = (RunIds){.items = arena_array(query->arena, query->row_count, sizeof(int64_t))};
    while (query_next(query))
        ids->items[ids->count++] = query_integer(query);
    return true;
}

bool runs_of_commit(const Project *project, const char *commit, bool base_runs, RunIds *ids, Error *error)
{
    Query query = project_query(project, "runs_of_commit");
    query_bind_text(&query, commit);
    query_bind_bool(&query, base_runs);
    return fetch_ids(&query, ids, error);
}

bool runs_recent(const Project *project, const Strings *commits, int points, RunIds *ids, Error *error)
{
    Query query = project_query(project, "recent_runs");
    query_bind_array(&query, commits);
    query_bind_integer(&query, points);
    return fetch_ids(&query, ids, error);
}

bool runs_that_bear(const Project *project, const RunIds *offered, const RunIds *candidate, RunIds *ids,
                    Error *error)
{
    Query query = project_query(project, "runs_that_bear");
    query_bind_integers(&query, offered->items, offered->count);
    query_bind_integers(&query, candidate->items, candidate->count);
    return fetch_ids(&query, ids, error);
}

bool runs_on_commits(const Project *project, const Strings *commits, int limit, RunIds *ids, Error *error)
{
    Query query = project_query(project, "runs_on_commits");
    query_bind_array(&query, commits);
    query_bind_integer(&query, limit);
    return fetch_ids(&query, ids, error);
}

/* Where a run's results are among all those loaded, which are sorted by run and series. */
typedef struct {
    int64_t run_id;
    size_t first;
    size_t count;
} Span;

typedef struct {
    const Project *project;
    const RunIds *ids;
    Result *results;
    int64_t *series_ids;  /* one for each result */
    int64_t *current_ids; /* likewise, after renames */
    size_t result_count;
    Span *spans;
    size_t span_count;
} Loader;

/* Spans start with an id, so this orders those too. */
static int compare_ids(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static const Span *find_span(const Loader *loader, int64_t run_id)
{
    return bsearch(&run_id, loader->spans, loader->span_count, sizeof(Span), compare_ids);
}

static bool load_results(Loader *loader, Error *error)
{
    Arena *arena = loader->project->arena;
    Query query = query_new(arena, loader->project->store, "results_of_runs");
    query_bind_integers(&query, loader->ids->items, loader->ids->count);
    if (!query_run(&query, error))
        return false;

    loader->results = arena_array(arena, query.row_count, sizeof(Result));
    loader->series_ids = arena_array(arena, query.row_count, sizeof(int64_t));
    loader->current_ids = arena_array(arena, query.row_count, sizeof(int64_t));
    loader->spans = arena_array(arena, loader->ids->count, sizeof(Span));
    for (; query_next(&query); loader->result_count++) {
        int64_t run_id = query_integer(&query);
        if (loader->span_count == 0 || loader->spans[loader->span_count - 1].run_id != run_id)
            loader->spans[loader->span_count++] = (Span){.run_id = run_id, .first = loader->result_count};
        loader->spans[loader->span_count - 1].count++;

        Result *result = &loader->results[loader->result_count];
        loader->series_ids[loader->result_count] = query_integer(&query);
        result->value = query_number(&query);
        result->digest = query_string(&query);
        result->error = query_string(&query);
        result->context = query_pairs(&query);
        result->series.unit = query_string(&query);
        const char *better = query_string(&query);
        if (better)
            better_parse(better, &result->series.better);
    }
    return true;
}

/* The distinct series ids, sorted. Runs mostly hold the same series, so merging their sorted lists stays
 * cheap. */
static int64_t *distinct_series(const Loader *loader, size_t *count)
{
    int64_t *distinct = arena_array(loader->project->arena, loader->result_count, sizeof *distinct);
    *count = 0;
    for (const Span *span = loader->spans; span < loader->spans + loader->span_count; span++) {
        size_t known = *count;
        size_t at = 0;
        for (size_t i = span->first; i < span->first + span->count; i++) {
            while (at < known && distinct[at] < loader->series_ids[i])
                at++;
            if (at == known || distinct[at] != loader->series_ids[i])
                distinct[(*count)++] = loader->series_ids[i];
        }
        if (*count > known)
            qsort(distinct, *count, sizeof *distinct, compare_ids);
    }
    return distinct;
}

/* A PR's result has a unit of its own if it came before any base run. That can turn out to be the wrong one.
 */
static void attach_series(Arena *arena, Result *result, const StoredSeries *stored)
{
    Series own = result->series;
    result->series = stored->series;
    if (own.unit && !stored->is_fixed) {
        result->series.unit = own.unit;
        result->series.better = own.better;
    } else if (own.unit && !isnan(result->value) && !text_equal(own.unit, stored->series.unit)) {
        result->value = NAN;
        result->error = text_format(arena, "measured in '%s', but the base branch uses '%s'", own.unit,
                                    stored->series.unit);
    }
}

static bool load_samples(const Loader *loader, const int64_t *series_ids, size_t count, Error *error)
{
    Query query = query_new(loader->project->arena, loader->project->store, "samples_of_runs");
    query_bind_integers(&query, loader->ids->items, loader->ids->count);
    query_bind_integers(&query, series_ids, count);
    if (!query_run(&query, error))
        return false;
    while (query_next(&query)) {
        const Span *span = find_span(loader, query_integer(&query));
        int64_t series_id = query_integer(&query);
        const int64_t *found = span ? bsearch(&series_id, loader->series_ids + span->first, span->count,
                                              sizeof series_id, compare_ids)
                                    : NULL;
        if (!found)
            continue;
        Result *result = &loader->results[found - loader->series_ids];
        size_t step_count;
        result->samples = query_numbers(&query, &result->sample_count);
        result->steps = query_integers(&query, &step_count);
    }
    return true;
}

static bool load_series_and_samples(const Loader *loader, size_t sampled_below, Error *error)
{
    Arena *arena = loader->project->arena;
    size_t id_count;
    int64_t *ids = distinct_series(loader, &id_count);
    StoredSeries *series;
    size_t series_count;
    if (!series_load(loader->project, ids, id_count, &series, &series_count, error))
        return false;
    if (series_count != id_count)
        return error_set(error, ERROR_INTERNAL, "a stored result has no series in its project");

    size_t *value_counts = arena_array(arena, id_count, sizeof *value_counts);
    for (size_t i = 0; i < loader->result_count; i++) {
        const int64_t *id = bsearch(&loader->series_ids[i], ids, id_count, sizeof *ids, compare_ids);
        attach_series(arena, &loader->results[i], &series[id - ids]);
        loader->current_ids[i] = series[id - ids].current_id;
        value_counts[id - ids] += !isnan(loader->results[i].value);
    }

    size_t sampled_count = 0;
    for (size_t i = 0; i < id_count; i++) {
        if (value_counts[i] < sampled_below)
            ids[sampled_count++] = ids[i];
    }
    return sampled_count == 0 || load_samples(loader, ids, sampled_count, error);
}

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

bool runs_load_origins(const Project *project, const RunIds *ids, Runs *runs, Error *error)
{
    *runs = (Runs){0};
    Query query = project_query(project, "runs_by_id");
    query_bind_integers(&query, ids->items, ids->count);
    if (!query_run(&query, error))
        return false;
    while (query_next(&query)) {
        Run run = {.id = query_integer(&query)};
        run.origin = origin_from_row(&query);
        run.context = query_pairs(&query);
        runs_add(project->arena, runs, &run);
    }
    return true;
}

/* If a run holds a series under its old name and its new one, the new one counts. */
static void attach_results(const Loader *loader, const Span *span, Run *run)
{
    const int64_t *ids = loader->series_ids + span->first;
    run->results = loader->results + span->first;
    for (size_t i = 0; i < span->count; i++) {
        const int64_t *current_id = &loader->current_ids[span->first + i];
        if (*current_id == ids[i] || !bsearch(current_id, ids, span->count, sizeof *ids, compare_ids))
            run->results[run->result_count++] = run->results[i];
    }
}

bool runs_load(const Project *project, const RunIds *ids, size_t sampled_below, Runs *runs, Error *error)
{
    *runs = (Runs){0};
    if (ids->count == 0)
        return true;
    Loader loader = {.project = project, .ids = ids};
    if (!runs_load_origins(project, ids, runs, error) || !load_results(&loader, error) ||
        !load_series_and_samples(&loader, sampled_below, error))
        return false;
    for (size_t i = 0; i < runs->count; i++) {
        const Span *span = find_span(&loader, runs->items[i].id);
        if (span)
            attach_results(&loader, span, &runs->items[i]);
    }
    return true;
}
