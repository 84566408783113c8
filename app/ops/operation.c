#include "app/ops/operation.h"

#include <assert.h>
#include <string.h>

#include "app/config/options.h"
#include "app/ops/handlers.h"

enum {
    OPTIONS_OF_A_RUN = OPTIONS_SUBJECT | OPTIONS_ORIGIN | OPTIONS_UPLOAD | OPTIONS_READING,
    PROJECT_NAME_BYTES = 200,
};

const Operation OPERATIONS[] = {
    {
        .name = "parse",
        .options = OPTIONS_READING | OPTIONS_PARSE,
        .run = op_parse,
    },
    {
        .name = "compare",
        .options = OPTIONS_READING | OPTIONS_POLICY | OPTIONS_JUDGING,
        .run = op_compare,
    },
    {
        .name = "backtest_files",
        .options = OPTIONS_READING | OPTIONS_POLICY,
        .run = op_backtest_files,
    },
    {
        .name = "migrate",
        .scope = SCOPE_ADMIN,
        .access = ACCESS_CONNECTION,
        .run = op_migrate,
    },
    {
        .name = "ingest",
        .scope = SCOPE_PR,
        .access = ACCESS_WRITE,
        .method = "POST",
        .route = "/api/v1/projects/{project}/runs",
        .options = OPTIONS_OF_A_RUN,
        .run = op_ingest,
        .summary = "Store the result file in the body. A base run takes the scope write.",
    },
    {
        .name = "check",
        .scope = SCOPE_PR,
        .access = ACCESS_WRITE,
        .method = "POST",
        .route = "/api/v1/projects/{project}/checks",
        .options = OPTIONS_OF_A_RUN | OPTIONS_POLICY | OPTIONS_JUDGING | OPTIONS_CHECK,
        .run = op_check,
        .summary = "Store the result file in the body, if there is one, and judge the commit.",
    },
    {
        .name = "accept",
        .scope = SCOPE_WRITE,
        .access = ACCESS_WRITE,
        .method = "POST",
        .route = "/api/v1/projects/{project}/acceptances",
        .options = OPTIONS_SUBJECT | OPTIONS_ACCEPT,
        .run = op_accept,
        .summary = "Accept what the newest check of a PR or commit found, and judge it again.",
    },
    {
        .name = "config",
        .scope = SCOPE_READ,
        .access = ACCESS_READ,
        .method = "GET",
        .route = "/api/v1/projects/{project}/config",
        .options = OPTIONS_BRANCH,
        .run = op_config,
        .summary = "The benchgate.yml that a branch's newest run came with.",
    },
    {
        .name = "backtest",
        .scope = SCOPE_READ,
        .access = ACCESS_READ,
        .method = "POST",
        .route = "/api/v1/projects/{project}/backtest",
        .options = OPTIONS_BRANCH | OPTIONS_READING | OPTIONS_POLICY,
        .run = op_backtest,
        .summary = "Replay a branch's history under a policy.",
    },
    {
        .name = "sql",
        .scope = SCOPE_READ,
        .access = ACCESS_READ,
        .method = "POST",
        .route = "/api/v1/projects/{project}/sql",
        .options = OPTIONS_SQL,
        .run = op_sql,
        .summary = "Run one read-only query on the project's bench views.",
    },
    {0},
};

const Operation *operation_find(const char *name)
{
    const Operation *operation = OPERATIONS;
    while (operation->name && !text_equal(operation->name, name))
        operation++;
    assert(operation->name);
    return operation;
}

const char *scope_name(Scope scope)
{
    static const char *const names[] = {
        [SCOPE_READ] = "read",
        [SCOPE_PR] = "pr",
        [SCOPE_WRITE] = "write",
        [SCOPE_ADMIN] = "admin",
    };
    return names[scope];
}

bool scope_require(const Session *session, Scope scope, const char *action, Error *error)
{
    if (session->scope >= scope)
        return true;
    error_set(error, ERROR_DENIED, "a token of scope '%s' may not %s", scope_name(session->scope), action);
    return error_hint(error, "use one from 'benchgate token create --scope %s'", scope_name(scope));
}

static bool check_project_name(Arena *arena, const char *name, Error *error)
{
    if (!text_is_empty(name) && strlen(name) <= PROJECT_NAME_BYTES &&
        text_equal(name, text_printable(arena, name)))
        return true;
    error_set(error, ERROR_USAGE, "'%.60s' cannot be a project's name", text_or(name, ""));
    return error_hint(error, "use 1 to %d bytes of printable UTF-8", PROJECT_NAME_BYTES);
}

static bool run_in_transaction(const Operation *operation, Call *call, Error *error)
{
    Store *store = call->session->store;
    if (store_begin(call->arena, store, error) &&
        project_find_or_add(call->arena, store, call->request->project, &call->project, error) &&
        operation->run(call, error))
        return store_commit(call->arena, store, error);
    store_rollback(call->arena, store);
    return false;
}

bool operation_run(Arena *arena, const Operation *operation, const Session *session, const Request *request,
                   Response *response, Error *error)
{
    *response = (Response){.body = buffer_new(arena), .content_type = "application/json"};
    Call call = {.arena = arena, .session = session, .request = request, .response = response};
    if (!scope_require(session, operation->scope, text_format(arena, "call '%s'", operation->name), error) ||
        !arguments_check(arena, &request->arguments, operation->options, error))
        return false;
    if (operation->access == ACCESS_NONE || operation->access == ACCESS_CONNECTION)
        return operation->run(&call, error);

    if (!check_project_name(arena, request->project, error))
        return false;
    if (operation->access == ACCESS_WRITE)
        return run_in_transaction(operation, &call, error);
    return project_find(arena, session->store, request->project, &call.project, error) &&
           operation->run(&call, error);
}
