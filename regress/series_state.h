/* A JudgeInput, regrouped from runs into series: each with its history, its candidate runs and its rules. */
#pragma once

#include "regress/judge_input.h"
#include "regress/run_identity.h"
#include "regress/stats/stats.h"

/* A series' points in the base runs, oldest first. Series that were measured together share two of the
 * arrays. */
typedef struct {
    const double *values;    /* finite */
    const size_t *runs;      /* places in the input's history */
    const unsigned *runners; /* numbered from 1, or 0 */
    const Result *newest;    /* for its samples */
} BasePoints;

typedef struct {
    const Result *result;
    const Run *run;
    size_t run_number;       /* its place among the input's candidate runs */
    const Result *paired;    /* the base, measured beside it, or NULL */
    bool is_pair_disturbed;  /* that base run was */
    const char *disturbance; /* such as "throttled: thermal", or NULL */
    RunIdentity identity;
} CandidateResult;

/* Why some run has no usable result. */
typedef struct {
    Reason code;
    const char *reason;
    double value; /* or NaN */
} RunFailure;

/* How often a series failed in pairs, which drops the pair. */
typedef struct {
    size_t pr;
    size_t base;
    size_t absent;     /* pairs in which only the base has a value */
    const char *error; /* the PR's first */
} PairFailures;

typedef struct {
    Series series; /* with the base's direction, which a PR cannot turn round */
    SeriesPolicy policy;

    BasePoints history;
    size_t history_count; /* at most STATS_MOST_POINTS */

    size_t shift; /* the first point at an accepted new level; 0 if there is none */
    const Result
        *last_base; /* the newest, even if it failed or has only a digest; or NULL. Not for its value */

    CandidateResult *runs; /* those that did not fail, in order */
    size_t run_count;
    const char *error; /* of the first run that failed, or NULL */
    PairFailures pair_failures;

    bool is_of_older_build; /* its status comes from runs on an earlier base than the check's */
    bool is_settled; /* every run failed, or it is ignored or has a golden value, so its history is unused */
    bool is_judged;  /* it was held against a baseline or a rule */
    bool drifts_from_start;      /* of its history, and not from the reference */
    bool is_tested;              /* by the statistics, and it is not constant */
    const StatsResult *stats;    /* NULL unless it has values and a history */
    uint32_t peers[STATS_PEERS]; /* the series that a rerun must measure with it */
    size_t peer_count;
    SeriesVerdict verdict;

    /* Failures take over the verdict. What the other runs show is kept, for when those are accepted. */
    RunFailure failures[2];
    size_t failure_count;
    const SeriesVerdict *without_failures;
} SeriesState;

typedef struct {
    SeriesState *items; /* numbered as in the index */
    size_t count;
    SeriesIndex index;
} SeriesStates;

/* One state for each series that the candidate measured, with the status `new`. */
SeriesStates series_states_gather(Arena *arena, const JudgeInput *input);

SeriesState *series_states_find(SeriesStates *states, const Series *series); /* NULL if absent */

/* Finds the state, or adds one without runs. Adding moves the others. */
SeriesState *series_states_add(Arena *arena, SeriesStates *states, const Policy *policy,
                               const Series *series);

bool series_states_any_judged(const SeriesStates *states);

/* Whether any run has a result for it, even a failed one. */
bool series_state_is_measured(const SeriesState *state);

/* Makes the verdict that of a failure. */
void series_state_show_failure(SeriesState *state, const RunFailure *failure);

/* Whether every run has a number; a result may have only a digest. */
bool series_state_has_values(const SeriesState *state);

/* Times and rates, which a slow machine moves, as opposed to bytes, counts and scores. */
bool series_state_is_speed(const SeriesState *state);

/* There must be one. */
double series_state_newest_value(const SeriesState *state);

/* Whether moving either way counts against it. */
bool series_state_is_two_sided(const SeriesState *state);

/* As a share of the baseline; NaN where that has no meaning. */
double series_state_change(double baseline, double value);

/* Sets the verdict's baseline, and its change from that. */
void series_state_set_baseline(SeriesState *state, double baseline);

/* Records what one test found, unless another found worse. Returns whether it did. */
bool series_state_conclude(SeriesState *state, SeriesStatus status, Reason code, const char *reason);
