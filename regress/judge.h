/* The one judging function, behind `compare`, `check` and `backtest`. Pure: equal input, equal verdict. */
#pragma once

#include "lib/core/policy.h"
#include "lib/core/run.h"
#include "lib/core/verdict.h"

/* Recorded with each stored check. Raise it when the same input can give another verdict. */
enum {
    JUDGE_ENGINE_VERSION = 1
};

/* How many of a series' newest points are used. */
enum {
    JUDGE_HISTORY_POINTS = 100
};

/* Only a series with fewer points than this needs the samples of its history. */
enum {
    JUDGE_POINTS_WITHOUT_SAMPLES = 10
};

/* Someone with write access accepted this series' regression, up to its size. */
typedef struct {
    Series series;
    SeriesStatus status; /* what it was: regressed, suspect, failed or missing */
    double change;       /* as in SeriesVerdict; NaN if it had no size */
    const char *by;
    const char *reason;
} Acceptance;

typedef struct {
    const Policy *policy;

    /* Base runs, oldest first, of any testbed and suite. */
    Runs history;

    /*
     * Every run of the commit, in the order in which they came: all testbeds, suites, shards and reruns. A
     * rerun may hold only some series. RUN_PAIRED runs measure the base; every other kind counts as the PR.
     */
    Runs candidate;

    /* Curves and values that the candidate must match, or NULL. Their testbed is not compared. */
    const Run *golden;

    /* The regressed and failed series of this commit's earlier checks. They stand until accepted. */
    const SeriesVerdict *standing;
    size_t standing_count;

    const Acceptance *acceptances;
    size_t acceptance_count;

    /*
     * The accepted regressions of PRs merged into this history: the series is at a new level from the first
     * history run of `commit` on, however few points it has there.
     */
    const struct AcceptedShift {
        Series series;
        const char *commit;
    } * shifts;
    size_t shift_count;

    /* Suites and shards yet to come make the verdict pending, or, when `is_final`, fail. */
    Strings expected_suites;
    bool is_final;

    /* The project has no history at all, so that `no-baseline` exits 0 unless the policy says fail. */
    bool is_first_use;
} Evidence;

void judge(Arena *arena, const Evidence *evidence, Verdict *verdict);
