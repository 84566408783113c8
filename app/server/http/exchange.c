#include "app/server/http/exchange.h"

#include <math.h>
#include <netdb.h>

#include "app/api/wire.h"
#include "app/server/access.h"
#include "app/server/http/decode.h"
#include "app/server/http/reply.h"
#include "app/server/log.h"
#include "app/server/routes/dashboard.h"
#include "app/server/routes/routes.h"
#include "lib/base/arena_try.h"
#include "lib/base/number.h"
#include "lib/sys/process.h"
#include "lib/sys/socket.h"
#include "store/pg/watch.h"

enum {
    /* A refusal sent before the body is read can be lost with the socket, so a small body is read first. */
    DRAINED_BODY_BYTES = 4 * 1024 * 1024,
    STATUS_UNANSWERED = 499,
    LONGEST_LOGGED_PATH = 300,
};

typedef struct {
    Arena *arena;
    Service *service;
    struct MHD_Connection *connection;
    WatchedConnection *watched;
    const char *method;
    const char *path;
    char address[NI_MAXHOST];
    double started;

    Route route;
    Credentials credentials;
    Caller caller;
    AdmissionShare share;
    MemoryBudget budget;
    Buffer body;       /* in an arena of its own, so that a refused one can be freed at once */
    Arena *work_arena; /* the operation's, or NULL */
    size_t received;

    int status; /* 0 until it is known; a refusal sets it early */
    Error error;
    bool is_immutable;
    const char *set_cookie;
    bool is_answered;
    bool is_deserted;      /* its client left first */
    bool is_still_working; /* its answer is made as it is sent, so it keeps its worker to the end */
} Exchange;

static const char *header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

static Exchange *exchange_new(Service *service, struct MHD_Connection *connection, const char *method,
                              const char *path)
{
    Arena *arena = arena_new();
    Exchange *exchange = arena_alloc(arena, sizeof *exchange);
    exchange->arena = arena;
    exchange->service = service;
    exchange->connection = connection;
    exchange->watched =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange->method = text_copy(arena, method);
    exchange->path = text_copy(arena, path);
    exchange->started = process_clock();
    exchange->budget = (MemoryBudget){.pool = &service->memory};
    exchange->body = buffer_new(arena_new_within(&exchange->budget));
    const struct sockaddr *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    socklen_t size = peer->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    getnameinfo(peer, size, exchange->address, sizeof exchange->address, NULL, 0, NI_NUMERICHOST);
    service->open_requests++;
    return exchange;
}

static void refuse_as_busy(Exchange *exchange, const char *reason)
{
    exchange->status = MHD_HTTP_TOO_MANY_REQUESTS;
    error_set(&exchange->error, ERROR_UNAVAILABLE, "%s", reason);
    error_hint(&exchange->error, "try again in a moment");
}

static size_t largest_body(const Exchange *exchange)
{
    return admission_largest_body(exchange->service->admission, &exchange->share);
}

static void refuse_as_large(Exchange *exchange)
{
    exchange->status = MHD_HTTP_CONTENT_TOO_LARGE;
    error_set(&exchange->error, ERROR_LIMIT, "the body is over the limit of %g MiB",
              (double)largest_body(exchange) / (1 << 20));
    error_hint(&exchange->error, "split the file into smaller ones");
}

static Credentials read_credentials(const Exchange *exchange)
{
    const char *site = header(exchange, "Sec-Fetch-Site");
    const bool is_from_dashboard =
        header(exchange, ACCESS_SESSION_HEADER) && (!site || text_equal(site, "same-origin"));
    const char *cookie = MHD_lookup_connection_value(exchange->connection, MHD_COOKIE_KIND, ACCESS_COOKIE);
    return (Credentials){
        .authorization = header(exchange, MHD_HTTP_HEADER_AUTHORIZATION),
        .cookie = is_from_dashboard ? cookie : NULL,
        .is_over_https = text_starts_with(text_or(header(exchange, "Origin"), ""), "https://"),
    };
}

