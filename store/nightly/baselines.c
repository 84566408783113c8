#include "store/nightly/baselines.h"

#include <inttypes.h>

#include "store/pg/copy.h"

static const Timestamp DRIFT_HORIZON = INT64_C(90) * 24 * 3600 * TIMESTAMP_SECOND;

bool baselines_add(const Project *project, const char *branch, Baseline *baseline, const SeriesLevels *levels,
                   int64_t config_id, int engine_version, Error *error)
{
    enum {
        COLUMNS = 6
    };
    Query query = project_query(project, "insert_baseline");
    query_bind_text(&query, branch);
    query_bind_text(&query, baseline->commit);
    query_bind_integers(&query, baseline->runs.items, baseline->runs.count);
    query_bind_text(&query, baseline->key);
    query_bind_optional_integer(&query, config_id);
    query_bind_integer(&query, engine_version);
    query_bind_bool(&query, baseline->is_of_past);
    if (!query_fetch_row(&query, error))
        return false;
    baseline->id = query_integer(&query);
    baseline->number = query_integer(&query);
    baseline->created_at = query_time(&query);

    Buffer copy = copy_new(project->arena);
    for (const SeriesLevel *level = levels->items; level < levels->items + levels->count; level++) {
        copy_begin_row(&copy, COLUMNS);
        copy_add_bigint(&copy, baseline->id);
        copy_add_bigint(&copy, level->series_id);
        copy_add_number(&copy, level->level);
        copy_add_number(&copy, level->noise);
        copy_add_number(&copy, level->detectable);
        copy_add_integer(&copy, (int32_t)level->points);
    }
    return copy_send(&copy, project->store, "copy_levels", error);
}

static void read_baseline(Query *query, void *output)
{
    Baseline *baseline = output;
    *baseline = (Baseline){0};
    if (query_next(query)) {
        baseline->id = query_integer(query);
        baseline->number = query_integer(query);
        baseline->commit = query_string(query);
        baseline->key = query_string(query);
        baseline->created_at = query_time(query);
        baseline->runs.items = query_integers(query, &baseline->runs.count);
    }
}

static bool fetch_baseline(Query *query, Baseline *baseline, Error *error)
{
    *baseline = (Baseline){0};
    if (!query_run(query, error))
        return false;
    read_baseline(query, baseline);
    return true;
}

bool baselines_find_newest(const Project *project, const char *branch, Baseline *baseline, Error *error)
{
    Query query = project_query(project, "newest_baseline");
    query_bind_text(&query, branch);
    return fetch_baseline(&query, baseline, error);
}

bool baselines_find_same(const Project *project, const Baseline *planned, const char *pin, Baseline *baseline,
                         Error *error)
{
    Query query = project_query(project, "same_baseline");
    query_bind_text(&query, planned->key);
    query_bind_text(&query, pin);
    query_bind_integers(&query, planned->runs.items, planned->runs.count);
    return fetch_baseline(&query, baseline, error);
}

bool baselines_find_named(const Project *project, const char *name, Baseline *baseline, Error *error)
{
    Query query = project_query(project, "named_baseline");
    query_bind_text(&query, name);
    if (!fetch_baseline(&query, baseline, error))
        return false;
    if (baseline->id != 0)
        return true;
    error_set(error, ERROR_NOT_FOUND, "the project '%s' has no baseline '%s'", project->name, name);
    return error_hint(error, "'benchgate baseline list' shows their numbers and names");
}

void baselines_ask_reference(const Project *project, Batch *batch, const char *branch, Timestamp now,
                             Baseline *baseline)
{
    Query query = project_query(project, "drift_reference");
    query_bind_text(&query, branch);
    query_bind_time(&query, now - DRIFT_HORIZON);
    batch_add(batch, &query, read_baseline, baseline);
}

bool baselines_find_reference(const Project *project, const char *branch, Timestamp now, Baseline *baseline,
                              Error *error)
{
    Batch batch = project_batch(project);
    baselines_ask_reference(project, &batch, branch, now, baseline);
    return batch_run(&batch, error);
}

static void read_levels(Query *query, void *output)
{
    SeriesLevels *levels = output;
    *levels = (SeriesLevels){.items = arena_array(query->arena, query->row_count, sizeof(SeriesLevel))};
    while (query_next(query)) {
        SeriesLevel *level = &levels->items[levels->count++];
        level->series_id = query_integer(query);
        level->level = query_number(query);
        level->noise = query_number(query);
        level->detectable = query_number(query);
        level->points = (size_t)query_integer(query);
    }
    query_drop_rows(query);
}

void baselines_ask_levels(const Project *project, Batch *batch, const Baseline *baseline,
                          const CandidateSeries *only, SeriesLevels *levels)
{
    Query query = project_query(project, "baseline_levels");
    query_bind_integer(&query, baseline->id);
    query_bind_bool(&query, only != NULL);
    query_bind_integers(&query, only ? only->series_ids : NULL, only ? only->series_count : 0);
    batch_add(batch, &query, read_levels, levels);
}

bool baselines_levels(const Project *project, const Baseline *baseline, SeriesLevels *levels, Error *error)
{
    Batch batch = project_batch(project);
    baselines_ask_levels(project, &batch, baseline, NULL, levels);
    return batch_run(&batch, error);
}

const char *baselines_describe(Arena *arena, const Baseline *baseline)
{
    return text_format(arena, "baseline %" PRId64 " of %.10s", baseline->number,
                       timestamp_format(arena, baseline->created_at));
}

bool baselines_pin(const Project *project, const Baseline *baseline, const char *name, bool may_move,
                   Error *error)
{
    Query query = project_query(project, "pin_baseline");
    query_bind_text(&query, name);
    query_bind_integer(&query, baseline->id);
    query_bind_bool(&query, may_move);
    if (!query_run(&query, error))
        return false;
    if (query.row_count > 0)
        return true;
    error_set(error, ERROR_CONFLICT, "another baseline is pinned as '%s'", name);
    return error_hint(error, "choose another name, or give --move");
}

bool baselines_replace_changes(const Project *project, const char *branch, const StoredChange *changes,
                               size_t count, Error *error)
{
    enum {
        COLUMNS = 7
    };
    Buffer copy = copy_new(project->arena);
    for (const StoredChange *change = changes; change < changes + count; change++) {
        copy_begin_row(&copy, COLUMNS);
        copy_add_integer(&copy, (int32_t)project->id);
        copy_add_text(&copy, branch);
        copy_add_bigint(&copy, change->series_id);
        copy_add_bigint(&copy, change->run_id);
        copy_add_bigint(&copy, change->previous_run_id);
        copy_add_number(&copy, change->before);
        copy_add_number(&copy, change->after);
    }
    Query query = project_query(project, "delete_changes");
    query_bind_text(&query, branch);
    return query_run(&query, error) && copy_send(&copy, project->store, "copy_changes", error);
}
