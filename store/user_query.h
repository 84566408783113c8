/*
 * A user's own SQL. It runs on a second connection, logged in as a role that can read one project through
 * `bench` and nothing else, as a single statement in a read-only transaction that is never committed.
 */
#pragma once

#include "lib/core/text.h"
#include "store/store.h"

typedef enum {
    COLUMN_TEXT,
    COLUMN_NUMBER,
    COLUMN_BOOL,
    COLUMN_TIME, /* with a zone, which is UTC */
    COLUMN_JSON,
} ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
    bool is_array; /* of that type */
} Column;

typedef struct {
    Column *columns;
    size_t column_count;
    size_t row_count;
    Strings cells; /* row by row, as PostgreSQL prints them; NULL for NULL */
} Table;

/* Call it outside a transaction. The first query of a project makes its role, which takes CREATEROLE. */
bool user_query_run(Arena *arena, Store *store, const char *project, const char *sql, int timeout_seconds,
                    Table *table, Error *error);