static bool authorise(Exchange *exchange)
{
    const Route *route = &exchange->route;
    Caller *caller = &exchange->caller;
    exchange->credentials = read_credentials(exchange);
    if (route->page && !route->page->needs_token)
        return true;
    if (!access_check(exchange->arena, exchange->service, &exchange->credentials, route->project, caller,
                      &exchange->error))
        return false;
    if (!route->operation || route->operation->scope == SCOPE_READ)
        return true;
    if (caller->token_id == 0)
        return access_needs_token(&exchange->error);
    return operation_permit(exchange->arena, route->operation, caller->scope, &exchange->error);
}

/* Decides all that the headers can, so that nobody without the right has a body held in memory. */
static void check_headers(Exchange *exchange, int64_t stated_size)
{
    Arena *arena = exchange->arena;
    if (!route_find(arena, exchange->method, exchange->path, &exchange->route, &exchange->error) ||
        !authorise(exchange))
        exchange->status = exchange->route.other_methods.count > 0 ? MHD_HTTP_METHOD_NOT_ALLOWED
                                                                   : wire_status_of(exchange->error.kind);

    /* Each open page has an allowance of its own, so that a burst from a proxy's address cannot fail that
     * proxy's check of health. */
    const char *client = exchange->address;
    if (exchange->caller.token_id != 0)
        client = text_format(arena, "token %jd", (intmax_t)exchange->caller.token_id);
    else if (exchange->route.page && !exchange->route.page->needs_token)
        client = text_format(arena, "%s %s", exchange->route.page->name, exchange->address);

    if (exchange->status == 0) {
        exchange->share.project = exchange->route.project;
        exchange->share.token_id = exchange->caller.token_id;
        exchange->share.is_upload = route_is_upload(&exchange->route, exchange->caller.scope);
    }
    if (!exchange->share.is_upload)
        memory_budget_make_minor(&exchange->budget);
    if (!admission_admit(exchange->service->admission, client, &exchange->share))
        refuse_as_busy(exchange, "too many requests from this token, address or project");
    else if (exchange->status == 0 && (uint64_t)stated_size > largest_body(exchange))
        refuse_as_large(exchange);
}

typedef struct {
    Buffer *body;
    Bytes more;
} BodyGrowth;

static bool grow_body(void *context, Error *error)
{
    (void)error;
    const BodyGrowth *growth = context;
    buffer_add_bytes(growth->body, growth->more.data, growth->more.size);
    return true;
}

static void receive(Exchange *exchange, Bytes upload)
{
    Service *service = exchange->service;
    exchange->received += upload.size;

    /* The rest of a refused body is thrown away, and earns its client no more time. */
    if (exchange->status != 0)
        return;
    if (exchange->received > largest_body(exchange))
        refuse_as_large(exchange);
    else if (!admission_hold(service->admission, &exchange->share, upload.size))
        refuse_as_busy(exchange, "the server holds too many uploads at once");
    else if (!arena_try(&exchange->budget, grow_body, &(BodyGrowth){&exchange->body, upload},
                        &exchange->error))
        exchange->status = wire_status_of(exchange->error.kind);

    if (exchange->status == 0) {
        watchdog_credit_bytes(service->watchdog, exchange->watched, upload.size);
    } else {
        arena_free(exchange->body.arena);
        exchange->body = (Buffer){0};
        admission_drop_body(service->admission, &exchange->share);
    }
}

