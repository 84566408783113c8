/* One operation, through a server. */
#pragma once

#include "app/ops/operation.h"

typedef struct {
    const char *url;
    const char *token;   /* or NULL, for a public project */
    const char *ca_file; /* or NULL */
} Remote;

/* Takes a body as it comes. Returns false when it wants no more. */
typedef bool Sink(Bytes part);

/* A `sink`, which may be NULL, gets the body in place of the response. On failure, `retry_after` is the
 * seconds that the server asked us to wait, or 0. */
bool remote_call(Arena *arena, const Remote *remote, const Operation *operation, const Request *request,
                 Sink *sink, Response *response, double *retry_after, Error *error);
