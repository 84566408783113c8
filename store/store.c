#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/text.h"
#include "store/connection.h"
#include "store/query.h"

typedef struct {
    const char *sqlstate; /* a prefix */
    ErrorKind kind;
    const char *hint;
} FailureClass;

static const FailureClass FAILURE_CLASSES[] = {
    {"53100", ERROR_UNAVAILABLE, "free some space on the database's disk, then try again"},
    {"53", ERROR_UNAVAILABLE, "the database is short of resources; try again later"},
    {"08", ERROR_UNAVAILABLE, "check that the database is running, then try again"},
    {"57", ERROR_UNAVAILABLE, "the database is stopping or starting; try again"},
    {"58", ERROR_UNAVAILABLE, "check the database's disk and its log"},
    {"40", ERROR_UNAVAILABLE, "another transaction was in the way; try again"},
    {"55P03", ERROR_UNAVAILABLE, "another transaction was in the way; try again"},
    {"25006", ERROR_UNAVAILABLE, "this server is read-only; connect to the primary"},
    {"42501", ERROR_DENIED, "connect as the role that owns the schema 'store'"},
    {"22", ERROR_INPUT, "check the values given"},
    {"54", ERROR_LIMIT, "use shorter names"},
    {"", ERROR_INTERNAL, "this may be a fault in benchgate; the database's log has the statement"},
};

/* libpq's messages go on with lines of general advice. */
static int first_line_length(const char *text)
{
    return (int)strcspn(text, "\n");
}

bool store_describe_failure(const Store *store, const PGresult *result, Error *error)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!sqlstate) {
        const char *cause = PQerrorMessage(store->connection);
        error_set(error, ERROR_UNAVAILABLE, "lost the database: %.*s", first_line_length(cause), cause);
        return error_hint(error, "check that it is running, then try again");
    }
    const FailureClass *class = FAILURE_CLASSES;
    while (!text_starts_with(sqlstate, class->sqlstate))
        class ++;
    error_set(error, class->kind, "the database says: %s",
              PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    return error_hint(error, "%s", class->hint);
}

static void release_result(void *result)
{
    PQclear(result);
}

bool store_take_result(Arena *arena, Store *store, PGresult *result, Error *error)
{
    arena_defer(arena, release_result, result);
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN)
        return true;
    return store_describe_failure(store, result, error);
}

bool store_run_script(Arena *arena, Store *store, const char *script, Error *error)
{
    return store_take_result(arena, store, PQexec(store->connection, script), error);
}

static void ignore_notice(void *unused, const char *message)
{
    (void)unused;
    (void)message;
}

static bool connect_with(const char *const *keys, const char *const *values, bool first_dbname_is_url,
                         Store **store, Error *error)
{
    PGconn *connection = PQconnectdbParams(keys, values, first_dbname_is_url);
    *store = PQstatus(connection) == CONNECTION_OK ? malloc(sizeof **store) : NULL;
    if (!*store) {
        const char *cause = PQerrorMessage(connection);
        error_set(error, ERROR_UNAVAILABLE, "cannot reach the database: %.*s", first_line_length(cause),
                  cause);
        PQfinish(connection);
        return error_hint(error, "check that PostgreSQL is running, and the address in --db or BENCHGATE_DB");
    }
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    (*store)->connection = connection;
    return true;
}

/* An unescaped '@' or '/' in a password moves part of it into another field, which libpq would quote. */
static bool looks_misparsed(const PQconninfoOption *option)
{
    if (text_is_empty(option->val))
        return false;
    if (text_equal(option->keyword, "port"))
        return option->val[strspn(option->val, "0123456789,")] != '\0';
    if (text_equal(option->keyword, "host"))
        return option->val[0] != '/' && strchr(option->val + 1, '@');
    return false;
}

static bool is_well_formed(const char *url)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool ok = options != NULL;
    for (const PQconninfoOption *option = options; ok && option->keyword; option++)
        ok = !looks_misparsed(option);
    PQconninfoFree(options);
    return ok;
}

bool store_open(const char *url, Store **store, Error *error)
{
    if (!is_well_formed(url)) {
        error_set(error, ERROR_USAGE,
                  "the database's address is malformed (not shown: it may hold a password)");
        return error_hint(error, "write it as postgresql://USER@HOST:PORT/DATABASE, with any password "
                                 "percent-encoded or in PGPASSWORD");
    }
    /* Settings before dbname are defaults that the URL can replace; the one after it is fixed. */
    const char *timeout = text_or(getenv("PGCONNECT_TIMEOUT"), "10");
    const char *const keys[] = {"connect_timeout", "keepalives_idle", "fallback_application_name",
                                "dbname",          "client_encoding", NULL};
    const char *const values[] = {timeout, "30", "benchgate", url, "UTF8", NULL};
    return connect_with(keys, values, true, store, error);
}

bool store_open_beside(Arena *arena, const Store *store, const Pairs *settings, Store **other, Error *error)
{
    Pairs merged = {0};
    PQconninfoOption *options = PQconninfo(store->connection);
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (option->val)
            pairs_set(arena, &merged, text_copy(arena, option->keyword), text_copy(arena, option->val));
    }
    PQconninfoFree(options);
    pairs_merge(arena, &merged, settings);

    const char **keys = arena_array(arena, merged.count + 1, sizeof *keys);
    const char **values = arena_array(arena, merged.count + 1, sizeof *values);
    for (size_t i = 0; i < merged.count; i++) {
        keys[i] = merged.items[i].key;
        values[i] = merged.items[i].value;
    }
    return connect_with(keys, values, false, other, error);
}

void store_close(Store *store)
{
    if (store)
        PQfinish(store->connection);
    free(store);
}

bool store_is_usable(Store *store)
{
    /* Without blocking, this meets the farewell of a server that has gone away, and then the closed socket.
     */
    for (int read = 0; read < 2; read++) {
        if (!PQconsumeInput(store->connection))
            return false;
    }
    return PQtransactionStatus(store->connection) == PQTRANS_IDLE;
}

bool store_ping(Arena *arena, Store *store, Error *error)
{
    Query query = query_new(arena, store, "ping");
    if (!query_run(&query, error))
        return false;
    if (query_next(&query) && query_bool(&query))
        return true;
    error_set(error, ERROR_UNAVAILABLE, "the database is a standby");
    return error_hint(error, "connect to the primary");
}

bool store_begin(Arena *arena, Store *store, Error *error)
{
    return store_run_script(arena, store, query_text(arena, "begin"), error);
}

bool store_commit(Arena *arena, Store *store, Error *error)
{
    /* COMMIT of a failed transaction reports success, although it rolls back. */
    if (PQtransactionStatus(store->connection) == PQTRANS_INERROR) {
        store_rollback(arena, store);
        return error_set(error, ERROR_INTERNAL, "the transaction had already failed");
    }
    return store_run_script(arena, store, "COMMIT", error);
}

void store_rollback(Arena *arena, Store *store)
{
    /* It fails only with the connection, and the server then rolls back by itself. */
    Error ignored;
    store_run_script(arena, store, "ROLLBACK", &ignored);
}
