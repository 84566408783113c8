#include "app/api/rows_text.h"
#include "app/ops/operations.h"
#include "dashboard/files.h"
#include "store/user_sql/named_queries.h"
#include "store/user_sql/user_query.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 60,
    LONGEST_TIMEOUT_SECONDS = 3600,

    /* The first part is large, so that most answers are whole before any of them is sent. */
    FIRST_PART_BYTES = 1024 * 1024,
    LATER_PART_BYTES = 64 * 1024,
};

const Option SQL_OPTIONS[] = {
    /* BENCHGATE_PARAM is for reading results, and would be no parameter of this query. */
    {OPTION(SqlOptions, param), "NAME=VALUE", "the value of the query's :'NAME'", OPTION_NO_VARIABLE},
    {OPTION(SqlOptions, timeout), "SECONDS", "give up after this long (default 60)"},
    {OPTION(SqlOptions, query), "SQL",
     "one SELECT, or a query's name; the request's body if it is not given here",
     OPTION_PARAMETER_ONLY | OPTION_LONG_TEXT},
    {OPTION(SqlOptions, output), "FORM", "json (the default), csv or table", OPTION_PARAMETER_ONLY},
    {.size = sizeof(SqlOptions)},
};

typedef struct {
    const char *name;
    const char *content_type;
    void (*write)(Buffer *out, const ResultSet *rows);
} OutputForm;

static const OutputForm FORMS[] = {
    {"json", "application/json", rows_write_json},
    {"csv", "text/csv; charset=utf-8", rows_write_csv},
    {"table", "text/plain; charset=utf-8", rows_write_aligned},
};

static bool choose_form(const char *name, const OutputForm **form, Error *error)
{
    for (*form = FORMS; *form < FORMS + ARRAY_COUNT(FORMS); (*form)++) {
        if (text_equal((*form)->name, name))
            return true;
    }
    error_set(error, ERROR_USAGE, "unknown output '%s'", name);
    return error_hint(error, "use json, csv or table");
}

static bool find_query(const Call *call, const SqlOptions *options, const char **query, Error *error)
{
    *query = options->query;
    if (text_is_empty(*query) && call->body.size > 0)
        *query = text_slice(call->arena, call->body.data, call->body.size);
    if (!text_is_empty(*query) && *text_trim(call->arena, *query))
        return true;
    error_set(error, ERROR_USAGE, "there is no query");
    return error_hint(error, "try: benchgate sql 'SELECT * FROM bench.runs', or benchgate sql --list");
}

/* The dashboard sends the text of its queries. */
static bool is_built_in(Arena *arena, const char *text)
{
    for (const EmbeddedFile *file = DASHBOARD_FILES; file->name; file++) {
        if (text_starts_with(file->name, "queries/") && text_equal(file->text, text))
            return true;
    }
    return named_query_is_name(text_trim(arena, text));
}

static bool permit_query(const Call *call, const char *text, Error *error)
{
    if (!call->session.is_anonymous || is_built_in(call->arena, text))
        return true;
    error_set(error, ERROR_UNAUTHENTICATED, "without a token, only the built-in queries can be run");
    return error_hint(error, "name one from 'benchgate sql --list', or set BENCHGATE_TOKEN to a read token");
}

/* A mistyped name would otherwise leave its default in force. */
static bool check_all_are_used(Arena *arena, const Pairs *given, const Strings *names, Error *error)
{
    for (const Pair *pair = given->items; pair < given->items + given->count; pair++) {
        if (strings_contain(names, pair->key))
            continue;
        const char *meant = text_suggest(pair->key, names->items, names->count);
        error_set(error, ERROR_USAGE, "the query has no parameter '%s'", pair->key);
        if (meant)
            return error_hint(error, "did you mean '%s'?", meant);
        Strings own = {0};
        for (size_t i = 0; i < names->count; i++) {
            if (!text_equal(names->items[i], "project"))
                strings_add(arena, &own, names->items[i]);
        }
        return own.count > 0
                   ? error_hint(error, "its parameters are: %s", strings_join(arena, &own, ", "))
                   : error_hint(error, "a query names its parameters as :'name'; see 'benchgate sql --list'");
    }
    return true;
}

