/* Baselines, which are numbered and never change; their pinned names; and a refresh's changes. */
#pragma once

#include "lib/model/alert.h"
#include "store/results/runs_read.h"

typedef struct {
    int64_t id; /* 0 if there is none */
    int64_t number;
    const char *commit;
    const char *key; /* of all that it was computed from */
    Timestamp created_at;
    RunIds runs;
    bool is_of_past; /* on the way in: it is made to pin an earlier commit */
} Baseline;

/* Sets its id, number and time. Hold the project's lock. */
bool baselines_add(const Project *project, const char *branch, Baseline *baseline, const SeriesLevels *levels,
                   int64_t config_id, int engine_version, Error *error);

bool baselines_find_newest(const Project *project, const char *branch, Baseline *baseline, Error *error);

/* One with the runs of the planned one and this pin, which may be NULL; or else one with its key. */
bool baselines_find_same(const Project *project, const Baseline *planned, const char *pin, Baseline *baseline,
                         Error *error);

/* By a pinned name, or by number. Fails if there is none. */
bool baselines_find_named(const Project *project, const char *name, Baseline *baseline, Error *error);

/* What drift is measured from: the branch's newest pin, else its oldest of 90 days, else its newest. */
bool baselines_find_reference(const Project *project, const char *branch, Timestamp now, Baseline *baseline,
                              Error *error);
void baselines_ask_reference(const Project *project, Batch *batch, const char *branch, Timestamp now,
                             Baseline *baseline);

/* "baseline 3 of 2026-01-05" */
const char *baselines_describe(Arena *arena, const Baseline *baseline);

bool baselines_levels(const Project *project, const Baseline *baseline, SeriesLevels *levels, Error *error);

/* Likewise, but with `only`, just those of a candidate's series. */
void baselines_ask_levels(const Project *project, Batch *batch, const Baseline *baseline,
                          const CandidateSeries *only, SeriesLevels *levels);

/* Fails if the name is another baseline's, unless it may move. */
bool baselines_pin(const Project *project, const Baseline *baseline, const char *name, bool may_move,
                   Error *error);

typedef struct {
    int64_t series_id;
    int64_t run_id; /* the first at the new level */
    int64_t previous_run_id;
    double before;
    double after;
} StoredChange;

bool baselines_replace_changes(const Project *project, const char *branch, const StoredChange *changes,
                               size_t count, Error *error);
