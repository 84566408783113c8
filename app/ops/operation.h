/*
 * The use cases that a server offers, as a table. The command line reaches the same functions in its own
 * process when it has the database itself.
 *
 * An operation never prints, and never reads the caller's files, environment or git: all of that is in its
 * request. So it does the same whichever way it is called.
 */
#pragma once

#include "app/api/origin.h"
#include "app/config/config.h"
#include "hosts/host.h"
#include "store/projects/projects.h"

/* What a token may do. Each scope includes those before it, except that a PR's job may not triage. */
typedef enum {
    SCOPE_READ,
    SCOPE_TRIAGE, /* a person's: decide about alerts; never store a run */
    SCOPE_PR,     /* submit PR runs and check them; never move a baseline */
    SCOPE_WRITE,
    SCOPE_ADMIN,
} Scope;

typedef struct {
    const char *project;
    const void *parameters; /* the struct of the operation's table */
    Bytes body;
} Request;

/* The rest of a body that is too large to hold. It needs the request's arena, but not its session. */
typedef struct BodyStream {
    /* Adds the next part, which may be empty. After the last, or a failure, it leaves `read` NULL. */
    bool (*read)(struct BodyStream *stream, Buffer *out, Error *error);

    /* Fails once sending has taken too long. A slow client would otherwise keep a large part in memory. */
    bool (*is_in_time)(const struct BodyStream *stream, Error *error);
    void *source;
} BodyStream;

typedef struct {
    Buffer body;
    BodyStream stream; /* if its `read` is set */
    const char *content_type;
    bool has_created; /* something new was stored */
    bool has_queued;  /* a verdict waits in the outbox */
    Notes warnings;
} Response;

/* Who is asking, and through which connection. */
typedef struct {
    Store *store;
    ConfigCache *configs;
    Scope scope;
    const char *token_name;  /* NULL with direct access to the database */
    bool is_anonymous;       /* a visitor of a public project */
    const HostAddress *host; /* the server's own code host, or NULL; `repo` is for projects that name none */
} Session;

/* All that an operation's function is given. */
typedef struct {
    Arena *arena;
    const struct Operation *operation;
    Session session;
    Project project;
    const void *parameters;
    Bytes body;
    Response *response;
    bool keeps_order; /* set by an operation that has changed no run or commit, which saves a round trip */
} Call;

/* A call's parameters where the request and the reply stay in one process, and so need no encoding. */
typedef struct {
    const void *request;
    void *reply;
} TypedCall;

/* An operation's route is this, then the project, a slash, and its resource. */
#define ROUTE_PREFIX "/api/v1/projects/"

typedef struct Operation {
    const char *name;
    Scope scope;
    bool writes;        /* in one transaction that a failure rolls back; the project is made if it is new */
    bool is_repeatable; /* a client that got no answer may send it again */
    const char *method;
    const char *resource;
    const Option *parameters;
    bool (*run)(Call *call, Error *error);
    const char *progress; /* what a terminal shows meanwhile, if it can take long */

    /* For the OpenAPI description. */
    const char *summary;
    const char *body;  /* what the request's body is, or NULL */
    const char *reply; /* the name of a schema in app/server/routes/openapi_schemas.json */
} Operation;

/* Fails unless this scope includes the operation's. */
bool operation_permit(Arena *arena, const Operation *operation, Scope scope, Error *error);

bool operation_check_project_name(Arena *arena, const char *name, Error *error);

/* Checks the scope, finds the project, and runs it. */
bool operation_run(Arena *arena, const Operation *operation, const Session *session, const Request *request,
                   Response *response, Error *error);

/* origin_complete(), with each hash spelled as the project knows it, whether that is shorter or longer. */
bool call_resolve_origin(const Call *call, ReportedOrigin *reported, Error *error);

/*
 * An empty project looks like lost data, when the cause is usually the folder that the command was run in. If
 * the project is unknown, this names some others. NULL if there are none, or the caller may not see them.
 */
const char *call_other_projects(const Call *call);

/* Who does something, for the record. `by` is what the caller says, or NULL. */
const char *call_author(const Call *call, const char *by);

/* Who accepts something. Fails without a reason. */
bool call_acceptor(const Call *call, const AcceptorOptions *acceptor, const char **by, Error *error);

const char *scope_name(Scope scope);
bool scope_parse(const char *name, Scope *scope);

/* Fails unless `held` includes `needed`. `action` completes "may not ...". */
bool scope_require(Scope held, Scope needed, const char *action, Error *error);
