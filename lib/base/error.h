/*
 * A failure as a value: what went wrong and where, and the next step.
 *
 * Messages are lower case, problem first, subject in single quotes, with no full stop. They are safe to
 * print: control characters are replaced.
 *
 * The setters return false, so that a function can end with `return error_set(...)`.
 */
#pragma once

#include <stdbool.h>

#include "lib/base/text.h"

typedef enum {
    ERROR_NONE,
    ERROR_USAGE,           /* a wrong flag or parameter */
    ERROR_INPUT,           /* a file that cannot be read as it is */
    ERROR_LIMIT,           /* input past a limit */
    ERROR_NOT_FOUND,       /* no such file, project or record */
    ERROR_CONFLICT,        /* at odds with what is stored */
    ERROR_UNAUTHENTICATED, /* no valid token */
    ERROR_DENIED,          /* a valid token that may not do this */
    ERROR_UNAVAILABLE,     /* a database, server or host is away; the same request may work later */
    ERROR_INTERNAL,
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024];
    char hint[1024];
} Error;

/* Sets the kind and message, and clears the hint. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool error_hint(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The hint for a file that ends too soon. */
bool error_hint_truncated(Error *error);

/* Puts "where: " before the message. */
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Things worth telling the user that do not stop the work. Zero-initialise. */
typedef Strings Notes;

/* Adds a note unless the same text is already there. */
void notes_add(Arena *arena, Notes *notes, const char *format, ...) __attribute__((format(printf, 3, 4)));
void notes_add_all(Arena *arena, Notes *notes, const Notes *more);
