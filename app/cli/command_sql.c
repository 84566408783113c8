#include "app/cli/invocation.h"
#include "app/workflows/console.h"
#include "lib/sys/file.h"

static const char *output_form(const Invocation *invocation)
{
    if (invocation_switch(invocation, "csv"))
        return "csv";
    return invocation_switch(invocation, "json") ? "json" : "table";
}

bool command_sql(Invocation *invocation, Error *error)
{
    if (invocation->line.operands.count != 1)
        return invocation_lacks(invocation, "one query, in quotes", error);
    Bytes query = text_bytes(invocation->line.operands.items[0]);
    if (text_equal(query.data, "-") && !file_read(invocation->arena, "-", &query, error))
        return false;

    Request request = invocation_request(invocation);
    arguments_set(invocation->arena, &request.arguments, "query", query.data);
    arguments_set(invocation->arena, &request.arguments, "output", output_form(invocation));
    Response response;
    if (!client_call(&invocation->client, "sql", &request, &response, error))
        return false;
    console_print(buffer_bytes(&response.body));
    return true;
}
