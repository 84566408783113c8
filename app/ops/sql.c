#include "app/ops/handlers.h"
#include "app/ops/table_text.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 60,
    LONGEST_TIMEOUT_SECONDS = 3600,
    PROJECTS_NAMED = 10
};

typedef struct {
    const char *name;
    const char *content_type;
    void (*write)(Buffer *out, const Table *table);
} OutputForm;

static const OutputForm FORMS[] = {
    {"json", "application/json", table_write_json},
    {"csv", "text/csv; charset=utf-8", table_write_csv},
    {"table", "text/plain; charset=utf-8", table_write_aligned},
};

static bool choose_form(const char *name, const OutputForm **form, Error *error)
{
    for (*form = FORMS; *form < FORMS + sizeof FORMS / sizeof *FORMS; (*form)++) {
        if (text_equal((*form)->name, name))
            return true;
    }
    error_set(error, ERROR_USAGE, "unknown output '%s'", name);
    return error_hint(error, "use json, csv or table");
}

static bool find_query(const Call *call, const char **query, Error *error)
{
    const InputFiles *files = &call->request->files;
    *query = arguments_text(&call->request->arguments, "query");
    if (!*query && files->count > 0)
        *query = text_slice(call->arena, files->items[0].content.data, files->items[0].content.size);
    if (!text_is_empty(*query))
        return true;
    error_set(error, ERROR_USAGE, "there is no query");
    return error_hint(error, "try: benchgate sql 'SELECT * FROM bench.runs'");
}

/* Empty views look like lost data, when the cause is usually the folder that the command was run in. */
static bool warn_of_unknown_project(const Call *call, Error *error)
{
    Strings others = {0};
    bool may_see_others = call->session->token_name == NULL;
    if (may_see_others && !project_list(call->arena, call->session->store, PROJECTS_NAMED, &others, error))
        return false;
    if (others.count > 0)
        notes_add(call->arena, &call->response->warnings,
                  "the project '%s' is empty; --project can choose among: %s", call->project.name,
                  strings_join(call->arena, &others, ", "));
    return true;
}

bool op_sql(Call *call, Error *error)
{
    const Arguments *arguments = &call->request->arguments;
    const OutputForm *form;
    const char *query;
    /* A query holds one of a server's workers, and anyone may read a public project. */
    int64_t longest = call->session->scope == SCOPE_ADMIN ? LONGEST_TIMEOUT_SECONDS : DEFAULT_TIMEOUT_SECONDS;
    int64_t timeout = DEFAULT_TIMEOUT_SECONDS;
    if (!choose_form(text_or(arguments_text(arguments, "output"), "json"), &form, error) ||
        !find_query(call, &query, error) ||
        !arguments_integer(call->arena, arguments, "timeout", 1, longest, &timeout, error))
        return false;
    if (call->project.id == 0 && !warn_of_unknown_project(call, error))
        return false;

    Table table;
    if (!user_query_run(call->arena, call->session->store, call->project.name, query, (int)timeout, &table,
                        error))
        return false;
    call->response->content_type = form->content_type;
    form->write(&call->response->body, &table);
    return true;
}
