#include "app/client/client.h"

#include <math.h>
#include <sodium.h>

#include "app/api/verdict_read.h"
#include "app/ops/check/check.h"
#include "app/ops/upload.h"
#include "app/terminal/console.h"
#include "app/terminal/progress.h"
#include "lib/sys/process.h"
#include "store/admin/migrate.h"

static const double FIRST_WAIT_SECONDS = 0.25;
static const double LONGEST_WAIT_SECONDS = 15;

/* One operation's attempts. */
typedef struct {
    int count;
    double deadline;
    double asked_wait; /* the seconds for which a server asked us to stay away */
} Attempts;

bool client_require_database(const Client *client, Error *error)
{
    if (client->database.url || client->database.home)
        return true;
    if (client->remote.url) {
        error_set(error, ERROR_USAGE, "this command needs the database itself, and --url names a server");
        return error_hint(error, "run it with --db, where the server runs");
    }
    error_set(error, ERROR_USAGE,
              "no database is named, and under CI a private one would be lost with the job");
    return error_hint(error, "set BENCHGATE_URL or BENCHGATE_DB, or BENCHGATE_HOME to a folder that is kept");
}

bool client_connect(Client *client, Error *error)
{
    if (client->store && store_is_usable(client->store))
        return true;
    client_close(client);
    if (!client_require_database(client, error))
        return false;
    progress_begin("%s the database", client->database.url ? "connecting to" : "starting");
    bool ok = database_open(client->arena, &client->database, &client->store, &client->database_url, error);
    progress_end();
    return ok;
}

/* Half of it is random, so that the jobs that an outage stopped do not all come back at one moment. */
static double wait_before(int attempt)
{
    double wait = fmin(ldexp(FIRST_WAIT_SECONDS, attempt), LONGEST_WAIT_SECONDS);
    return wait * (0.5 + 0.5 * randombytes_random() / UINT32_MAX);
}

/* After a failure: waits, if another attempt may succeed. */
static bool wait_to_retry(const Client *client, Attempts *attempts, const Error *error)
{
    /* Starting the embedded database has already waited for it. */
    if (client->database.home || error->kind != ERROR_UNAVAILABLE)
        return false;
    if (attempts->count == 0)
        attempts->deadline = process_clock() + client->patience_seconds;
    double left = attempts->deadline - process_clock();
    if (left <= 0)
        return false;
    if (attempts->count == 0)
        console_progress("%s; trying again for %.0f s", error->message, client->patience_seconds);
    process_sleep(fmin(fmax(attempts->asked_wait, wait_before(attempts->count++)), left));
    return true;
}

bool client_connect_migrated(Client *client, Error *error)
{
    return client_connect(client, error) &&
           (!client->database.url || migrate_require_newest(client->arena, client->store, error));
}

static bool call_locally(Client *client, const Operation *operation, const Request *request, BodySink *sink,
                         Response *response, Error *error)
{
    if (!client_connect_migrated(client, error))
        return false;
    const Session session = {.store = client->store, .configs = &client->configs, .scope = SCOPE_ADMIN};
    bool ok = operation_run(client->arena, operation, &session, request, response, error);
    bool wants_more = ok && sink && sink(buffer_bytes(&response->body));
    while (ok && wants_more && response->stream.read) {
        Arena *scratch = arena_new();
        Buffer part = buffer_new(scratch);
        ok = response->stream.read(&response->stream, &part, error);
        wants_more = sink(buffer_bytes(&part));
        arena_free(scratch);
    }
    return ok;
}

bool client_send(Client *client, const Operation *operation, const Request *request, BodySink *sink,
                 Response *response, Error *error)
{
    /* Writing JSON for a server would replace bad text, and so hide it. */
    Arena *arena = client->arena;
    if (!options_check(arena, operation->parameters, request->parameters, error))
        return false;

    if (operation->progress)
        progress_begin("%s", operation->progress);
    Attempts attempts = {0};
    bool ok;
    do {
        if (client->remote.url)
            ok = remote_call(arena, &client->remote, operation, request, sink, response, &attempts.asked_wait,
                             error);
        else
            ok = call_locally(client, operation, request, sink, response, error);
    } while (!ok && operation->is_repeatable && wait_to_retry(client, &attempts, error));
    if (operation->progress)
        progress_end();
    if (ok)
        console_warnings(&response->warnings);
    return ok;
}

bool client_fetch(Client *client, const Operation *operation, const void *parameters, Bytes *json,
                  Error *error)
{
    Response response;
    if (!client_send(client, operation, &(Request){client->project, parameters, {0}}, NULL, &response, error))
        return false;
    *json = buffer_bytes(&response.body);
    return true;
}

bool client_call(Client *client, const Operation *operation, const void *parameters, const cJSON **reply,
                 Error *error)
{
    Bytes json;
    return client_fetch(client, operation, parameters, &json, error) &&
           json_parse(client->arena, json, reply, error);
}

/* Runs an operation in this process, with a function whose parameters are a TypedCall. */
static bool call_typed(Client *client, Operation operation, bool (*run)(Call *call, Error *error),
                       const void *request, void *reply, Error *error)
{
    operation.parameters = NULL;
    operation.run = run;
    return client_fetch(client, &operation, &(TypedCall){request, reply}, &(Bytes){0}, error);
}

bool client_ingest(Client *client, const IngestRequest *request, IngestReply *reply, Error *error)
{
    if (!client->remote.url)
        return call_typed(client, OP_INGEST, upload_typed, request, reply, error);
    Bytes run_file;
    Response response;
    const RunOptions parameters = ingest_request_encode(client->arena, request, &run_file);
    return client_send(client, &OP_INGEST, &(Request){client->project, &parameters, run_file}, NULL,
                       &response, error) &&
           ingest_reply_read(client->arena, buffer_bytes(&response.body), reply, error);
}

bool client_check(Client *client, const CheckRequest *request, Verdict *verdict, Error *error)
{
    if (client->remote.url) {
        Bytes json;
        const CheckParameters parameters = check_request_encode(client->arena, request);
        return client_fetch(client, &OP_CHECK, &parameters, &json, error) &&
               verdict_read(client->arena, json, verdict, error);
    }
    Verdict judged; /* which is no verdict until it is committed */
    if (!call_typed(client, OP_CHECK, check_typed, request, &judged, error))
        return false;
    *verdict = judged;
    return true;
}

bool client_accept(Client *client, const AcceptParameters *parameters, Verdict *verdict, Error *error)
{
    if (!client->remote.url)
        return call_typed(client, OP_ACCEPT, accept_typed, parameters, verdict, error);
    Bytes json;
    return client_fetch(client, &OP_ACCEPT, parameters, &json, error) &&
           verdict_read(client->arena, json, verdict, error);
}

Arena *client_use_arena(Client *client, Arena *arena)
{
    Arena *previous = client->arena;
    client->database_url = text_copy(arena, client->database_url);
    client->arena = arena;
    return previous;
}

void client_close(Client *client)
{
    store_close(client->store);
    client->store = NULL;
}
