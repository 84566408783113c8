/* Loads chosen runs with their results, from their packed values (store.packed_run). */
#pragma once

#include "store/results/runs_read.h"

typedef struct RunLoader RunLoader;

/* Asks for runs that are to be judged. Each has its own results, with all their samples. */
RunLoader *runs_ask_whole(const Project *project, Batch *batch, const RunIds *ids);

/*
 * Asks for runs that others are held against. Those of the same series share their results (run.h), and
 * samples come only for the series that have fewer than `sampled_below` values. The series of `earlier`,
 * which is finished or NULL, are not fetched again.
 */
RunLoader *runs_ask_history(const Project *project, Batch *batch, const RunIds *ids, size_t sampled_below,
                            const RunLoader *earlier);

/* The series of whole runs, which the batch fills in. */
const StoredSeriesList *runs_series(const RunLoader *loader);

/* Once the batch has run, gives the runs in the order asked for. */
bool runs_finish(RunLoader *loader, Runs *runs, Error *error);

/* Each of these asks and finishes. */
bool runs_load_whole(const Project *project, const RunIds *ids, Runs *runs, Error *error);
bool runs_load_history(const Project *project, const RunIds *ids, size_t sampled_below, Runs *runs,
                       Error *error);

/* Loads runs without their results. */
bool runs_load_origins(const Project *project, const RunIds *ids, Runs *runs, Error *error);

/* Likewise, those of runs_of_commit(). */
void runs_ask_origins_of_commit(const Project *project, Batch *batch, const char *commit, bool base_runs,
                                Runs *runs);
