#include "store/user_sql/query_guard.h"

#include <ctype.h>
#include <string.h>

/* The starts of names. A query can call a function only by its name, or through one that runs SQL text. */
static const char *const WAL_WRITERS[] = {"pg_logical_emit_message", "lo_creat", "lo_from_bytea", NULL};
static const char *const ALWAYS_REFUSED[] = {
    /* These can fill the table of locks, or the disk. They are not revoked, since backups and migrations use
       them. */
    "pg_advisory",
    "pg_try_advisory",
    "pg_export_snapshot",
    /* Those that run SQL text, in PostgreSQL and in the extensions that come with it. */
    "query_to_xml",
    "ts_stat",
    "ts_rewrite",
    "dblink",
    "crosstab",
    "connectby",
    "xpath_table",
    /* A name that is spelled in escapes. */
    "U&\"",
    NULL,
};

/* Strings and comments count too, so that nothing rests on reading the text as PostgreSQL does. */
static bool starts_a_word(const char *sql, const char *start)
{
    for (const char *at = sql; (at = strcasestr(at, start)); at++) {
        if (at == sql || !(isalpha((unsigned char)at[-1]) || at[-1] == '_'))
            return true;
    }
    return false;
}

static bool check_names(const char *sql, const char *const *names, Error *error)
{
    for (; *names; names++) {
        if (!starts_a_word(sql, *names))
            continue;
        error_set(error, ERROR_INPUT,
                  "a query may not hold '%s', through which it could write to this database or stall it",
                  *names);
        return error_hint(error, "if it is only a value, give it with --param");
    }
    return true;
}

bool query_guard_check(const char *sql, bool may_write_wal, Error *error)
{
    return check_names(sql, ALWAYS_REFUSED, error) &&
           (!may_write_wal || check_names(sql, WAL_WRITERS, error));
}
