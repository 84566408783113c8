/* Who may use a project on a server: its tokens, and its settings. */
#include "app/cli/invocation.h"
#include "app/ops/table_text.h"
#include "app/workflows/console.h"

bool command_token_create(Invocation *invocation, Error *error)
{
    const cJSON *reply;
    if (!invocation_call(invocation, "create_token", &reply, error))
        return false;
    if (!reply)
        return true;
    console_printf("%s\n", text_or(json_string(reply, "token"), ""));
    console_progress(
        "token %jd has the scope '%s' in the project '%s', and expires %.10s; it is not shown again",
        (intmax_t)json_integer(reply, "id"), text_or(json_string(reply, "scope"), ""), invocation->project,
        text_or(json_string(reply, "expires_at"), "never"));
    return true;
}

static Column TOKEN_COLUMNS[] = {
    {.name = "id", .type = COLUMN_NUMBER},
    {.name = "name"},
    {.name = "scope"},
    {.name = "state"},
    {.name = "created_at", .type = COLUMN_TIME},
    {.name = "expires_at", .type = COLUMN_TIME},
};

static void add_token(Arena *arena, Table *table, const cJSON *token)
{
    strings_add(arena, &table->cells, query_integer_text(arena, json_integer(token, "id")));
    for (size_t column = 1; column < table->column_count; column++) {
        const char *text = json_string(token, table->columns[column].name);
        Timestamp time;
        if (text && table->columns[column].type == COLUMN_TIME && timestamp_parse(text, &time))
            text = timestamp_format(arena, time - time % TIMESTAMP_SECOND);
        strings_add(arena, &table->cells, text);
    }
    table->row_count++;
}

bool command_token_list(Invocation *invocation, Error *error)
{
    Arena *arena = invocation->arena;
    Request request = invocation_request(invocation);
    Table table = {.columns = TOKEN_COLUMNS, .column_count = sizeof TOKEN_COLUMNS / sizeof *TOKEN_COLUMNS};
    int64_t next;
    do {
        Response response;
        const cJSON *page;
        if (!client_call_json(&invocation->client, "list_tokens", &request, &response, &page, error))
            return false;
        const cJSON *items = json_member(page, "items");
        for (const cJSON *token = items ? items->child : NULL; token; token = token->next)
            add_token(arena, &table, token);
        next = json_integer(page, "next");
        arguments_set(arena, &request.arguments, "before", query_integer_text(arena, next));
    } while (next != 0);

    Buffer out = buffer_new(arena);
    if (invocation_switch(invocation, "json"))
        table_write_json(&out, &table);
    else
        table_write_aligned(&out, &table);
    console_print(buffer_bytes(&out));
    return true;
}

bool command_token_revoke(Invocation *invocation, Error *error)
{
    if (invocation->line.operands.count != 1)
        return invocation_lacks(invocation, "one token's id or name, from 'benchgate token list'", error);
    arguments_set(invocation->arena, &invocation->line.arguments, "id", invocation->line.operands.items[0]);
    const cJSON *reply;
    if (!invocation_call(invocation, "revoke_token", &reply, error))
        return false;
    intmax_t count = json_integer(reply, "revoked");
    if (reply)
        console_printf("revoked %jd token%s\n", count, count == 1 ? "" : "s");
    return true;
}

bool command_project_set(Invocation *invocation, Error *error)
{
    const cJSON *reply;
    if (!invocation_call(invocation, "set_project", &reply, error))
        return false;
    if (reply)
        console_printf("the project '%s' is %s; its repository is %s\n", invocation->project,
                       text_equal(json_string(reply, "visibility"), "public") ? "public" : "private",
                       text_printable(invocation->arena, text_or(json_string(reply, "repo"), "not set")));
    return true;
}
