#include "store/user_sql/user_query.h"

#include <string.h>

#include "lib/base/number.h"
#include "lib/sys/process.h"
#include "store/pg/connection.h"
#include "store/pg/query.h"
#include "store/pg/watch.h"
#include "store/user_sql/logins.h"
#include "store/user_sql/query_guard.h"
#include "store/user_sql/relay.h"

enum {
    ROW_LIMIT_BYTES = 64 * 1024 * 1024,
    FRAMING_BYTES = 1024 * 1024, /* what TLS may add to such a row */
};

static const char DECLARATION[] = "DECLARE answer NO SCROLL CURSOR FOR ";
static const char TIMEOUT_HINT[] = "narrow the query, or raise --timeout";

struct QueryCursor {
    Arena *arena;
    Store *reader;
    Relay relay;
    bool is_running;  /* the database has not ended the query yet */
    PGresult *result; /* the latest */
    Column *columns;  /* NULL until the first part */
    size_t column_count;
    double deadline; /* the database's own limit does not end a wait for a slow reader */
};

static Column describe_column(Arena *arena, const PGresult *result, int index)
{
    /* From PostgreSQL's pg_type.dat. Any other type is shown as its text. */
    static const struct {
        Oid type;
        Oid array_type;
        ColumnType column_type;
    } types[] = {
        {16, 1000, COLUMN_BOOL},     /* bool */
        {20, 1016, COLUMN_NUMBER},   /* int8 */
        {21, 1005, COLUMN_NUMBER},   /* int2 */
        {23, 1007, COLUMN_NUMBER},   /* int4 */
        {25, 1009, COLUMN_TEXT},     /* text */
        {114, 199, COLUMN_JSON},     /* json */
        {700, 1021, COLUMN_NUMBER},  /* float4 */
        {701, 1022, COLUMN_NUMBER},  /* float8 */
        {1184, 1185, COLUMN_TIME},   /* timestamptz */
        {1700, 1231, COLUMN_NUMBER}, /* numeric */
        {3802, 3807, COLUMN_JSON},   /* jsonb */
    };
    Column column = {.name = text_copy(arena, PQfname(result, index))};
    Oid type = PQftype(result, index);
    for (size_t i = 0; i < ARRAY_COUNT(types); i++) {
        if (type == types[i].type || type == types[i].array_type) {
            column.type = types[i].column_type;
            column.is_array = type == types[i].array_type;
        }
    }
    return column;
}

/* `offset` characters were sent before the user's own. */
static bool describe_rejection(const Store *reader, const PGresult *result, size_t offset, Error *error)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    if (!sqlstate || text_starts_with(sqlstate, "57P"))
        return store_describe_failure(reader, result, error);
    if (text_equal(sqlstate, "40001")) {
        store_describe_failure(reader, result, error);
        return error_hint(error, "try again; hot_standby_feedback on the replica makes this rare");
    }
    if (text_equal(sqlstate, "57014"))
        hint = TIMEOUT_HINT;
    else if (text_equal(sqlstate, "53400"))
        hint = "narrow the query, and check that each join has its condition";
    else if (text_equal(sqlstate, "25006") || text_equal(sqlstate, "42501"))
        hint = "'sql' can only read, and only the views of the schema 'bench'";
    else if (text_equal(sqlstate, "42703"))
        hint = text_or(hint, "'benchgate sql columns VIEW' lists a view's columns");
    else if (text_starts_with(sqlstate, "22"))
        hint = text_or(hint, "check the values in the query, and those of --param");

    error_set(error, ERROR_INPUT, "%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    int64_t character;
    if (position && number_parse_integer(position, &character))
        error_prefix(error, "at character %jd of the query", (intmax_t)character - (intmax_t)offset);
    return error_hint(error, "%s", text_or(hint, "give one SELECT; 'benchgate sql --help' lists the views"));
}

