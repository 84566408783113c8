/*
 * Every flag and request parameter, once. `base_commit` here is --base-commit on the command line,
 * BENCHGATE_BASE_COMMIT in the environment and base_commit in a query string.
 */
#pragma once

#include "lib/core/arena.h"

/* Commands and operations take options by the group. */
typedef enum {
    OPTIONS_COMMON = 1 << 0,
    OPTIONS_DATABASE = 1 << 1,
    OPTIONS_SUBJECT = 1 << 2, /* which commit or PR */
    OPTIONS_ORIGIN = 1 << 3,
    OPTIONS_READING = 1 << 4,
    OPTIONS_UPLOAD = 1 << 5,
    OPTIONS_POLICY = 1 << 6,
    OPTIONS_JUDGING = 1 << 7,
    OPTIONS_CHECK = 1 << 8,
    OPTIONS_REPORT = 1 << 9,
    OPTIONS_HOST = 1 << 10,
    OPTIONS_PARSE = 1 << 11,
    OPTIONS_COMPARE = 1 << 12,
    OPTIONS_BRANCH = 1 << 13,
    OPTIONS_ACCEPT = 1 << 14,
    OPTIONS_SQL = 1 << 15,
    OPTIONS_COLLECT = 1 << 16,
    OPTIONS_COMMENT = 1 << 17,
    OPTIONS_INGEST = 1 << 18,
    OPTIONS_SERVE = 1 << 19,
    OPTIONS_TOKEN_CREATE = 1 << 20,
    OPTIONS_TOKEN_REVOKE = 1 << 21,
    OPTIONS_PROJECT = 1 << 22,
    OPTIONS_PRUNE = 1 << 23,
    OPTIONS_PAGE = 1 << 24,
    OPTIONS_RETRY = 1 << 25,
    OPTIONS_DIRECTIVES = 1 << 26,
} OptionGroup;

typedef enum {
    OPTION_FLAG = 1 << 0,      /* of the command line */
    OPTION_PARAMETER = 1 << 1, /* of a request */
    OPTION_BOTH = OPTION_FLAG | OPTION_PARAMETER,
    OPTION_REPEATS = 1 << 2,
    OPTION_TAKES_OPERANDS = 1 << 3, /* every operand after it is another of its values */
    OPTION_LONG_TEXT = 1 << 4,      /* not bound by the limit on names */
} OptionTrait;

typedef struct {
    const char *name;
    const char *value; /* its placeholder in help, or NULL for a switch */
    OptionGroup group;
    unsigned traits;
    const char *help;
} Option;

/* In the order of help; ends with a NULL name. */
extern const Option OPTIONS[];

/* The option of this name in one of `groups`, usable as `use` (OPTION_FLAG or OPTION_PARAMETER), or NULL. */
const Option *option_find(const char *name, unsigned groups, OptionTrait use);

/* The name, among those, that was probably meant, or NULL. */
const char *option_suggest(Arena *arena, const char *name, unsigned groups, OptionTrait use);

const char *option_flag(Arena *arena, const char *name);     /* "--base-commit" */
const char *option_variable(Arena *arena, const char *name); /* "BENCHGATE_BASE_COMMIT" */
