#include <string.h>

#include "app/cli/output/listing.h"
#include "app/cli/replica_flags.h"
#include "app/terminal/console.h"
#include "lib/codec/encoding.h"
#include "lib/codec/pattern.h"
#include "lib/sys/file.h"
#include "store/user_sql/named_queries.h"

typedef struct {
    bool csv;
    bool list;
    bool show;
    SqlOptions sql;
    ReplicaOptions replica;
} SqlCommandOptions;

static const Option SQL_COMMAND_OPTIONS[] = {
    {OPTION(SqlCommandOptions, csv), NULL, "print CSV"},
    {OPTION(SqlCommandOptions, list), NULL, "list the named queries"},
    {OPTION(SqlCommandOptions, show), NULL, "print a named query's SQL, and do not run it"},
    {.group = SQL_OPTIONS, .offset = offsetof(SqlCommandOptions, sql)},
    {.group = REPLICA_OPTIONS, .offset = offsetof(SqlCommandOptions, replica)},
    {.size = sizeof(SqlCommandOptions)},
};

static void list_queries(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Column columns[] = {{.name = "name"}, {.name = "parameters"}, {.name = "answers"}};
    ResultSet rows = {.columns = columns, .column_count = ARRAY_COUNT(columns)};
    for (const NamedQuery *query = named_queries(arena); query->name; query++, rows.count++) {
        strings_add(arena, &rows.cells, query->name);
        strings_add(arena, &rows.cells, strings_join(arena, &query->parameters, " "));
        strings_add(arena, &rows.cells, query->summary);
    }
    listing_print_rows(invocation, &rows);
}

static bool show_query(Arena *arena, const char *name, Error *error)
{
    const NamedQuery *query;
    if (!named_query_find(arena, name, &query, error))
        return false;
    console_print(text_bytes(query->sql));
    return true;
}

/* No query is one word that ends in .sql. */
static bool read_query(Arena *arena, const char *operand, Bytes *query, Error *error)
{
    *query = text_bytes(operand);
    bool has_extension = text_ends_with(text_lower(arena, operand), ".sql");
    bool is_file =
        text_equal(operand, "-") || (has_extension && (!strchr(operand, ' ') || file_exists(operand)));
    return !is_file ||
           (file_read(arena, operand, query, error) && encoding_read_utf8(operand, *query, query, error));
}

/* How psql, MySQL and SQLite are asked what there is. Any other query is left as it is. */
static Strings translate_meta_command(Arena *arena, Strings operands)
{
    static const char pattern[] =
        "(?i)^\\s*(?:\\\\d[tv]?\\+?|show\\s+(?:tables|views)|\\.tables|desc(?:ribe)?)"
        "(?:\\s+(?<view>[\\w.]+))?\\s*;?\\s*$";
    Match match;
    Error unused;
    if (!pattern_find(arena, pattern_builtin(arena, pattern), strings_join(arena, &operands, " "), &match,
                      &unused) ||
        !match.is_found)
        return operands;
    const char *view = pairs_get(&match.groups, "view");
    Strings translated = {0};
    strings_add(arena, &translated, view ? "columns" : "views");
    if (view)
        strings_add(arena, &translated, view);
    return translated;
}

/* After a query's name come its parameters: as NAME=VALUE, or as values alone, in the order of --list. */
static bool add_parameters(const Invocation *invocation, const Strings *operands, Pairs *values, Error *error)
{
    Arena *arena = invocation->arena;
    const NamedQuery *query;
    if (operands->count == 1)
        return true;
    if (operands->count == 0 || !named_query_is_name(operands->items[0]) ||
        text_equal(operands->items[0], "select"))
        return invocation_lacks(invocation, "one query, in quotes, or the name of one", error);
    if (!named_query_find(arena, operands->items[0], &query, error))
        return false;
    for (size_t i = 1, position = 0; i < operands->count; i++) {
        const char *parameter = operands->items[i];
        Pair named;
        bool is_named = pair_parse(arena, parameter, &named);
        if (!is_named && position == query->names.count) {
            error_set(error, ERROR_USAGE, "the query '%s' has no parameter left for '%s'", query->name,
                      parameter);
            return error_hint(error, "its parameters are: %s",
                              text_or(strings_join(arena, &query->parameters, " "), "none"));
        }
        if (is_named)
            pairs_set(arena, values, named.key, named.value);
        else
            pairs_set(arena, values, query->names.items[position++], parameter);
    }
    return true;
}

static void warn_of_replica(Arena *arena, const Error *why)
{
    (void)arena;
    console_error_as_warning(why);
}

static bool print_part(Bytes part)
{
    console_print(part);
    return !console_is_lost();
}

static bool command_sql(Invocation *invocation, Error *error)
{
    Arena *arena = invocation->arena;
    const SqlCommandOptions *options = invocation->options;
    SqlOptions sql = options->sql;
    Strings operands = translate_meta_command(arena, invocation->line.operands);
    if (options->list) {
        list_queries(invocation);
        return true;
    }
    if (!add_parameters(invocation, &operands, &sql.param, error))
        return false;
    if (options->show)
        return show_query(arena, operands.items[0], error);

    Bytes query;
    if (!read_query(arena, operands.items[0], &query, error) ||
        !replica_flags_apply(invocation, &options->replica, warn_of_replica, error))
        return false;
    sql.query = text_slice(arena, query.data, query.size);
    sql.output = invocation->json ? "json" : "table";
    if (options->csv)
        sql.output = "csv";
    Response response;
    return client_send(&invocation->client, &OP_SQL, &(Request){invocation->client.project, &sql, {0}},
                       print_part, &response, error);
}

const Command COMMAND_SQL = {
    .name = "sql",
    .operands = "QUERY [PARAMETER...]",
    .options = SQL_COMMAND_OPTIONS,
    .data = DATA_ANYWHERE,
    .run = command_sql,
    .summary = "run a read-only query on the project",
    .details = "QUERY is a SELECT, a name from --list, a FILE.sql, or - for standard input. The views are\n"
               "bench.results, runs, series, commits, checks, check_results, check_curves, acceptances,\n"
               "baselines, changes, alerts, digest, profiles, kernels and projects.\n"
               "\n"
               "  benchgate sql \"SELECT commit, value FROM bench.results WHERE benchmark = 'gemm'\"\n"
               "  benchgate sql day tuesday\n"
               "  benchgate sql slower days=7 --csv\n"
               "  benchgate sql columns checks\n",
};
