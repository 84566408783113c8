#include "store/results/runs_read.h"

#include <stdlib.h>

#include "store/results/key.h"

static void read_ids(Query *query, void *output)
{
    RunIds *ids = output;
    *ids = (RunIds){.items = arena_array(query->arena, query->row_count, sizeof(int64_t))};
    while (query_next(query))
        ids->items[ids->count++] = query_integer(query);
}

bool runs_of_commit(const Project *project, const char *commit, bool base_runs, RunIds *ids, Error *error)
{
    Query query = project_query(project, "runs_of_commit");
    query_bind_text(&query, commit);
    query_bind_bool(&query, base_runs);
    return query_fetch_integers(&query, &ids->items, &ids->count, error);
}

void runs_ask_recent(const Project *project, Batch *batch, const Strings *commits, int points, RunIds *ids)
{
    Query query = project_query(project, "recent_runs");
    query_bind_array(&query, commits);
    query_bind_integer(&query, points);
    batch_add(batch, &query, read_ids, ids);
}

bool runs_recent(const Project *project, const Strings *commits, int points, RunIds *ids, Error *error)
{
    Batch batch = project_batch(project);
    runs_ask_recent(project, &batch, commits, points, ids);
    return batch_run(&batch, error);
}

/* The rows are the project's former names. */
static void read_candidate_series(Query *query, void *output)
{
    CandidateSeries *candidate = output;
    Arena *arena = query->arena;
    const size_t measured = candidate->measured->count;
    NameIndex testbeds = {0};
    int64_t *ids = arena_array(arena, measured + query->row_count, sizeof *ids);
    for (size_t i = 0; i < measured; i++) {
        const Series *series = &candidate->measured->items[i].series;
        ids[i] = series->id;
        name_index_add(arena, &testbeds, series->testbed);
    }
    qsort(ids, measured, sizeof *ids, key_compare_ids);

    size_t count = measured;
    while (query_next(query)) {
        const int64_t id = query_integer(query);
        const int64_t current_id = query_integer(query);
        if (bsearch(&current_id, ids, measured, sizeof *ids, key_compare_ids)) {
            ids[count++] = id;
            name_index_add(arena, &testbeds, query_string(query));
        }
    }
    candidate->testbeds = (Strings){testbeds.names, testbeds.count};
    candidate->series_ids = ids;
    candidate->series_count = count;
}

void runs_ask_candidate_series(const Project *project, Batch *batch, const RunIds *runs,
                               const StoredSeriesList *measured, CandidateSeries *candidate)
{
    *candidate = (CandidateSeries){.runs = *runs, .measured = measured};
    const Query query = project_query(project, "former_names");
    batch_add(batch, &query, read_candidate_series, candidate);
}

void runs_ask_may_lie_beyond(const Project *project, Batch *batch, const Strings *commits,
                             const CandidateSeries *candidate, int points, bool *may)
{
    Query query = project_query(project, "runs_may_lie_beyond");
    query_bind_array(&query, commits);
    query_bind_array(&query, &candidate->testbeds);
    query_bind_integer(&query, points);
    query_bind_integers(&query, candidate->runs.items, candidate->runs.count);
    batch_add(batch, &query, batch_read_exists, may);
}

bool runs_relevant_to(const Project *project, const RunIds *offered, const CandidateSeries *candidate,
                      const PrSuites *also, RunIds *ids, Timestamp *start, Error *error)
{
    Strings cells = {0};
    for (size_t i = 0; i < also->count; i++) {
        strings_add(project->arena, &cells, also->items[i].suite);
        strings_add(project->arena, &cells, also->items[i].testbed);
    }
    Query query = project_query(project, "relevant_runs");
    query_bind_integers(&query, offered->items, offered->count);
    query_bind_integers(&query, candidate->runs.items, candidate->runs.count);
    query_bind_array(&query, &candidate->testbeds);
    query_bind_integers(&query, candidate->series_ids, candidate->series_count);
    query_bind_rows(&query, &cells, 2);
    if (!query_run(&query, error))
        return false;
    *ids = (RunIds){.items = arena_array(project->arena, query.row_count, sizeof(int64_t))};
    *start = 0;
    while (query_next(&query)) {
        ids->items[ids->count++] = query_integer(&query);
        if (ids->count == 1)
            *start = query_time(&query);
    }
    return true;
}

void runs_ask_other_testbeds(const Project *project, Batch *batch, const RunIds *offered,
                             const RunIds *loaded, Strings *testbeds)
{
    Query query = project_query(project, "other_testbeds");
    query_bind_integers(&query, offered->items, offered->count);
    query_bind_integers(&query, loaded->items, loaded->count);
    batch_add(batch, &query, batch_read_strings, testbeds);
}

bool runs_on_commits(const Project *project, const Strings *commits, int limit, RunIds *ids, Error *error)
{
    Query query = project_query(project, "runs_on_commits");
    query_bind_array(&query, commits);
    query_bind_integer(&query, limit);
    return query_fetch_integers(&query, &ids->items, &ids->count, error);
}
