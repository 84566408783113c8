/* The inside of a Store, for the files of this folder. */
#pragma once

#include <libpq-fe.h>

#include "lib/core/pairs.h"
#include "store/store.h"

struct Store {
    PGconn *connection;
};

/* A second connection to the same server, with some of libpq's settings replaced. */
bool store_open_beside(Arena *arena, const Store *store, const Pairs *settings, Store **other, Error *error);

/* Hands `result`, which may be NULL, to the arena, and fails if it is an error. */
bool store_take_result(Arena *arena, Store *store, PGresult *result, Error *error);

/* Fills in `error` from a failed result, or from the connection when there is none. Returns false. */
bool store_describe_failure(const Store *store, const PGresult *result, Error *error);

/* Runs statements that take no parameters. */
bool store_run_script(Arena *arena, Store *store, const char *script, Error *error);
