/* Keeps a user's query from the functions that any role may call, and that could harm other projects. */
#pragma once

#include "lib/base/error.h"

/*
 * Fails if the text could call such a function. `may_write_wal` says that no superuser has revoked those of
 * store.wal_writers(). On a hosted database nobody can.
 */
bool query_guard_check(const char *sql, bool may_write_wal, Error *error);