static const char UNDEFINED_COLUMN[] = "42703";
static const char UNDEFINED_TABLE[] = "42P01";
static const char UNDEFINED_FUNCTION[] = "42883"; /* or operator */

static const char *const CASTS[][2] = {
    {"round(double precision, integer)",
     "PostgreSQL rounds only a numeric to digits: write round(value::numeric, 2)"},
    {"round(real, integer)", "PostgreSQL rounds only a numeric to digits: write round(value::numeric, 2)"},
    {": text ",
     "params and context hold text: write params ->> 'conc' = '64', or (params ->> 'conc')::numeric > 32"},
    {": jsonb ", "params and context are jsonb: write params ->> 'conc' = '64'"},
};

static void list_names(Arena *arena, Store *reader, const char *sql, bool wants_columns, Error *error)
{
    Error unused;
    Query query = query_new(arena, reader, "views_for_hint");
    query_bind_text(&query, sql);
    if (!store_run_script(arena, reader, "ROLLBACK", &unused) || !query_run(&query, &unused))
        return;
    Strings names = {0};
    while (query_next(&query)) {
        const char *view = query_string(&query);
        const char *columns = query_string(&query);
        if (!wants_columns)
            strings_add(arena, &names, view);
        else if (columns)
            strings_add_format(arena, &names, "%s has %s", view, columns);
    }
    const char *list = strings_join(arena, &names, wants_columns ? "; " : ", ");
    if (!wants_columns)
        error_hint(error, "the views are %s", list);
    else if (*list && strlen(list) < sizeof error->hint)
        error_hint(error, "%s", list);
}

/* Replaces the error's hint where there is a better one. It ends the reader's failed transaction. */
static void improve_hint(Arena *arena, Store *reader, const char *sql, const PGresult *rejection,
                         Error *error)
{
    const char *sqlstate = PQresultErrorField(rejection, PG_DIAG_SQLSTATE);
    bool has_own_hint = PQresultErrorField(rejection, PG_DIAG_MESSAGE_HINT) != NULL;
    if (!has_own_hint && (text_equal(sqlstate, UNDEFINED_COLUMN) || text_equal(sqlstate, UNDEFINED_TABLE)))
        list_names(arena, reader, sql, text_equal(sqlstate, UNDEFINED_COLUMN), error);
    for (size_t i = 0; text_equal(sqlstate, UNDEFINED_FUNCTION) && i < ARRAY_COUNT(CASTS); i++) {
        if (strstr(error->message, CASTS[i][0]))
            error_hint(error, "%s", CASTS[i][1]);
    }
}

/* Closing alone would not do: a query can switch off the database's checks of its connection. */
static void close_reader(void *resource)
{
    QueryCursor *cursor = resource;
    relay_remove(&cursor->relay);
    if (cursor->is_running)
        watch_cancel(cursor->reader);
    PQclear(cursor->result);
    store_close(cursor->reader);
    *cursor = (QueryCursor){.deadline = cursor->deadline};
}

static bool begin_query(Arena *arena, Store *reader, const UserQuery *query, Error *error)
{
    Query begin = query_new(arena, reader, "begin_user_query");
    query_bind_text(&begin, text_format(arena, "%ds", query->timeout_seconds));
    if (!store_run_script(arena, reader, "BEGIN READ ONLY", error) || !query_fetch_row(&begin, error))
        return false;
    return query_guard_check(query->sql, query_bool(&begin), error);
}

