/* The fit of a suite's history: each series as it was measured, and with the machine's effect taken out. */
#pragma once

#include "regress/stats/baseline.h"
#include "regress/stats/peers.h"
#include "regress/stats/runners.h"
#include "regress/stats/stats.h"

/* Positions are on `axis`, and less the runner's offset. */
typedef struct {
    Axis axis;
    RunnerOffsets runners;
    BaselineFit measured;
    bool is_constant; /* it repeats exactly, as sizes and counts do, so any step is real */
    double oldest_level;

    double suite_spike; /* the largest of any timing in the suite, since the next may strike this one */

    const Peers *peers;
    BaselineFit corrected[ESTIMATES]; /* if it has peers */
    double slowest_effect;            /* of the machine, in its history */

    /* For when it serves as a peer. */
    double peer_level; /* from which its residual is taken; NaN if it cannot serve */
    double lowest_residual;
} SeriesModel;

/* One model for each series. Base runs numbered `end` and later are left out. */
SeriesModel *model_fit(Arena *arena, const StatsParams *params, const StatsSeries *series, size_t count,
                       size_t end);
