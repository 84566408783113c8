/* The command line's one way to an operation: in this process, or through a server. */
#pragma once

#include "app/ops/operation.h"

/* Exactly one of the three is set, or none under CI, where none may be assumed. */
typedef struct {
    const char *server_url;
    const char *database_url;
    const char *home; /* of the embedded database */
} Destination;

typedef struct {
    Arena *arena;
    Destination destination;
    Store *store; /* opened by the first call that needs it */
    const char *embedded_url;
} Client;

/* Runs the operation of this name, and prints its warnings. */
bool client_call(Client *client, const char *operation, const Request *request, Response *response,
                 Error *error);

/* Opens `store`. The embedded database is started and migrated as needed; any other is left as it is. */
bool client_connect(Client *client, Error *error);

void client_close(Client *client);
