/* What series are judged on. */
#pragma once

#include "lib/model/alert.h"
#include "lib/model/policy.h"
#include "lib/model/run.h"

/* An accepted regression that was merged: the series is at a new level from the first run of `commit` on. */
typedef struct {
    Series series;
    const char *commit;
} AcceptedShift;

typedef struct {
    const AcceptedShift *items;
    size_t count;
} AcceptedShifts;

typedef struct {
    const Policy *policy;

    /* Base runs, oldest first, of any testbed and suite. */
    Runs history;
    AcceptedShifts shifts;

    /*
     * Runs of the commit, in the order in which they came: all testbeds, suites, shards and reruns. A rerun
     * may hold only some series. RUN_PAIRED runs measure the base; every other kind counts as the PR.
     */
    Runs candidate;
    bool will_rerun; /* suspects can be measured again at once, so no first run need decide alone */

    const Run *golden; /* curves and values that the candidate must match on any testbed, or NULL */
    const SeriesLevels *reference; /* levels to measure drift from, or NULL for the start of the history */
} JudgeInput;
