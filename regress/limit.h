/* Where a run stops being noise. The thresholds that spend the false-alarm budget are all in limit.c. */
#pragma once

#include "regress/model.h"

typedef struct {
    const struct Tuning *tuning;
    double threshold; /* in units of noise */
    int max_runs;
} Strictness;

/* `series` is how many are tested for this PR: each is one more chance of a false alarm. */
Strictness limit_strictness(const Policy *policy, size_t series);

/* The share of innocent PRs that those thresholds are set to fail. */
double limit_false_alarms(const Policy *policy);

/* Positions on the model's axis, for one run. */
typedef struct {
    double reference;      /* the level, or the base measured beside it */
    double worse;          /* beyond this the run is bad */
    double decisive;       /* and beyond this it needs no rerun */
    double better;         /* short of this it is an improvement */
    double clearly_better; /* likewise, when there are too few runs to confirm it */
    double detectable;     /* `worse`, had the machine run at its usual speed */
} Limits;

Limits limit_for_run(Arena *scratch, const Model *model, size_t run, Strictness strictness);
