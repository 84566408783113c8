#include "store/results/series.h"

#include "lib/model/units.h"
#include "store/results/key.h"

Series series_from_row(Query *query)
{
    Series series = {0};
    series.testbed = query_string(query);
    series.benchmark = query_string(query);
    series.params = query_pairs(query);
    series.metric = query_string(query);
    series.unit = query_string(query);
    better_parse(query_string(query), &series.better);
    return series;
}

static Strings keys_of(Arena *arena, const StoredSeries *items, size_t count)
{
    Strings keys = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(arena, &keys, key_of_series(arena, &items[i].series));
    return keys;
}

static bool find_by_keys(const Project *project, const Strings *keys, StoredSeries *items, Error *error)
{
    Query query = project_query(project, "find_series");
    query_bind_keys(&query, keys);
    if (!query_run(&query, error))
        return false;
    while (query_next(&query)) {
        StoredSeries *item = &items[query_integer(&query)];
        item->id = query_integer(&query);
        item->series.unit = query_string(&query);
        better_parse(query_string(&query), &item->series.better);
        item->is_fixed = query_bool(&query);
    }
    return true;
}

/* Series on their way in, each beside what is stored of it. */
typedef struct {
    const Project *project;
    const StoredSeries *given;
    const StoredSeries *stored;
    Strings keys;
    const Origin *base;
    bool may_redirect;
} IncomingSeries;

/* `none` as a rule means that the run does not know. Under a unit that has a direction, it is meant. */
static bool gives_direction(const IncomingSeries *incoming, size_t i)
{
    const Series *given = &incoming->given[i].series;
    if (!incoming->stored[i].is_fixed || incoming->given[i].has_no_value ||
        given->better == incoming->stored[i].series.better)
        return false;
    return given->better != BETTER_NONE ||
           unit_parse(incoming->project->arena, given->unit).better != BETTER_NONE;
}

static bool reverses_direction(const IncomingSeries *incoming, size_t i)
{
    return gives_direction(incoming, i) && incoming->stored[i].series.better != BETTER_NONE;
}

static bool fixes(const IncomingSeries *incoming, size_t i)
{
    if (!incoming->base || incoming->given[i].has_no_value)
        return false;
    return !incoming->stored[i].is_fixed ||
           (gives_direction(incoming, i) && (incoming->may_redirect || !reverses_direction(incoming, i)));
}

static bool check_directions(IncomingSeries *incoming, Notes *warnings, Error *error)
{
    Arena *arena = incoming->project->arena;
    size_t reversed = 0;
    size_t first = 0;
    for (size_t i = 0; i < incoming->keys.count; i++) {
        if (reverses_direction(incoming, i) && reversed++ == 0)
            first = i;
    }
    if (reversed == 0)
        return true;
    if (incoming->base) {
        Query query = project_query(incoming->project, "may_redirect");
        query_bind_text(&query, incoming->base->commit);
        query_bind_text(&query, incoming->base->branch);
        if (!query_run(&query, error))
            return false;
        incoming->may_redirect = query_next(&query) && query_bool(&query);
    }
    notes_add(
        arena, warnings, "this run gives %zu series another direction, such as '%s' (better: %s, was %s); %s",
        reversed, series_name(arena, &incoming->given[first].series),
        better_name(incoming->given[first].series.better), better_name(incoming->stored[first].series.better),
        incoming->may_redirect ? "it applies from now on"
                               : "only a new commit of the main branch can change that");
    return true;
}

static bool write_series(const IncomingSeries *incoming, bool *wrote, Error *error)
{
    enum {
        COLUMNS = 8
    };
    Arena *arena = incoming->project->arena;
    Strings cells = {0};
    Strings reversed = {0};
    for (size_t i = 0; i < incoming->keys.count; i++) {
        const Series *series = &incoming->given[i].series;
        if (incoming->stored[i].id != 0 && !fixes(incoming, i))
            continue;
        const char *row[COLUMNS] = {
            incoming->keys.items[i],
            series->testbed,
            series->benchmark,
            query_pairs_text(arena, &series->params),
            series->metric,
            series->unit,
            better_name(series->better),
            fixes(incoming, i) ? "true" : "false",
        };
        for (size_t column = 0; column < COLUMNS; column++)
            strings_add(arena, &cells, row[column]);
        if (reverses_direction(incoming, i))
            strings_add(arena, &reversed, incoming->keys.items[i]);
    }
    *wrote = cells.count > 0;
    if (!*wrote)
        return true;

    Query query = project_query(incoming->project, "upsert_series");
    query_bind_rows(&query, &cells, COLUMNS);
    query_bind_array(&query, &reversed);
    return query_run(&query, error);
}