bool user_query_start(Arena *arena, Store *store, const UserQuery *query, QueryCursor **cursor, Error *error)
{
    *cursor = arena_alloc(arena, sizeof **cursor);
    (*cursor)->arena = arena;
    arena_defer(arena, close_reader, *cursor);
    if (!logins_open(arena, store, query->project, &(*cursor)->reader, error))
        return false;
    Store *reader = (*cursor)->reader;
    watch_client(reader, store->client_socket);
    if (!begin_query(arena, reader, query, error))
        return false;

    /*
     * A cursor takes only one query, and no DO block that could outlast its time limit. So one is parsed as a
     * test. It is never opened, since FETCH writes all its rows to the database's disk before sending any.
     */
    const char *declaration = text_format(arena, "%s%s", DECLARATION, query->sql);
    PGresult *parsed = PQprepare(reader->connection, "", declaration, 0, NULL);
    if (!store_take_result(arena, reader, parsed, error)) {
        describe_rejection(reader, parsed, strlen(DECLARATION), error);
        improve_hint(arena, reader, query->sql, parsed, error);
        return false;
    }

    (*cursor)->deadline = process_clock() + query->timeout_seconds;
    if (!PQsendQueryParams(reader->connection, query->sql, (int)query->values.count, NULL,
                           query->values.items, NULL, NULL, 0))
        return store_describe_failure(reader, NULL, error);
    PQsetSingleRowMode(reader->connection);
    (*cursor)->is_running = true;
    return relay_insert(&(*cursor)->relay, reader, error);
}

static void describe_columns(QueryCursor *cursor, const PGresult *result)
{
    cursor->column_count = (size_t)PQnfields(result);
    cursor->columns = arena_array(cursor->arena, cursor->column_count, sizeof(Column));
    for (int column = 0; column < PQnfields(result); column++)
        cursor->columns[column] = describe_column(cursor->arena, result, column);
}

static bool refuse_large_row(Error *error)
{
    error_set(error, ERROR_LIMIT, "a row is over the limit of %d MiB", ROW_LIMIT_BYTES >> 20);
    return error_hint(error, "select smaller values, or spread them over more rows");
}

/* Takes one row, or the end of them. */
static bool take_result(Arena *arena, QueryCursor *cursor, ResultSet *rows, size_t *bytes, Error *error)
{
    if (!relay_await_result(&cursor->relay, ROW_LIMIT_BYTES + FRAMING_BYTES, error))
        return error->kind == ERROR_LIMIT ? refuse_large_row(error) : false;
    PQclear(cursor->result);
    cursor->result = PQgetResult(cursor->reader->connection);
    const PGresult *result = cursor->result;
    rows->has_more = cursor->is_running = PQresultStatus(result) == PGRES_SINGLE_TUPLE;
    if (!rows->has_more && PQresultStatus(result) != PGRES_TUPLES_OK)
        return describe_rejection(cursor->reader, result, 0, error);
    if (!cursor->columns)
        describe_columns(cursor, result);
    if (!rows->has_more)
        return true;
    if (PQresultMemorySize(result) > ROW_LIMIT_BYTES)
        return refuse_large_row(error);

    rows->count++;
    *bytes += sizeof(char *);
    for (int column = 0; column < PQnfields(result); column++) {
        bool is_null = PQgetisnull(result, 0, column);
        strings_add(arena, &rows->cells, is_null ? NULL : text_copy(arena, PQgetvalue(result, 0, column)));
        *bytes += sizeof(char *) + (size_t)PQgetlength(result, 0, column);
    }
    return true;
}

bool user_query_is_in_time(const QueryCursor *cursor, Error *error)
{
    if (process_clock() <= cursor->deadline)
        return true;
    error_set(error, ERROR_INPUT, "the time limit passed before all rows had been read");
    return error_hint(error, TIMEOUT_HINT);
}

bool user_query_read(Arena *arena, QueryCursor *cursor, size_t bytes, ResultSet *rows, Error *error)
{
    *rows = (ResultSet){.follows_others = cursor->columns != NULL, .has_more = true};
    if (rows->follows_others && !user_query_is_in_time(cursor, error))
        return false;
    bool ok = true;
    for (size_t taken = 0; ok && rows->has_more && taken < bytes;)
        ok = take_result(arena, cursor, rows, &taken, error);
    rows->columns = cursor->columns;
    rows->column_count = cursor->column_count;
    if (!ok || !rows->has_more)
        close_reader(cursor);
    return ok;
}
