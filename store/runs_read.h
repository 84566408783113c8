/* Chooses stored runs, and loads them. Withdrawn runs are never chosen. */
#pragma once

#include "lib/core/run.h"
#include "store/projects.h"

typedef struct {
    int64_t *items;
    size_t count;
} RunIds;

/* The runs reported on a commit, in order of arrival: its base runs, or a PR's. */
bool runs_of_commit(const Project *project, const char *commit, bool base_runs, RunIds *ids, Error *error);

/* Enough of the base runs on `commits` (newest first) to give every series `points` of history. Oldest first.
 */
bool runs_recent(const Project *project, const Strings *commits, int points, RunIds *ids, Error *error);

/* Those of `offered`, in their order, that bear on the candidate's series and suites. */
bool runs_that_bear(const Project *project, const RunIds *offered, const RunIds *candidate, RunIds *ids,
                    Error *error);

/* Every base run on the first `limit` of `commits` (newest first). Oldest first, as is a history. */
bool runs_on_commits(const Project *project, const Strings *commits, int limit, RunIds *ids, Error *error);

/*
 * Loads runs in the order given. Samples come only for the series that have fewer than `sampled_below`
 * values. The runs share one array of results, so nothing can be added to them.
 */
bool runs_load(const Project *project, const RunIds *ids, size_t sampled_below, Runs *runs, Error *error);

/* Loads runs without their results. */
bool runs_load_origins(const Project *project, const RunIds *ids, Runs *runs, Error *error);
