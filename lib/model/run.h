/* A run: one measurement of one commit. Everything in it lives in the arena that it was built in. */
#pragma once

#include <stdint.h>

#include "lib/base/timestamp.h"
#include "lib/model/series.h"

/* One series in one run. */
typedef struct {
    Series series;
    double value;          /* finite, in the series' unit; NaN only beside an `error` or a `digest` */
    const double *samples; /* finite, except that a curve may hold NaN and infinities */
    size_t sample_count;
    const int64_t *steps; /* if set, one for each sample, ascending: the samples are a curve */
    const char *digest;   /* of an output that must not change, or NULL */
    const char *error;    /* why the benchmark failed, or NULL */
    Pairs context;        /* what held for this result alone, such as throttling */
} Result;

typedef enum {
    RUN_BASE,   /* of a branch: it enters that branch's history */
    RUN_PR,     /* of a pull request or merge queue: it is judged, and never enters a history */
    RUN_PAIRED, /* of a PR's base, measured beside one of its runs: it never enters a history either */
    RUN_BISECT, /* made in search of a commit, perhaps on an unlike machine: not in a history */
} RunKind;

/* Where a run came from. What is unknown is NULL or 0. */
typedef struct {
    RunKind kind;
    const char *commit;      /* the one built */
    const char *head_commit; /* the one reported on */
    const char *base_commit;
    const char *branch;
    const char *base_branch;
    int64_t pr;
    const char *suite;
    int shard; /* from 1 */
    int shard_count;
    const char *job; /* the CI job, with its attempt */
    int rerun;       /* 0 for a job's first run. A paired run shares job and number with its PR run */
    Timestamp commit_time;
    Timestamp time; /* of the measurement */
} Origin;

typedef struct {
    int64_t id; /* in the store; 0 if it did not come from there */
    Origin origin;
    Pairs context;
    Result *results; /* no series twice */
    size_t result_count;

    /*
     * Set only in the runs of a stored history, which would otherwise take fifteen times the memory.
     * `results` is then shared with other runs and has only the series, and the values are here,
     * `value_stride` apart. The other runs' values lie between, so that a series' history needs no copy. See
     * run_value().
     */
    const double *values;
    size_t value_stride;
} Run;

typedef struct {
    Run *items;
    size_t count;
} Runs;

enum {
    RUN_USUAL_PAIRS = 40,
    RUN_MOST_PAIRS = 200,
};

/* The smallest slowdown that matters to pairs that settle the doubts of a check, unless it is given. */
#define RUN_USUAL_RESOLVE 0.05

/* Where a run stands in an experiment, which is the pairs of base and PR that one command measures. */
typedef struct {
    const char *experiment;
    int pair;          /* from 1 */
    int planned;       /* how many there would be at most, as that was known before this one */
    double resolve;    /* the smallest slowdown that matters, as a fraction */
    bool is_announced; /* the run's context says all this, which is otherwise assumed from its origin */
} PairPlan;

/*
 * Over dozens of runs a flaky benchmark goes wrong now and then on both sides. These say whether the PR's
 * count of such runs is too high for chance, and whether it is high enough that more pairs should tell.
 */
bool pair_faults_blame_pr(size_t of_pr, size_t of_base);
bool pair_faults_need_more(size_t of_pr, size_t of_base, size_t pairs);

PairPlan pair_plan_of(const Run *run);
Pairs pair_plan_context(Arena *arena, const PairPlan *plan);

/* A suite on a testbed, and how many of the last PRs ran it there. */
typedef struct {
    const char *suite; /* "" for none */
    const char *testbed;
    size_t prs;
} PrSuite;

typedef struct {
    const PrSuite *items;
    size_t count;
    size_t prs; /* how many were looked at */
} PrSuites;

const char *run_kind_name(RunKind kind);
bool run_kind_parse(const char *name, RunKind *kind);

/* For people: a hash's first seven digits, or any other name whole. */
const char *commit_abbreviate(Arena *arena, const char *commit);

/* These copy the struct and return the copy, which is valid until the next call. */
Result *run_add_result(Arena *arena, Run *run, const Result *result);
Run *runs_add(Arena *arena, Runs *runs, const Run *run);

/* The value of a result, in a run of either form. */
static inline const double *run_value_address(const Run *run, size_t number)
{
    return run->values ? &run->values[number * run->value_stride] : &run->results[number].value;
}

static inline double run_value(const Run *run, size_t number)
{
    return *run_value_address(run, number);
}

/* If the run shares its results, gives it its own, with their values. */
void run_own_results(Arena *arena, Run *run);

bool run_shares_series(const Run *run, SeriesIndex *index);

/* The verdict reads only a run's runner. Gives a run without one the one that its results all name. */
void runner_take_from_results(Arena *arena, Run *run);

/* Whether the run, or any of its results, names one. */
bool runner_is_named(const Run *run);

/* The context keys that the verdict understands. Of any other key, it only names a change. */

/* Of a run. A change between the history and the PR is named in the verdict. */
#define CONTEXT_DRIVER "driver"
#define CONTEXT_IMAGE "image"
#define CONTEXT_CLOCK "clock"
#define CONTEXT_POWER_LIMIT "power_limit"

/* Of a run: the card's UUID, or CI's name for the machine. Never a host name, which a container makes up. */
#define CONTEXT_RUNNER "runner"

/* Of a run: the host name, where a harness gives one. */
#define CONTEXT_HOST "host"

/* Of a run: it was filtered on purpose, so what it lacks is not missing. */
#define CONTEXT_PARTIAL "partial"

/* Of a run from another tool's history, which did not keep the params that the harness gives. */
#define CONTEXT_LACKS_PARAMS "lacks_params"

/* Of a PR's run: the base's config could not read its files, so the PR's own did, which may rescale them. */
#define CONTEXT_READ_BY_OWN_CONFIG "read_by_own_config"

/* Of a run or of one result. Either marks the measurement as disturbed. */
#define CONTEXT_THROTTLED "throttled"             /* the reasons; absent when there were none */
#define CONTEXT_OTHER_PROCESSES "other_processes" /* how many shared the card; absent when unknown */

/* Of both runs of a pair: its PairPlan. */
#define CONTEXT_EXPERIMENT "ab_experiment"
#define CONTEXT_PAIR "ab_pair"
#define CONTEXT_PLANNED_PAIRS "ab_planned_pairs"
#define CONTEXT_RESOLVE "ab_resolve"
