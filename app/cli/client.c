#include "app/cli/client.h"

#include "app/workflows/console.h"
#include "store/embedded/cluster.h"
#include "store/migrate.h"

static bool connect_embedded(Client *client, Error *error)
{
    int version;
    if (!cluster_open(client->arena, client->destination.home, &client->store, &client->embedded_url,
                      error) ||
        !migrate_find_version(client->arena, client->store, &version, error))
        return false;
    return version == migrate_newest_version() ||
           migrate_apply(client->arena, client->store, &version, error);
}

bool client_connect(Client *client, Error *error)
{
    const Destination *destination = &client->destination;
    if (client->store && store_is_usable(client->store))
        return true;
    client_close(client);
    if (destination->database_url)
        return store_open(destination->database_url, &client->store, error);
    if (destination->home)
        return connect_embedded(client, error);
    if (destination->server_url) {
        error_set(error, ERROR_USAGE, "this command needs the database itself, and --url names a server");
        return error_hint(error, "run it with --db, where the server runs");
    }
    error_set(error, ERROR_USAGE,
              "no database is named, and under CI a private one would be lost with the job");
    return error_hint(error, "set BENCHGATE_URL or BENCHGATE_DB, or BENCHGATE_HOME to a folder that is kept");
}

static bool call_in_process(Client *client, const Operation *operation, const Request *request,
                            Response *response, Error *error)
{
    if (operation->access != ACCESS_NONE && !client_connect(client, error))
        return false;
    bool needs_schema = operation->access == ACCESS_READ || operation->access == ACCESS_WRITE;
    if (needs_schema && !client->destination.home &&
        !migrate_require_newest(client->arena, client->store, error))
        return false;
    Session session = {.store = client->store, .scope = SCOPE_ADMIN};
    return operation_run(client->arena, operation, &session, request, response, error);
}

bool client_call(Client *client, const char *name, const Request *request, Response *response, Error *error)
{
    const Operation *operation = operation_find(name);
    Request sent = *request;
    sent.arguments = arguments_for_request(client->arena, &request->arguments, operation->options);
    if (!call_in_process(client, operation, &sent, response, error))
        return false;
    console_warnings(&response->warnings);
    return true;
}

void client_close(Client *client)
{
    store_close(client->store);
    client->store = NULL;
}
