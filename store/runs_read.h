/* Chooses stored runs, and loads them. Withdrawn runs are never chosen. */
#pragma once

#include "lib/core/run.h"
#include "store/projects.h"

typedef struct {
    int64_t *items;
    size_t count;
} RunIds;

/* The runs reported on a commit, in order of arrival: its base runs, or all the others. */
bool runs_of_commit(const Project *project, const char *commit, bool base_runs, RunIds *ids, Error *error);

/* The base runs on `commits` (newest first) that give the candidate's series and suites `points` of history.
 */
bool runs_of_history(const Project *project, const Strings *commits, const RunIds *candidate, int points,
                     RunIds *ids, Error *error);

/* Every base run on the first `limit` of `commits` (newest first). Oldest first, as is a history. */
bool runs_on_commits(const Project *project, const Strings *commits, int limit, RunIds *ids, Error *error);

/*
 * Loads runs in the order given. Samples come only for the series that have fewer than `sampled_below`
 * values. The runs share one array of results, so nothing can be added to them.
 */
bool runs_load(const Project *project, const RunIds *ids, size_t sampled_below, Runs *runs, Error *error);
