#include "store/series.h"

#include "store/key.h"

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
    query_bind_array(&query, keys);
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

bool series_find(const Project *project, StoredSeries *items, size_t count, Error *error)
{
    Strings keys = keys_of(project->arena, items, count);
    return find_by_keys(project, &keys, items, error);
}

static bool changes_direction(const StoredSeries *stored, const Series *given)
{
    return stored->is_fixed && given->better != BETTER_NONE && given->better != stored->series.better;
}

static bool needs_writing(const StoredSeries *stored, const Series *given, bool is_base)
{
    return stored->id == 0 || (is_base && (!stored->is_fixed || changes_direction(stored, given)));
}

static void warn_of_directions(Arena *arena, const StoredSeries *given, const StoredSeries *stored,
                               size_t count, bool is_base, Notes *warnings)
{
    size_t changed = 0;
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (changes_direction(&stored[i], &given[i].series) && changed++ == 0)
            first = i;
    }
    if (changed == 0)
        return;
    notes_add(arena, warnings,
              "this run gives %zu series another direction, such as '%s' (better: %s, was %s); %s", changed,
              series_name(arena, &given[first].series), better_name(given[first].series.better),
              better_name(stored[first].series.better),
              is_base ? "it applies from now on" : "it applies once it is merged");
}

static bool write_series(const Project *project, const StoredSeries *given, const StoredSeries *stored,
                         const Strings *keys, bool is_base, bool *wrote, Error *error)
{
    enum {
        COLUMNS = 7
    };
    Arena *arena = project->arena;
    Strings columns[COLUMNS] = {0};
    for (size_t i = 0; i < keys->count; i++) {
        const Series *series = &given[i].series;
        if (!needs_writing(&stored[i], series, is_base))
            continue;
        const char *row[COLUMNS] = {
            keys->items[i],
            series->testbed,
            series->benchmark,
            query_pairs_text(arena, &series->params),
            series->metric,
            series->unit,
            better_name(series->better),
        };
        for (size_t column = 0; column < COLUMNS; column++)
            strings_add(arena, &columns[column], row[column]);
    }
    *wrote = columns[0].count > 0;
    if (!*wrote)
        return true;

    Query query = project_query(project, "upsert_series");
    for (size_t column = 0; column < COLUMNS; column++)
        query_bind_array(&query, &columns[column]);
    query_bind_bool(&query, is_base);
    return query_run(&query, error);
}

bool series_unit_conflict(Arena *arena, const Series *stored, const char *unit, Error *error)
{
    error_set(error, ERROR_CONFLICT, "the unit '%s' conflicts with '%s', the unit of the series '%s'", unit,
              stored->unit, series_name(arena, stored));
    return error_hint(error, "report it in that unit, or give the new measurement another metric name");
}

bool series_find_or_add(const Project *project, StoredSeries *items, size_t count, bool is_base,
                        Notes *warnings, Error *error)
{
    Arena *arena = project->arena;
    const StoredSeries *given = arena_copy(arena, items, count, sizeof *items);
    Strings keys = keys_of(arena, items, count);
    if (!find_by_keys(project, &keys, items, error))
        return false;
    warn_of_directions(arena, given, items, count, is_base, warnings);

    /* Another upload may have added or fixed a series meanwhile, so what counts is read again. */
    bool wrote;
    if (!write_series(project, given, items, &keys, is_base, &wrote, error))
        return false;
    if (wrote && !find_by_keys(project, &keys, items, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (items[i].is_fixed && !text_equal(items[i].series.unit, given[i].series.unit))
            return series_unit_conflict(arena, &items[i].series, given[i].series.unit, error);
    }
    return true;
}

bool series_load(const Project *project, const int64_t *ids, size_t id_count, StoredSeries **items,
                 size_t *count, Error *error)
{
    Query query = project_query(project, "series_by_id");
    query_bind_integers(&query, ids, id_count);
    if (!query_run(&query, error))
        return false;
    *items = arena_array(project->arena, query.row_count, sizeof **items);
    for (*count = 0; query_next(&query); (*count)++) {
        StoredSeries *item = &(*items)[*count];
        item->id = query_integer(&query);
        item->is_fixed = query_bool(&query);
        item->series = series_from_row(&query);
    }
    return true;
}
