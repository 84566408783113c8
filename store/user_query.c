#include "store/user_query.h"

#include <string.h>

#include "lib/core/number.h"
#include "store/connection.h"
#include "store/key.h"
#include "store/query.h"

enum {
    RESULT_LIMIT_BYTES = 256 * 1024 * 1024
};

static const char DECLARATION[] = "DECLARE answer NO SCROLL CURSOR FOR ";

typedef struct {
    const char *role;
    const char *password;
    bool is_ready; /* the role exists and has its grants */
} Login;

static bool find_login(Arena *arena, Store *store, const char *project, Login *login, Error *error)
{
    *login = (Login){0};
    Query query = query_new(arena, store, "find_sql_login");
    query_bind_text(&query, project);
    if (!query_run(&query, error))
        return false;
    if (query_next(&query)) {
        login->role = query_string(&query);
        login->password = query_string(&query);
        login->is_ready = query_bool(&query);
    }
    return true;
}

static bool add_login(Arena *arena, Store *store, const char *project, Login *login, Error *error)
{
    Query lock = query_new(arena, store, "lock_sql_logins");
    Query insert = query_new(arena, store, "insert_sql_login");
    query_bind_text(&insert, project);
    query_bind_text(&insert, text_format(arena, "benchgate_sql_%.12s", key_random(arena)));
    query_bind_text(&insert, key_random(arena));
    if (!query_run(&lock, error) || !query_run(&insert, error) ||
        !find_login(arena, store, project, login, error))
        return false;

    /* CREATE ROLE gets only the verifier, as it may be written to the server's log. */
    char *verifier = PQencryptPasswordConn(store->connection, login->password, login->role, "scram-sha-256");
    if (!verifier)
        return store_describe_failure(store, NULL, error);
    Query provide = query_new(arena, store, "provide_role");
    query_bind_text(&provide, login->role);
    query_bind_text(&provide, text_copy(arena, verifier));
    PQfreemem(verifier);
    return query_run(&provide, error);
}

static bool provide_login(Arena *arena, Store *store, const char *project, Login *login, Error *error)
{
    if (!find_login(arena, store, project, login, error))
        return false;
    if (login->is_ready)
        return true;
    if (store_begin(arena, store, error) && add_login(arena, store, project, login, error))
        return store_commit(arena, store, error);

    store_rollback(arena, store);
    error_prefix(error, "cannot make the read-only login");
    if (error->kind == ERROR_DENIED)
        error_hint(error, "have an administrator run: ALTER ROLE \"%s\" CREATEROLE",
                   PQuser(store->connection));
    return false;
}

static bool log_in(Arena *arena, Store *store, const Login *login, Store **reader, Error *error)
{
    const Pair settings[] = {
        {"user", login->role},
        {"password", login->password},
        {"dbname", PQdb(store->connection)},
        {"target_session_attrs", "any"}, /* this role's sessions are read-only on a primary too */
    };
    Pairs overrides = pairs_from(arena, settings, sizeof settings / sizeof *settings);
    if (store_open_beside(arena, store, &overrides, reader, error))
        return true;
    return error_hint(error,
                      "'sql' logs in as '%s' with a password: allow that in pg_hba.conf, or give --db a "
                      "host name in place of a socket",
                      login->role);
}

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
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (type == types[i].type || type == types[i].array_type) {
            column.type = types[i].column_type;
            column.is_array = type == types[i].array_type;
        }
    }
    return column;
}

static void add_rows(Arena *arena, const PGresult *result, Table *table)
{
    int column_count = PQnfields(result);
    if (!table->columns) {
        table->column_count = (size_t)column_count;
        table->columns = arena_array(arena, table->column_count, sizeof(Column));
        for (int column = 0; column < column_count; column++)
            table->columns[column] = describe_column(arena, result, column);
    }
    for (int row = 0; row < PQntuples(result); row++, table->row_count++) {
        for (int column = 0; column < column_count; column++) {
            bool is_null = PQgetisnull(result, row, column);
            strings_add(arena, &table->cells,
                        is_null ? NULL : text_copy(arena, PQgetvalue(result, row, column)));
        }
    }
}

static bool describe_rejection(const Store *reader, const PGresult *result, Error *error)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    if (!sqlstate)
        return store_describe_failure(reader, result, error);
    if (text_equal(sqlstate, "57014"))
        hint = "narrow the query, or raise --timeout";
    else if (text_equal(sqlstate, "25006") || text_equal(sqlstate, "42501"))
        hint = "'sql' can only read, and only the views of the schema 'bench'";

    error_set(error, ERROR_INPUT, "%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    int64_t character;
    if (position && number_parse_integer(position, &character))
        error_prefix(error, "at character %jd of the query",
                     (intmax_t)character - (intmax_t)strlen(DECLARATION));
    return error_hint(error, "%s", text_or(hint, "give one SELECT; 'benchgate sql --help' lists the views"));
}

static bool take_rows(Arena *arena, const Store *reader, const PGresult *result, Table *table, size_t *bytes,
                      Error *error)
{
    if (PQresultStatus(result) != PGRES_SINGLE_TUPLE && PQresultStatus(result) != PGRES_TUPLES_OK)
        return describe_rejection(reader, result, error);
    for (int column = 0; column < PQnfields(result) && PQntuples(result) > 0; column++)
        *bytes += (size_t)PQgetlength(result, 0, column);
    *bytes += sizeof(char *) * ((size_t)PQnfields(result) + 1);
    if (*bytes > RESULT_LIMIT_BYTES) {
        error_set(error, ERROR_LIMIT, "the result is over the limit of %d MiB", RESULT_LIMIT_BYTES >> 20);
        return error_hint(error, "narrow the query, or add a LIMIT");
    }
    add_rows(arena, result, table);
    return true;
}

static bool fetch_table(Arena *arena, Store *reader, const char *sql, int timeout_seconds, Table *table,
                        Error *error)
{
    Query begin = query_new(arena, reader, "begin_user_query");
    query_bind_text(&begin, text_format(arena, "%ds", timeout_seconds));
    if (!store_run_script(arena, reader, "BEGIN READ ONLY", error) || !query_run(&begin, error))
        return false;

    /* A cursor takes only a query: no DO block that could outlast its time limit. This call takes one
     * statement. */
    const char *declaration = text_format(arena, "%s%s", DECLARATION, sql);
    PGresult *declared = PQexecParams(reader->connection, declaration, 0, NULL, NULL, NULL, NULL, 0);
    if (!store_take_result(arena, reader, declared, error))
        return describe_rejection(reader, declared, error);

    /* Rows come singly, so that their size can be bounded. */
    if (!PQsendQueryParams(reader->connection, "FETCH ALL FROM answer", 0, NULL, NULL, NULL, NULL, 0))
        return store_describe_failure(reader, NULL, error);
    PQsetSingleRowMode(reader->connection);

    bool ok = true;
    size_t bytes = 0;
    for (PGresult *result; ok && (result = PQgetResult(reader->connection));) {
        ok = take_rows(arena, reader, result, table, &bytes, error);
        PQclear(result);
    }
    return ok;
}

bool user_query_run(Arena *arena, Store *store, const char *project, const char *sql, int timeout_seconds,
                    Table *table, Error *error)
{
    *table = (Table){0};
    Login login;
    Store *reader;
    if (!provide_login(arena, store, project, &login, error) || !log_in(arena, store, &login, &reader, error))
        return false;
    bool ok = fetch_table(arena, reader, sql, timeout_seconds, table, error);
    store_close(reader);
    return ok;
}
