#include "app/http/routes.h"

#include <string.h>

#include "app/http/openapi.h"
#include "app/ops/wire.h"
#include "store/outbox.h"

static bool write_health(Arena *arena, Service *service, Response *response, Error *error)
{
    Store *store;
    bool ok = service_begin_lookup(arena, service, &store, error);
    if (ok) {
        ok = store_ping(arena, store, error);
        service_end_lookup(service, store);
    }
    if (!ok)
        error->kind = ERROR_UNAVAILABLE;
    buffer_add(&response->body, "{\"status\": \"ok\"}\n");
    return ok;
}

static bool write_metrics(Arena *arena, Service *service, Response *response, Error *error)
{
    Store *store;
    int64_t waiting;
    if (!service_begin_lookup(arena, service, &store, error))
        return false;
    bool ok = outbox_count(arena, store, &waiting, error);
    service_end_lookup(service, store);
    if (!ok)
        return false;

    Buffer *out = &response->body;
    GateLoad load = gate_load(service->gate);
    response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_write(out, service->metrics);
    metrics_write_gauge(out, "open_requests", "Requests being received, waiting or worked on.",
                        service->open_requests);
    metrics_write_gauge(out, "busy_workers", "Operations that are running.", load.working);
    metrics_write_gauge(out, "held_bytes", "Request bodies in memory.", (int64_t)load.held_bytes);
    metrics_write_gauge(out, "outbox_verdicts", "Verdicts that the code host has yet to get.", waiting);
    return true;
}

static bool write_openapi(Arena *arena, Service *service, Response *response, Error *error)
{
    (void)arena;
    (void)service;
    (void)error;
    openapi_write(&response->body);
    return true;
}

const ServerPage SERVER_PAGES[] = {
    {"health", "/healthz", false, write_health, "Whether the server can reach a database that takes writes."},
    {"metrics", "/metrics", true, write_metrics, "Counts for Prometheus."},
    {"openapi", "/api/v1/openapi.json", true, write_openapi, "This description."},
    {0},
};

/* The path's project, still encoded, or NULL if the path is not of this route. */
static const char *match(Arena *arena, const char *route, const char *path)
{
    const char *placeholder = strstr(route, ROUTE_PROJECT);
    size_t prefix_length = (size_t)(placeholder - route);
    if (strncmp(path, route, prefix_length) != 0)
        return NULL;
    const char *project = path + prefix_length;
    size_t length = strcspn(project, "/");
    bool matches = length > 0 && text_equal(project + length, placeholder + strlen(ROUTE_PROJECT));
    return matches ? text_slice(arena, project, length) : NULL;
}

bool route_find(Arena *arena, const char *method, const char *path, Route *route, Error *error)
{
    *route = (Route){0};
    const char *wanted = text_equal(method, "HEAD") ? "GET" : method;
    for (const ServerPage *page = SERVER_PAGES; page->name; page++) {
        if (!text_equal(path, page->path))
            continue;
        if (text_equal(wanted, "GET")) {
            route->page = page;
            return true;
        }
        strings_add(arena, &route->other_methods, "GET");
    }
    for (const Operation *operation = OPERATIONS; operation->name; operation++) {
        const char *project = operation->route ? match(arena, operation->route, path) : NULL;
        if (!project)
            continue;
        if (text_equal(wanted, operation->method)) {
            *route = (Route){.operation = operation, .project = wire_unescape(arena, project)};
            return operation_check_project_name(arena, route->project, error);
        }
        strings_add(arena, &route->other_methods, operation->method);
    }

    if (route->other_methods.count > 0) {
        error_set(error, ERROR_USAGE, "'%.200s' does not take %.20s", path, method);
        return error_hint(error, "use %s", strings_join(arena, &route->other_methods, " or "));
    }
    error_set(error, ERROR_NOT_FOUND, "there is nothing at '%.200s'", path);
    return error_hint(error, "/api/v1/openapi.json describes every route");
}
