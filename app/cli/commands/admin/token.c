/* Who may use a project on a server: its tokens, and its settings. */
#include "app/cli/output/listing.h"
#include "app/terminal/console.h"

static bool command_token_create(Invocation *invocation, Error *error)
{
    const cJSON *reply;
    if (!invocation_call(invocation, &OP_CREATE_TOKEN, invocation->options, &reply, error))
        return false;
    if (!reply)
        return true;
    console_printf("%s\n", text_or(json_string(reply, "token"), ""));
    console_progress(
        "token %jd has the scope '%s' in the project '%s', and expires %.10s; it is not shown again",
        (intmax_t)json_integer(reply, "id"), text_or(json_string(reply, "scope"), ""),
        invocation->client.project, text_or(json_string(reply, "expires_at"), "never"));
    return true;
}

const Command COMMAND_TOKEN_CREATE = {
    .name = "token create",
    .options = TOKEN_OPTIONS,
    .data = DATA_ANYWHERE,
    .run = command_token_create,
    .summary = "make a token for the server, and print it",
    .details =
        "read can query. triage can also decide about alerts. pr can query, and submit and check PR runs.\n"
        "write can do all that, add history and accept regressions. admin can also manage tokens and\n"
        "settings, and prune.\n"
        "\n"
        "  benchgate token create --project kernels --scope pr --name pr-jobs\n",
};

static bool command_token_list(Invocation *invocation, Error *error)
{
    static Column columns[] = {
        {.name = "id", .type = COLUMN_NUMBER},
        {.name = "name"},
        {.name = "scope"},
        {.name = "state"},
        {.name = "created_at", .type = COLUMN_TIME},
        {.name = "expires_at", .type = COLUMN_TIME},
    };
    return listing_print(invocation, &OP_LIST_TOKENS, columns, ARRAY_COUNT(columns), error);
}

const Command COMMAND_TOKEN_LIST = {
    .name = "token list",
    .data = DATA_ANYWHERE,
    .run = command_token_list,
    .summary = "list the project's tokens",
    .details = "  benchgate token list --project kernels\n",
};

static bool command_token_revoke(Invocation *invocation, Error *error)
{
    const cJSON *reply;
    if (!invocation_expect_operands(invocation, 1, error) ||
        !invocation_call(invocation, &OP_REVOKE_TOKEN,
                         &(RevokeParameters){invocation->line.operands.items[0]}, &reply, error))
        return false;
    intmax_t count = json_integer(reply, "revoked");
    if (reply)
        console_printf("revoked %jd token%s\n", count, text_plural((size_t)count));
    return true;
}

const Command COMMAND_TOKEN_REVOKE = {
    .name = "token revoke",
    .operands = "ID|NAME",
    .data = DATA_ANYWHERE,
    .run = command_token_revoke,
    .summary = "revoke a token, or all of one name",
    .details = "  benchgate token revoke pr-jobs --project kernels\n",
};

static bool command_project_set(Invocation *invocation, Error *error)
{
    const cJSON *reply;
    if (!invocation_call(invocation, &OP_SET_PROJECT, invocation->options, &reply, error))
        return false;
    if (reply)
        console_printf("the project '%s' is %s; its repository is %s\n", invocation->client.project,
                       text_equal(json_string(reply, "visibility"), "public") ? "public" : "private",
                       text_printable(invocation->arena, text_or(json_string(reply, "repo"), "not set")));
    if (reply && json_string(reply, "repo_url"))
        console_printf("the dashboard links its commits to %s\n",
                       text_printable(invocation->arena, json_string(reply, "repo_url")));
    return true;
}

const Command COMMAND_PROJECT_SET = {
    .name = "project set",
    .options = PROJECT_OPTIONS,
    .data = DATA_ANYWHERE,
    .run = command_project_set,
    .summary = "change how a server treats the project",
    .details = "  benchgate project set --project kernels --visibility public --repo acme/kernels\n"
               "  benchgate project set --project kernels --repo-url https://github.com/acme/kernels\n",
};
