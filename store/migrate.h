/*
 * The schema's version. Migrations are the files of migrations/, in name order, numbered from 1.
 * A database that is newer than this program is always refused.
 */
#pragma once

#include "store/store.h"

int migrate_newest_version(void);

/* The database's version: 0 if it has never been migrated. */
bool migrate_find_version(Arena *arena, Store *store, int *version, Error *error);

/* Fails unless the database is at the newest version. */
bool migrate_require_newest(Arena *arena, Store *store, Error *error);

/* Applies what is missing and then the `bench` views, in one transaction under a lock. */
bool migrate_apply(Arena *arena, Store *store, int *previous_version, Error *error);
