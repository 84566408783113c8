#include "store/checks/checks.h"

#include "store/results/key.h"
#include "store/results/series.h"

void checks_ask_lock_commit(const Project *project, Batch *batch, const char *commit)
{
    Query query = project_query(project, "lock_checked_commit");
    query_bind_text(&query, commit);
    batch_add(batch, &query, NULL, NULL);
}

bool checks_lock_commit(const Project *project, const char *commit, Error *error)
{
    Batch batch = project_batch(project);
    checks_ask_lock_commit(project, &batch, commit);
    return batch_run(&batch, error);
}

static void read_check_id(Query *query, void *id)
{
    query_next(query);
    *(int64_t *)id = query_integer(query);
}

static void ask_insert_check(const Project *project, Batch *batch, Verdict *verdict,
                             const CheckInputs *inputs)
{
    const char *proposed = inputs->proposed_config;
    if (proposed)
        project_ask_add_config(project, batch, proposed);
    Query query = project_query(project, "insert_check");
    query_bind_text(&query, verdict->commit);
    query_bind_bool(&query, inputs->is_of_base_runs);
    query_bind_text(&query, verdict->base_commit);
    query_bind_text(&query, verdict->base_branch);
    query_bind_optional_integer(&query, verdict->pr);
    query_bind_text(&query, outcome_name(verdict->outcome));
    query_bind_integer(&query, verdict->exit_code);
    query_bind_array(&query, &(Strings){verdict->notes.items, verdict->notes.count});
    query_bind_integers(&query, inputs->runs.items, inputs->runs.count);
    query_bind_integers(&query, inputs->history.items, inputs->history.count);
    query_bind_text(&query, verdict->policy_source);
    query_bind_optional_integer(&query, inputs->config_id);
    query_bind_text(&query, proposed ? key_of_text(project->arena, proposed) : NULL);
    query_bind_integer(&query, verdict->max_runs);
    query_bind_array(&query, &inputs->expected_suites);
    query_bind_bool(&query, inputs->is_final);
    query_bind_text(&query, inputs->golden);
    query_bind_integer(&query, inputs->engine_version);
    query_bind_text(&query, BENCHGATE_VERSION);
    query_bind_text(&query, inputs->skipped_by);
    query_bind_text(&query, inputs->skip_reason);
    query_bind_optional_integer(&query, inputs->baseline_id);
    query_bind_text(&query, inputs->summary);
    query_bind_text(&query, inputs->next_step);
    query_bind_array(&query, &verdict->awaited);
    query_bind_text(&query, inputs->groups);
    batch_add(batch, &query, read_check_id, &verdict->check_id);
}

/* As the text of an array, since an array of arrays must be rectangular. NULL if there are none. */
static const char *numbers_text(Arena *arena, const double *items, size_t count)
{
    Strings texts = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(arena, &texts, text_format(arena, "%.17g", items[i]));
    return count > 0 ? text_format(arena, "{%s}", strings_join(arena, &texts, ",")) : NULL;
}

static void bind_texts(Query *query, const SeriesVerdict *rows, size_t count)
{
    enum {
        COLUMNS = 6
    };
    Arena *arena = query->arena;
    Strings cells = {0};
    for (const SeriesVerdict *row = rows; row < rows + count; row++) {
        const size_t past = row->trend ? row->trend_history_count : 0;
        const char *texts[COLUMNS] = {
            row->series.id == 0 ? key_of_series(arena, &row->series) : NULL,
            series_status_name(row->status),
            reason_name(row->code),
            row->reason,
            numbers_text(arena, row->trend, past),
            row->trend ? numbers_text(arena, row->trend + past, row->trend_count - past) : NULL,
        };
        for (size_t column = 0; column < COLUMNS; column++)
            strings_add(arena, &cells, texts[column]);
    }
    query_bind_rows(query, &cells, COLUMNS);
}

