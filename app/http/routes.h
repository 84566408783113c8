/* From a method and a path to what answers it: an operation, or one of the server's own pages. */
#pragma once

#include "app/http/service.h"
#include "app/ops/operation.h"

typedef struct {
    const char *name;
    const char *path;
    bool needs_token;
    bool (*write)(Arena *arena, Service *service, Response *response, Error *error);
    const char *summary;
} ServerPage;

/* All are read with GET. Ends with a NULL name. */
extern const ServerPage SERVER_PAGES[];

typedef struct {
    const Operation *operation;
    const char *project;
    const ServerPage *page;
    Strings other_methods; /* that the path has, if it lacks this one */
} Route;

/* `path` is still percent-encoded. */
bool route_find(Arena *arena, const char *method, const char *path, Route *route, Error *error);
