/*
 * Statements with bound parameters. Each is in a .sql file beside its caller, after a line "-- name: NAME".
 *
 *     Query query = query_new(arena, store, "find_project");
 *     query_bind_text(&query, name);
 *     if (!query_run(&query, error))
 *         return false;
 *     while (query_next(&query))
 *         id = query_integer(&query);
 *
 * Parameters are bound, and columns taken, in their order. Rows and their text last as long as the arena.
 * SQL's NULL is, both ways: a NULL string, a NaN number, a zero Timestamp, and zero as an "optional" integer.
 */
#pragma once

#include "lib/base/pairs.h"
#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "store/store.h"

typedef struct {
    Arena *arena;
    Store *store;
    const char *name;
    Strings parameters;
    int *binary_sizes; /* for each parameter up to the last binary one; 0 for text */
    size_t binary_count;
    struct pg_result **result;
    size_t row_count;
    int row;
    int column;
} Query;

/* An unknown name is a bug, and asserts when the query is run. */
Query query_new(Arena *arena, Store *store, const char *name);

void query_bind_text(Query *query, const char *value);
void query_bind_integer(Query *query, int64_t value);
void query_bind_optional_integer(Query *query, int64_t value);
void query_bind_bool(Query *query, bool value);
void query_bind_time(Query *query, Timestamp value);
void query_bind_pairs(Query *query, const Pairs *value);                    /* as jsonb */
void query_bind_integers(Query *query, const int64_t *items, size_t count); /* as bigint[] */

/* A double precision[], in which NaN stays NaN. */
void query_bind_numbers(Query *query, const double *items, size_t count);

/* A uuid[], from what store/results/key.h gives. */
void query_bind_keys(Query *query, const Strings *keys);

/* An array of any type, from its items' text. */
void query_bind_array(Query *query, const Strings *items);

/* An array for each of `width` columns, for unnest(). `cells` has the text of one row after another. */
void query_bind_rows(Query *query, const Strings *cells, size_t width);

/* A value as the text that the binders would send, for an array's item. */
const char *query_integer_text(Arena *arena, int64_t value);
const char *query_number_text(Arena *arena, double value);
const char *query_time_text(Arena *arena, Timestamp value);
const char *query_pairs_text(Arena *arena, const Pairs *value);

bool query_run(Query *query, Error *error);

/* The two halves of query_run(), for batch.h. */
bool query_send(const Query *query);
bool query_take_result(Query *query, struct pg_result *result, Error *error);

/* Frees a large answer before the arena does. Strings that were taken from it are then invalid. */
void query_drop_rows(Query *query);

/* Each of these runs the query, and takes its first row, or whether it has one, or its first column. */
bool query_fetch_row(Query *query, Error *error);
bool query_fetch_exists(Query *query, bool *exists, Error *error);
bool query_fetch_strings(Query *query, Strings *strings, Error *error);
bool query_fetch_integers(Query *query, int64_t **integers, size_t *count, Error *error);

/* Runs the statements under one name, which take no parameters. */
bool query_run_script(Arena *arena, Store *store, const char *name, Error *error);

/*
 * Runs a query that gives one boolean, and waits no longer than the connect_timeout: a pooler lets clients in
 * although its server is gone.
 */
bool query_probe(Query *query, bool *answer, Error *error);

/* Moves to the next row, at first to the first. */
bool query_next(Query *query);

const char *query_string(Query *query);
int64_t query_integer(Query *query); /* 0 for NULL */
double query_number(Query *query);
bool query_bool(Query *query);
Timestamp query_time(Query *query);
Pairs query_pairs(Query *query); /* from jsonb cast to text */
const double *query_numbers(Query *query, size_t *count);
int64_t *query_integers(Query *query, size_t *count);

/* From store.packed_run.numbers, into `count` items that lie `stride` apart. */
void query_packed_numbers(Query *query, double *items, size_t count, size_t stride);
