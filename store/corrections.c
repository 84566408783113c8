#include "store/corrections.h"

#include <inttypes.h>

#include "store/series.h"

static const char **part_of(Series *series, const char *part)
{
    if (text_equal(part, "testbed"))
        return &series->testbed;
    return text_equal(part, "metric") ? &series->metric : &series->benchmark;
}

static Query query_on_pairs(const Project *project, const char *name, const int64_t *old_ids,
                            const int64_t *new_ids, size_t count)
{
    Query query = project_query(project, name);
    query_bind_integers(&query, old_ids, count);
    query_bind_integers(&query, new_ids, count);
    return query;
}

static bool join_series(const Project *project, const int64_t *old_ids, const int64_t *new_ids, size_t count,
                        Error *error)
{
    Query clash = query_on_pairs(project, "run_with_both", old_ids, new_ids, count);
    if (!query_run(&clash, error))
        return false;
    if (query_next(&clash)) {
        error_set(error, ERROR_CONFLICT, "a run of the commit '%s' has results under both names",
                  query_string(&clash));
        return error_hint(error, "they are two things, not one that was renamed; or withdraw that run first");
    }
    Query rename = query_on_pairs(project, "rename_series", old_ids, new_ids, count);
    return query_run(&rename, error);
}

bool corrections_rename(const Project *project, const char *part, const char *old_name, const char *new_name,
                        size_t *count, Error *error)
{
    Arena *arena = project->arena;
    Query query = project_query(project, "series_with_name");
    query_bind_text(&query, part);
    query_bind_text(&query, old_name);
    if (!project_lock(project, error) || !query_run(&query, error))
        return false;
    *count = query.row_count;
    if (*count == 0) {
        error_set(error, ERROR_NOT_FOUND, "the project '%s' has no history of a %s '%s'", project->name, part,
                  old_name);
        return error_hint(error, "see: benchgate sql 'SELECT DISTINCT %s FROM bench.series'", part);
    }

    int64_t *old_ids = arena_array(arena, *count, sizeof *old_ids);
    StoredSeries *renamed = arena_array(arena, *count, sizeof *renamed);
    for (size_t i = 0; query_next(&query); i++) {
        old_ids[i] = query_integer(&query);
        renamed[i].series = series_from_row(&query);
        *part_of(&renamed[i].series, part) = new_name;
    }
    Notes unread = {0};
    if (!series_find_or_add(project, renamed, *count, &(Origin){0}, &unread, error))
        return false;
    int64_t *new_ids = arena_array(arena, *count, sizeof *new_ids);
    for (size_t i = 0; i < *count; i++)
        new_ids[i] = renamed[i].id;
    Query alerts = project_query(project, "rename_silent_testbed");
    query_bind_text(&alerts, old_name);
    query_bind_text(&alerts, new_name);
    return join_series(project, old_ids, new_ids, *count, error) &&
           (!text_equal(part, "testbed") || query_run(&alerts, error));
}

bool corrections_withdraw(const Project *project, int64_t run_id, bool is_withdrawn, const char **commit,
                          Error *error)
{
    Query query = project_query(project, "withdraw_run");
    query_bind_integer(&query, run_id);
    query_bind_bool(&query, is_withdrawn);
    if (!query_run(&query, error))
        return false;
    if (query_next(&query)) {
        *commit = query_string(&query);
        return true;
    }
    error_set(error, ERROR_NOT_FOUND, "the project '%s' has no base run %" PRId64, project->name, run_id);
    return error_hint(error, "bench.runs has their ids; a PR's run cannot be withdrawn");
}
