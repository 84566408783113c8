/*
 * Chooses stored runs. Withdrawn runs are never chosen.
 *
 * The gate takes about a hundred commits as Runs, with each result's errors and context (runs_load.h). Change
 * detection takes years of them as a Timeline, which keeps only the values. People look at one series, and
 * get it from bench.recent() as the dashboard does (history.h).
 */
#pragma once

#include "lib/model/run.h"
#include "lib/model/timeline.h"
#include "store/results/series.h"

typedef struct {
    int64_t *items;
    size_t count;
} RunIds;

/* The runs reported on a commit, in order of arrival: its base runs, or a PR's. */
bool runs_of_commit(const Project *project, const char *commit, bool base_runs, RunIds *ids, Error *error);

/* The base runs on `commits` (newest first) that give every series `points` of history. Oldest first. */
bool runs_recent(const Project *project, const Strings *commits, int points, RunIds *ids, Error *error);
void runs_ask_recent(const Project *project, Batch *batch, const Strings *commits, int points, RunIds *ids);

/* The runs that are being judged, and what they measure under all the names that it has had. */
typedef struct {
    RunIds runs;
    const StoredSeriesList *measured;
    Strings testbeds;
    int64_t *series_ids;
    size_t series_count;
} CandidateSeries;

/* `measured` is what the batch has already been asked for. */
void runs_ask_candidate_series(const Project *project, Batch *batch, const RunIds *runs,
                               const StoredSeriesList *measured, CandidateSeries *candidate);

/* False in `may` if no older commit could add a run on the candidate's testbeds to runs_recent(). */
void runs_ask_may_lie_beyond(const Project *project, Batch *batch, const Strings *commits,
                             const CandidateSeries *candidate, int points, bool *may);

/*
 * Those of `offered`, in their order, that have the candidate's series or suites, or are of `also`. `start`
 * gets the time of the first, or 0.
 */
bool runs_relevant_to(const Project *project, const RunIds *offered, const CandidateSeries *candidate,
                      const PrSuites *also, RunIds *ids, Timestamp *start, Error *error);

/* The testbeds of those of `offered` that are not `loaded`, the latest used first. */
void runs_ask_other_testbeds(const Project *project, Batch *batch, const RunIds *offered,
                             const RunIds *loaded, Strings *testbeds);

/* Every base run on the first `limit` of `commits` (newest first). Oldest first, as is a history. */
bool runs_on_commits(const Project *project, const Strings *commits, int limit, RunIds *ids, Error *error);

/* Renamed series are joined to their past. The histories are sorted by id, and none is empty. */
bool timeline_load(const Project *project, const RunIds *ids, Timeline *timeline, Error *error);
