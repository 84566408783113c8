/*
 * A user's own SQL. It runs on a second connection, logged in as a role that can read one project through
 * `bench` and nothing else, as a single statement in a read-only transaction that is never committed.
 */
#pragma once

#include "store/pg/result_set.h"
#include "store/store.h"

typedef struct {
    const char *project;
    const char *sql;
    Strings values; /* of $1, $2... */
    int timeout_seconds;
} UserQuery;

typedef struct QueryCursor QueryCursor;

/*
 * Call it outside a transaction. The cursor watches the same client as `store`, which it no longer needs. It
 * lasts as long as the arena, and freeing that cancels the query.
 */
bool user_query_start(Arena *arena, Store *store, const UserQuery *query, QueryCursor **cursor, Error *error);

/* Reads rows into `arena` until they hold about so many bytes. Call it again while they have more. */
bool user_query_read(Arena *arena, QueryCursor *cursor, size_t bytes, ResultSet *rows, Error *error);

/* Fails once the time limit has passed, which also covers sending the rows. */
bool user_query_is_in_time(const QueryCursor *cursor, Error *error);
