/* GitHub, GitLab and Gitea behind one small interface. No message holds the token. */
#pragma once

#include <stdint.h>

#include "lib/core/error.h"
#include "lib/core/pairs.h"

typedef struct {
    const char *kind; /* "github", "gitlab" or "gitea" */
    const char *url;  /* the API root; NULL for the public service */
    const char *repo; /* "owner/name" */
    const char *token;
} HostAddress;

typedef enum {
    HOST_STATE_PENDING,
    HOST_STATE_SUCCESS,
    HOST_STATE_FAILURE,
    HOST_STATE_UNDECIDED, /* blocks the merge without blaming the PR: run it again */
} HostState;

/* A verdict, as the host is to show it. */
typedef struct {
    const char *project; /* there is one comment for each PR and project, and one status for each project */
    int64_t pr;          /* 0 sets the status alone */
    const char *commit;  /* gets the status. The comment is left alone unless this is still the PR's head */
    int64_t sequence;    /* the check's number: a comment that holds a higher one is left alone */
    HostState state;
    const char *headline; /* one plain line */
    const char *markdown; /* at most host_comment_limit() bytes */
    const char *link;     /* or NULL */
} Publication;

/* What someone with write access asked for on the PR. */
typedef struct {
    enum {
        DIRECTIVE_SKIP,
        DIRECTIVE_ACCEPT
    } kind;
    const char *id; /* of the comment or label event; the same every time that it is read */
    const char *by;
    const char *reason;
    int64_t time; /* a Timestamp */
} Directive;

typedef struct {
    Directive *items; /* oldest first */
    size_t count;
} Directives;

/* Checks the address, and takes a missing token from BENCHGATE_HOST_TOKEN, else the host's usual variable. */
bool host_resolve(Arena *arena, HostAddress *address, const Pairs *environment, Error *error);

size_t host_comment_limit(const HostAddress *address);

/*
 * Sets the commit status, and creates or edits the comment. Safe to repeat. The error's kind is
 * ERROR_UNAVAILABLE when trying later may help.
 */
bool host_publish(Arena *arena, const HostAddress *address, const Publication *publication, Notes *notes,
                  Error *error);

/* The `/benchgate skip` and `/benchgate accept REASON` comments and the skip label. Others' are noted and
 * left out. */
bool host_read_directives(Arena *arena, const HostAddress *address, int64_t pr, const char *skip_label,
                          Directives *directives, Notes *notes, Error *error);
