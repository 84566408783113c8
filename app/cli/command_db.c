#include "app/cli/invocation.h"
#include "app/workflows/console.h"
#include "lib/codec/json.h"
#include "lib/core/json_writer.h"
#include "store/embedded/cluster.h"

static bool require_embedded(Invocation *invocation, Error *error)
{
    const Destination *destination = &invocation->client.destination;
    if (destination->home)
        return true;
    if (!destination->database_url && !destination->server_url)
        return client_connect(&invocation->client, error); /* fails, and says why */
    error_set(error, ERROR_USAGE, "'%s' is for the embedded database, and another is named",
              invocation->line.command->name);
    return error_hint(error, "leave out --db and --url, and unset BENCHGATE_DB and BENCHGATE_URL");
}

bool command_db_url(Invocation *invocation, Error *error)
{
    if (!require_embedded(invocation, error) || !client_connect(&invocation->client, error))
        return false;
    Buffer out = buffer_new(invocation->arena);
    if (invocation_switch(invocation, "json")) {
        JsonWriter json = json_writer_new(&out, 0);
        json_write_pairs(&json, NULL, &(Pairs){&(Pair){"url", invocation->client.embedded_url}, 1});
    } else {
        buffer_add(&out, invocation->client.embedded_url);
    }
    console_printf("%s\n", out.data);
    return true;
}

bool command_db_migrate(Invocation *invocation, Error *error)
{
    Request request = invocation_request(invocation);
    Response response;
    const cJSON *reply;
    if (!client_call(&invocation->client, "migrate", &request, &response, error) ||
        !json_parse(invocation->arena, buffer_bytes(&response.body), &reply, error))
        return false;

    intmax_t previous = json_integer(reply, "previous_version");
    intmax_t version = json_integer(reply, "version");
    if (invocation_switch(invocation, "json"))
        console_print(buffer_bytes(&response.body));
    else if (previous == version)
        console_printf("the schema is up to date, at version %jd\n", version);
    else
        console_printf("migrated the schema from version %jd to %jd\n", previous, version);
    return true;
}

bool command_db_stop(Invocation *invocation, Error *error)
{
    bool was_running;
    if (!require_embedded(invocation, error) ||
        !cluster_stop(invocation->arena, invocation->client.destination.home, &was_running, error))
        return false;
    if (invocation_switch(invocation, "json"))
        console_printf("{\"stopped\": %s}\n", was_running ? "true" : "false");
    else
        console_printf("%s\n", was_running ? "stopped the embedded database"
                                           : "the embedded database was not running");
    return true;
}
