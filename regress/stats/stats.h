/*
 * The statistical model, which the top of stats.c explains. Arrays go in, and for each series a status, an
 * effect with its interval and a reason code come out. It knows nothing of names, policies or sentences, so
 * another model needs only to fill in the same StatsResult.
 */
#pragma once

#include "lib/model/verdict.h"
#include "regress/stats/params.h"

/* One series in the base runs. The arrays are oldest first, and hold at most STATS_MOST_POINTS. */
typedef struct {
    const double *values;
    const size_t *runs;      /* rising numbers, which are equal where two series were measured together */
    const unsigned *runners; /* a number for each card; 0 where it is unknown */
    size_t count;            /* at least 1 */
    size_t shift;            /* the first point at a new level that was accepted, or 0 */
    const double *samples;   /* of the newest point */
    size_t sample_count;
    bool higher_is_better;
    bool has_direction;
    bool is_timing; /* a time or a rate, which a slow machine moves, and not a size or a count */
} StatsHistory;

/* One series in one run of the PR. */
typedef struct {
    double value;
    size_t run;       /* from 0, and equal where two series were measured together */
    unsigned runner;  /* numbered as in the history */
    unsigned machine; /* equal for runs that share a machine, even one without a name; 0 if unknown */
    unsigned build;   /* equal for runs of one build of the commit */
    bool needs_rerun; /* it may not decide alone, however slow it is */
} StatsRun;

typedef struct {
    StatsHistory history;
    const StatsRun *runs; /* in order, and at least one */
    size_t run_count;
    bool is_tested; /* if not, it gets only its baseline, and still serves as a peer */
    bool is_two_sided;
    double min_effect; /* a share of the baseline, or NaN */
} StatsSeries;

typedef struct {
    int max_runs;
    double false_alarms;
    size_t series_count; /* tested in the whole PR: each is one more chance of a false alarm */
} StatsBudget;

/* Values are in the series' unit, and shares are of the baseline. */
typedef struct {
    SeriesStatus status; /* regressed, suspect, improved or unchanged */
    Reason reason;
    double level;    /* of the history, on the runner of the first run */
    double baseline; /* that, on the runners of the runs that count */
    double value;
    double low; /* an interval for the value, had it been measured without noise */
    double high;
    double noise;
    double detectable;
    double recent;       /* the base run that excuses it, for REASON_BASE_MOVED */
    double oldest_level; /* where its history starts; NaN if that is short */
    bool is_constant;
    bool skips_newest;      /* its newest base runs were left out, as nearly everything was slower in them */
    bool is_too_noisy;      /* to show a change of VERDICT_BLIND_SPOT */
    const bool *is_counted; /* for each run, whether the status rests on it */
    uint32_t peers[STATS_PEERS]; /* the places of the series that a rerun must measure with it */
    size_t peer_count;
} StatsResult;

/* The share of innocent PRs that the budget's thresholds were measured to fail. */
double stats_false_alarms(const StatsParams *params, const StatsBudget *budget);

/* Whether the series repeats exactly, as sizes and counts do, so that it spends none of the budget. */
bool stats_is_constant(const StatsParams *params, const StatsHistory *history);

/* `series` were measured together, on one testbed. Returns a result for each. */
StatsResult *stats_compare(Arena *arena, const StatsParams *params, const StatsBudget *budget,
                           const StatsSeries *series, size_t count);
