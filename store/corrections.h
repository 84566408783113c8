/* Mends a history without rewriting a result: a rename is an alias, and a withdrawal a flag. */
#pragma once

#include "store/projects.h"

/*
 * Joins every series whose `part` ("benchmark", "testbed" or "metric") is `old_name` to the one that has
 * `new_name` there, which need not have been measured yet. Renaming back makes the old name the current one
 * again.
 */
bool corrections_rename(const Project *project, const char *part, const char *old_name, const char *new_name,
                        size_t *count, Error *error);

/* Takes a base run out of history, or puts it back. */
bool corrections_withdraw(const Project *project, int64_t run_id, bool is_withdrawn, const char **commit,
                          Error *error);
