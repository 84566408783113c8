/* The command line's one way to an operation: in this process, or through a server. */
#pragma once

#include "app/api/check_request.h"
#include "app/api/ingest_request.h"
#include "app/client/remote.h"
#include "app/ops/database.h"
#include "app/ops/operations.h"
#include "lib/codec/json.h"

/* Either `remote.url` or one of `database` is set; or none under CI, where none may be assumed. */
typedef struct {
    Arena *arena;
    const char *project;
    ConfigCache configs;
    Remote remote;
    Database database;
    double patience_seconds; /* for retrying an operation that may be repeated */

    Store *store; /* opened by the first call that needs it */
    const char *database_url;
} Client;

/* In this process, these pass their structs on as they are. JSON is only for a server. */
bool client_ingest(Client *client, const IngestRequest *request, IngestReply *reply, Error *error);
bool client_check(Client *client, const CheckRequest *request, Verdict *verdict, Error *error);
bool client_accept(Client *client, const AcceptParameters *parameters, Verdict *verdict, Error *error);

/* Runs any operation, and prints its warnings. A `sink`, which may be NULL, gets the body as it comes. */
bool client_send(Client *client, const Operation *operation, const Request *request, BodySink *sink,
                 Response *response, Error *error);

/* Likewise on the client's project, with the struct of the operation's parameters. */
bool client_fetch(Client *client, const Operation *operation, const void *parameters, Bytes *json,
                  Error *error);
bool client_call(Client *client, const Operation *operation, const void *parameters, const cJSON **reply,
                 Error *error);

/* Fails unless a database is named, as opposed to a server or nothing. */
bool client_require_database(const Client *client, Error *error);

/* These open `store`. The second fails unless its schema is the newest. */
bool client_connect(Client *client, Error *error);
bool client_connect_migrated(Client *client, Error *error);

/* What the next calls return lives in `arena`. Returns the arena that was in use. */
Arena *client_use_arena(Client *client, Arena *arena);

void client_close(Client *client);