/* Sets the SQL and its values, from a query's text or name. */
static bool compose(const Call *call, const char *text, const Pairs *given, UserQuery *query, Error *error)
{
    Arena *arena = call->arena;
    const NamedQuery own = named_query_read(arena, text);
    const NamedQuery *named = &own;
    const char *name = text_trim(arena, text);
    if (named_query_is_name(name) && !named_query_find(arena, name, &named, error))
        return false;
    Placeholders placeholders = placeholders_replace(arena, named->sql);
    if (!check_all_are_used(arena, given, &placeholders.names, error))
        return false;

    Pairs values = named->defaults;
    pairs_set(arena, &values, "project", call->project.name);
    pairs_merge(arena, &values, given);
    query->sql = placeholders.sql;
    for (size_t i = 0; i < placeholders.names.count; i++) {
        const char *wanted = placeholders.names.items[i];
        const char *value = pairs_get(&values, wanted);
        if (!value) {
            error_set(error, ERROR_USAGE, "the query needs a value for '%s'", wanted);
            return error_hint(error, "give --param %s=VALUE", wanted);
        }
        strings_add(arena, &query->values, value);
    }
    return true;
}

typedef struct {
    QueryCursor *answer;
    const OutputForm *form;
    size_t part_bytes;
} Rendering;

static bool read_part(BodyStream *stream, Buffer *out, Error *error)
{
    Rendering *rendering = stream->source;
    ResultSet rows;
    bool ok = user_query_read(out->arena, rendering->answer, rendering->part_bytes, &rows, error);
    if (ok)
        rendering->form->write(out, &rows);
    rendering->part_bytes = LATER_PART_BYTES;
    stream->read = ok && rows.has_more ? read_part : NULL;
    return ok;
}

static bool is_in_time(const BodyStream *stream, Error *error)
{
    return user_query_is_in_time(((const Rendering *)stream->source)->answer, error);
}

static bool op_sql(Call *call, Error *error)
{
    const SqlOptions *options = call->parameters;
    Rendering *rendering = arena_alloc(call->arena, sizeof *rendering);
    UserQuery query = {.project = call->project.name};
    const char *text;
    /* A query holds one of a server's workers, and anyone may read a public project. */
    int64_t longest = call->session.scope == SCOPE_ADMIN ? LONGEST_TIMEOUT_SECONDS : DEFAULT_TIMEOUT_SECONDS;
    const Option limit = {.name = "timeout", .lowest = 1, .highest = longest};
    int64_t timeout = DEFAULT_TIMEOUT_SECONDS;
    if (!choose_form(text_or(options->output, "json"), &rendering->form, error) ||
        !find_query(call, options, &text, error) || !permit_query(call, text, error) ||
        !compose(call, text, &options->param, &query, error) ||
        !option_read_integer(call->arena, &limit, options->timeout, &timeout, error))
        return false;
    const char *others = call_other_projects(call);
    if (others)
        notes_add(call->arena, &call->response->warnings,
                  "the project '%s' is empty; --project can choose among: %s", call->project.name, others);

    query.timeout_seconds = (int)timeout;
    if (!user_query_start(call->arena, call->session.store, &query, &rendering->answer, error))
        return false;
    Response *response = call->response;
    rendering->part_bytes = FIRST_PART_BYTES;
    response->content_type = rendering->form->content_type;
    response->stream = (BodyStream){.is_in_time = is_in_time, .source = rendering};
    return read_part(&response->stream, &response->body, error);
}

const Operation OP_SQL = {
    .name = "sql",
    .scope = SCOPE_READ,
    .method = "POST",
    .resource = "sql",
    .parameters = SQL_OPTIONS,
    .run = op_sql,
    .summary = "Run one read-only query on the project's bench views.",
    .body = "The query.",
    .reply = "Rows",
};