static void bind_ids(Query *query, const SeriesVerdict *rows, size_t count)
{
    int64_t *ids = arena_array(query->arena, count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = rows[i].series.id;
    query_bind_integers(query, ids, count);
}

static void bind_numbers(Query *query, const SeriesVerdict *rows, size_t count)
{
    enum {
        COLUMNS = 10
    };
    double *columns = arena_array(query->arena, COLUMNS * count, sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        const SeriesVerdict *row = &rows[i];
        const double numbers[COLUMNS] = {
            row->baseline, row->value, row->change, row->detectable,     row->noise,
            row->low,      row->high,  row->drift,  (double)row->points, row->pairs,
        };
        for (size_t column = 0; column < COLUMNS; column++)
            columns[column * count + i] = numbers[column];
    }
    for (size_t column = 0; column < COLUMNS; column++)
        query_bind_numbers(query, columns + column * count, count);
}

bool checks_add(const Project *project, Verdict *verdict, const CheckInputs *inputs, Error *error)
{
    Batch batch = project_batch(project);
    ask_insert_check(project, &batch, verdict, inputs);

    Arena *scratch = arena_new();
    Query results = query_new(scratch, project->store, "insert_check_results");
    query_bind_integer(&results, project->id);
    query_bind_text(&results, verdict->commit);
    bind_texts(&results, verdict->series, verdict->series_count);
    bind_numbers(&results, verdict->series, verdict->series_count);
    bind_ids(&results, verdict->series, verdict->series_count);
    query_bind_bool(&results, inputs->is_of_base_runs);
    batch_add(&batch, &results, NULL, NULL);
    const bool ok = batch_run(&batch, error);
    arena_free(scratch);
    return ok;
}

static void read_findings(Query *query, void *output)
{
    SeriesVerdicts *findings = output;
    *findings = (SeriesVerdicts){.items = arena_array(query->arena, query->row_count, sizeof(SeriesVerdict))};
    while (query_next(query)) {
        SeriesVerdict *row = &findings->items[findings->count++];
        Series series = series_from_row(query);
        *row = series_verdict_new(&series, STATUS_UNCHANGED);
        series_status_parse(query_string(query), &row->status);
        row->baseline = query_number(query);
        row->value = query_number(query);
        row->change = query_number(query);
        row->detectable = query_number(query);
        row->points = (size_t)query_integer(query);
        row->reason = query_string(query);
        row->code = reason_parse(query_string(query));
        row->low = query_number(query);
        row->high = query_number(query);
    }
}

void checks_ask_standing_failures(const Project *project, Batch *batch, const char *commit, bool of_base_runs,
                                  SeriesVerdicts *findings)
{
    Query query = project_query(project, "standing_failures");
    query_bind_text(&query, commit);
    query_bind_bool(&query, of_base_runs);
    batch_add(batch, &query, read_findings, findings);
}

void checks_ask_findings(const Project *project, Batch *batch, int64_t check_id, SeriesVerdicts *findings)
{
    Query query = project_query(project, "check_findings");
    query_bind_integer(&query, check_id);
    batch_add(batch, &query, read_findings, findings);
}

bool checks_findings(const Project *project, int64_t check_id, SeriesVerdicts *findings, Error *error)
{
    Batch batch = project_batch(project);
    checks_ask_findings(project, &batch, check_id, findings);
    return batch_run(&batch, error);
}

static void read_expectations(Query *query, void *output)
{
    CheckExpectations *expected = output;
    *expected = (CheckExpectations){.was_checked = query->row_count > 0};
    while (query_next(query)) {
        const char *suite = query_string(query);
        expected->is_final |= query_bool(query);
        const char *golden = query_string(query);
        const int64_t run_id = query_integer(query);
        expected->final_run_id = run_id > expected->final_run_id ? run_id : expected->final_run_id;
        if (suite && !strings_contain(&expected->suites, suite))
            strings_add(query->arena, &expected->suites, suite);
        if (golden)
            strings_add(query->arena, &expected->golden, golden);
    }
}

void checks_ask_expectations(const Project *project, Batch *batch, const char *commit, bool of_base_runs,
                             CheckExpectations *expected)
{
    Query query = project_query(project, "expectations_of_commit");
    query_bind_text(&query, commit);
    query_bind_bool(&query, of_base_runs);
    batch_add(batch, &query, read_expectations, expected);
}

bool checks_find_newest(const Project *project, int64_t pr, const char *commit, Timestamp before,
                        CheckSummary *check, Error *error)
{
    *check = (CheckSummary){0};
    Query query = project_query(project, "newest_check");
    query_bind_optional_integer(&query, pr);
    query_bind_text(&query, commit);
    query_bind_time(&query, before);
    if (!query_run(&query, error))
        return false;
    if (query_next(&query)) {
        check->id = query_integer(&query);
        check->commit = query_string(&query);
        check->is_of_base_runs = query_bool(&query);
        check->pr = query_integer(&query);
        check->verdict = query_string(&query);
        check->last_run_id = query_integer(&query);
    }
    return true;
}

bool checks_recent_pr_suites(const Project *project, const Origin *origin, int prs, PrSuites *suites,
                             Error *error)
{
    Query query = project_query(project, "suites_of_recent_prs");
    query_bind_optional_integer(&query, origin->pr);
    query_bind_text(&query, origin->base_branch);
    query_bind_integer(&query, prs);
    if (!query_run(&query, error))
        return false;
    PrSuite *items = arena_array(project->arena, query.row_count, sizeof *items);
    *suites = (PrSuites){.items = items, .count = query.row_count};
    for (PrSuite *item = items; query_next(&query); item++) {
        item->suite = query_string(&query);
        item->testbed = query_string(&query);
        item->prs = (size_t)query_integer(&query);
        suites->prs = (size_t)query_integer(&query);
    }
    return true;
}

bool acceptances_add(const Project *project, const StoredAcceptance *acceptance, const char *directive,
                     Error *error)
{
    Query query = project_query(project, "insert_acceptance");
    query_bind_optional_integer(&query, acceptance->check_id);
    query_bind_text(&query, directive);
    query_bind_text(&query, acceptance->by);
    query_bind_text(&query, acceptance->reason);
    return query_run(&query, error);
}

bool acceptances_know_directive(const Project *project, const char *directive, bool *is_known, Error *error)
{
    Query query = project_query(project, "find_directive");
    query_bind_text(&query, directive);
    return query_fetch_exists(&query, is_known, error);
}

static void read_acceptances(Query *query, void *output)
{
    StoredAcceptances *acceptances = output;
    acceptances->items = arena_array(query->arena, query->row_count, sizeof(StoredAcceptance));
    for (acceptances->count = 0; query_next(query); acceptances->count++) {
        StoredAcceptance *acceptance = &acceptances->items[acceptances->count];
        acceptance->check_id = query_integer(query);
        acceptance->by = query_string(query);
        acceptance->reason = query_string(query);
        acceptance->pr = query_integer(query);
        acceptance->checked_at = query_time(query);
        acceptance->is_of_commit = query_bool(query);
        acceptance->last_run_id = query_integer(query);
    }
}

void acceptances_ask_list(const Project *project, Batch *batch, int64_t pr, const char *commit,
                          const Strings *other_prs, Timestamp others_since, StoredAcceptances *acceptances)
{
    Query query = project_query(project, "list_acceptances");
    query_bind_optional_integer(&query, pr);
    query_bind_text(&query, commit);
    query_bind_time(&query, others_since);
    query_bind_array(&query, other_prs);
    batch_add(batch, &query, read_acceptances, acceptances);
}