/* The client's socket if the work should end when that leaves, or else -1: a write is worth finishing. */
static int watched_socket(const Exchange *exchange)
{
    if (exchange->route.operation->writes)
        return -1;
    return MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

typedef struct {
    Exchange *exchange;
    Store *store;
    Response *response;
} OperationWork;

static bool decode_and_run(void *context, Error *error)
{
    OperationWork *work = context;
    Exchange *exchange = work->exchange;
    Arena *arena = exchange->work_arena = arena_new();
    const Operation *operation = exchange->route.operation;
    WireRequest wire = {0};
    void *parameters;
    if (!decode_request(arena, exchange->connection, buffer_bytes(&exchange->body), largest_body(exchange),
                        &wire, error) ||
        !options_decode(arena, operation->parameters, &wire.arguments, &parameters, error))
        return false;

    watch_client(work->store, watched_socket(exchange));
    const Session session = {
        .store = work->store,
        .configs = &(ConfigCache){.arena = arena},
        .scope = exchange->caller.scope,
        .token_name = exchange->caller.token_name,
        .is_anonymous = exchange->caller.token_id == 0,
        .host = exchange->service->host,
    };
    const Request request = {exchange->route.project, parameters, wire.body};
    return operation_run(arena, operation, &session, &request, work->response, error);
}

static bool run_operation(Exchange *exchange, Response *response)
{
    Service *service = exchange->service;
    OperationWork work = {.exchange = exchange, .response = response};
    if (!pool_take(exchange->arena, service->pool, &work.store, &exchange->error))
        return false;
    bool ok = arena_try(&exchange->budget, decode_and_run, &work, &exchange->error);

    /* Abandoned work has lost its arena, and may have left its connection in any state. */
    if (exchange->budget.is_exhausted) {
        exchange->work_arena = NULL;
        pool_discard(service->pool, work.store);
    } else {
        pool_give_back(service->pool, work.store);
    }

    if (exchange->route.operation->writes && (!ok || response->has_created))
        health_note_write(service->health, ok ? NULL : &exchange->error);
    if (ok && response->has_queued)
        sem_post(&service->outbox_signal);
    return ok;
}

static void work(Exchange *exchange, Response *response)
{
    Admission *admission = exchange->service->admission;
    bool ok;
    if (exchange->route.page) {
        PageCall call = {
            .arena = exchange->arena,
            .service = exchange->service,
            .path = exchange->path,
            .caller = &exchange->caller,
            .credentials = &exchange->credentials,
            .body = buffer_bytes(&exchange->body),
            .response = response,
        };
        ok = exchange->route.page->write(&call, &exchange->error);
        exchange->is_immutable = call.is_immutable;
        exchange->set_cookie = call.set_cookie;
    } else if (admission_begin_work(admission, &exchange->share,
                                    decode_unpacked_size(buffer_bytes(&exchange->body)),
                                    watched_socket(exchange))) {
        ok = run_operation(exchange, response);
        exchange->is_still_working = ok && response->stream.read;
        if (!exchange->is_still_working)
            admission_end_work(admission, &exchange->share);
    } else {
        refuse_as_busy(exchange, "no worker is free for this project");
        return;
    }
    if (ok)
        exchange->status = response->has_created ? MHD_HTTP_CREATED : MHD_HTTP_OK;
    else
        exchange->status = wire_status_of(exchange->error.kind);
}

/* The database's own words name its address, which is only for those who have a token. The log has them. */
static void describe_failure(const Exchange *exchange, Response *response)
{
    Error shown = exchange->error;
    if (exchange->status >= MHD_HTTP_INTERNAL_SERVER_ERROR && exchange->caller.token_id == 0 &&
        !exchange->budget.is_exhausted) {
        error_set(&shown, shown.kind, "the server cannot use its database");
        error_hint(&shown, "try again later; the server's log has the cause");
    }
    *response = (Response){.body = buffer_new(exchange->arena), .content_type = "application/json"};
    wire_write_error(&response->body, exchange->status, &shown);
}

static void add_headers(Exchange *exchange, Response *response, struct MHD_Response *reply)
{
    Arena *arena = exchange->arena;
    int status = exchange->status;
    notes_add_all(arena, &response->warnings, &exchange->caller.warnings);
    bool may_retry = status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE;
    const Pair headers[] = {
        {MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type},
        {MHD_HTTP_HEADER_CACHE_CONTROL, exchange->is_immutable ? "max-age=31536000, immutable" : "no-store"},
        {MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY, DASHBOARD_CONTENT_POLICY},
        {MHD_HTTP_HEADER_SET_COOKIE, exchange->set_cookie},
        {"Referrer-Policy", "no-referrer"},
        {MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff"},
        {WIRE_VERSION_HEADER, BENCHGATE_VERSION},
        {WIRE_WARNINGS_HEADER, wire_write_warnings(arena, &response->warnings)},
        {MHD_HTTP_HEADER_ALLOW, strings_join(arena, &exchange->route.other_methods, ", ")},
        {MHD_HTTP_HEADER_WWW_AUTHENTICATE, status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {MHD_HTTP_HEADER_RETRY_AFTER, may_retry ? "1" : NULL},
        {MHD_HTTP_HEADER_CONNECTION, exchange->service->is_draining ? "close" : NULL},
    };
    for (size_t i = 0; i < ARRAY_COUNT(headers); i++) {
        if (!text_is_empty(headers[i].value))
            MHD_add_response_header(reply, headers[i].key, headers[i].value);
    }
}

static enum MHD_Result answer(Exchange *exchange)
{
    Response response = {.body = buffer_new(exchange->arena), .content_type = "application/json"};
    if (exchange->status == 0)
        work(exchange, &response);
    if (exchange->status >= MHD_HTTP_BAD_REQUEST) {
        exchange->is_deserted = exchange->share.project &&
                                exchange->status < MHD_HTTP_INTERNAL_SERVER_ERROR &&
                                socket_peer_has_left(watched_socket(exchange), exchange->started);
        describe_failure(exchange, &response);
    }

    struct MHD_Response *reply = reply_new(exchange->arena, &exchange->budget, &response, &exchange->error);
    if (!reply)
        return MHD_NO;
    add_headers(exchange, &response, reply);
    enum MHD_Result result = MHD_queue_response(exchange->connection, (unsigned)exchange->status, reply);
    MHD_destroy_response(reply);
    exchange->is_answered = true;
    return result;
}

static enum MHD_Result begin(Exchange *exchange)
{
    int64_t stated_size = 0;
    const char *length = header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (length && !number_parse_integer(length, &stated_size))
        stated_size = INT64_MAX;
    check_headers(exchange, stated_size);

    bool expects_continue = header(exchange, MHD_HTTP_HEADER_EXPECT) != NULL;
    if (exchange->status != 0 && (expects_continue || stated_size > DRAINED_BODY_BYTES))
        return answer(exchange);
    watchdog_await_client(exchange->service->watchdog, exchange->watched);
    return MHD_YES;
}

enum MHD_Result exchange_handle(void *service, struct MHD_Connection *connection, const char *path,
                                const char *method, const char *version, const char *upload,
                                size_t *upload_size, void **state)
{
    (void)version;
    Exchange *exchange = *state;
    if (exchange && *upload_size > 0) {
        receive(exchange, (Bytes){upload, *upload_size});
        *upload_size = 0;
        return MHD_YES;
    }

    bool is_new = exchange == NULL;
    if (is_new)
        *state = exchange = exchange_new(service, connection, method, path);
    if (!watchdog_pause(exchange->service->watchdog, exchange->watched))
        return MHD_NO;
    return is_new ? begin(exchange) : answer(exchange);
}

/* Without the query, which is long and is the users' own text. */
static void record(const Exchange *exchange)
{
    const Route *route = &exchange->route;
    const char *name = route->page ? route->page->name : "none";
    int status = exchange->is_answered && !exchange->is_deserted ? exchange->status : STATUS_UNANSWERED;
    double seconds = process_clock() - exchange->started;
    metrics_count_request(exchange->service->metrics, route->operation ? route->operation->name : name,
                          status, seconds);

    Arena *arena = exchange->arena;
    JsonWriter line = log_begin(arena, "request");
    json_write_string(&line, "method", text_format(arena, "%.20s", exchange->method));
    json_write_string(&line, "path", text_format(arena, "%.*s", LONGEST_LOGGED_PATH, exchange->path));
    json_write_integer(&line, "status", status);
    json_write_number(&line, "seconds", round(seconds * 1e3) / 1e3);
    json_write_integer(&line, "bytes", (int64_t)exchange->received);
    json_write_string(&line, "address", exchange->address);
    if (exchange->caller.token_id != 0)
        json_write_integer(&line, "token", exchange->caller.token_id);
    if (exchange->status >= MHD_HTTP_BAD_REQUEST ||
        (exchange->is_still_working && exchange->error.kind != ERROR_NONE))
        json_write_string(&line, "error", exchange->error.message);
    log_end(&line);
}

void exchange_complete(void *closure, struct MHD_Connection *connection, void **state,
                       enum MHD_RequestTerminationCode code)
{
    (void)connection;
    (void)code;
    Service *service = closure;
    Exchange *exchange = *state;
    if (!exchange)
        return;
    record(exchange);
    watchdog_await_client(service->watchdog, exchange->watched);
    arena_free(exchange->work_arena);
    arena_free(exchange->body.arena);
    if (exchange->is_still_working)
        admission_end_work(service->admission, &exchange->share);
    admission_leave(service->admission, &exchange->share);
    arena_free(exchange->arena);
    *state = NULL;
    service->open_requests--;
}