bool series_unit_conflict(Arena *arena, const Series *stored, const char *unit, Error *error)
{
    error_set(error, ERROR_CONFLICT, "the unit '%s' conflicts with '%s', the unit of the series '%s'", unit,
              stored->unit, series_name(arena, stored));
    return error_hint(error, "report it in that unit, or give the new measurement another metric name");
}

bool series_find_or_add(const Project *project, StoredSeries *items, size_t count, const Origin *base,
                        Notes *warnings, Error *error)
{
    Arena *arena = project->arena;
    const StoredSeries *given = arena_copy(arena, items, count, sizeof *items);
    IncomingSeries incoming = {project, given, items, keys_of(arena, items, count), base, false};
    bool wrote;
    if (!find_by_keys(project, &incoming.keys, items, error) ||
        !check_directions(&incoming, warnings, error) || !write_series(&incoming, &wrote, error))
        return false;

    /* Another upload may have added or fixed a series meanwhile, so what counts is read again. */
    if (wrote && !find_by_keys(project, &incoming.keys, items, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (items[i].is_fixed && !given[i].has_no_value &&
            !text_equal(items[i].series.unit, given[i].series.unit))
            return series_unit_conflict(arena, &items[i].series, given[i].series.unit, error);
    }
    return true;
}

static const char *keep_text(Arena *arena, const char *text, const char *similar)
{
    return text_equal(text, similar) ? similar : text_copy(arena, text);
}

/* Neighbours share most of their words. */
static Series keep_series(Arena *arena, Series series, const Series *previous)
{
    series.testbed = keep_text(arena, series.testbed, previous->testbed);
    series.benchmark = keep_text(arena, series.benchmark, previous->benchmark);
    series.metric = keep_text(arena, series.metric, previous->metric);
    series.unit = keep_text(arena, series.unit, previous->unit);
    Pair *params = arena_copy(arena, series.params.items, series.params.count, sizeof *params);
    for (size_t i = 0; i < series.params.count; i++) {
        const Pair similar = i < previous->params.count ? previous->params.items[i] : (Pair){0};
        params[i].key = keep_text(arena, params[i].key, similar.key);
        params[i].value = keep_text(arena, params[i].value, similar.value);
    }
    series.params.items = params;
    return series;
}

/* The rows and their parsed params would take six times the memory of what is kept. */
void series_read_list(Query *query, void *output)
{
    StoredSeriesList *list = output;
    *list = (StoredSeriesList){.items = arena_array(query->arena, query->row_count, sizeof(StoredSeries))};
    Query rows = *query;
    rows.arena = arena_new();
    Series previous = {0};
    while (query_next(&rows)) {
        StoredSeries *item = &list->items[list->count++];
        item->id = query_integer(&rows);
        item->is_fixed = query_bool(&rows);
        item->series = keep_series(query->arena, series_from_row(&rows), &previous);
        item->series.id = query_integer(&rows);
        previous = item->series;
    }
    arena_free(rows.arena);
    query_drop_rows(query);
}

bool series_write_renames(const Project *project, Buffer *out, Error *error)
{
    Query query = project_query(project, "former_names");
    if (!query_run(&query, error))
        return false;
    while (query_next(&query)) {
        const intmax_t id = query_integer(&query);
        buffer_format(out, " %jd=%jd", id, (intmax_t)query_integer(&query));
    }
    return true;
}

bool series_load_fixed(const Project *project, StoredSeriesList *list, Error *error)
{
    Query query = project_query(project, "fixed_series");
    if (!query_run(&query, error))
        return false;
    series_read_list(&query, list);
    return true;
}
