/*
 * The machine's effect on a measurement, as a series' peers show it. A slow runner, a hot card or a busy
 * neighbour moves many series together. A series' own value never enters its own estimate.
 */
#pragma once

#include "regress/stats/params.h"

typedef struct {
    size_t series;
    double slope;
    double weight;
} Peer;

typedef struct {
    Peer items[STATS_PEERS]; /* best first */
    size_t count;
} Peers;

/* Each series' distance from its level in each base run, or NaN. Floats, since a suite may have millions. */
typedef struct {
    float *cells; /* one series after another */
    size_t runs;
    size_t series_count;
} Residuals;

/* Takes time in proportion to the number of series. Their order makes no difference. */
void peers_find(const StatsParams *params, const Residuals *residuals, Peers *peers);

/*
 * The closest peers tell the most, but if a PR speeds those up, the series seems to have fallen behind. So
 * there is also the estimate that the slower of all its peers would give.
 */
typedef enum {
    ESTIMATE_CLOSE,
    ESTIMATE_CAUTIOUS,
    ESTIMATES,
} Estimate;

typedef struct {
    double by[ESTIMATES];
} MachineEffect;

/* From each peer's residual in one run. NaN unless those that were measured hold over half of the weight. */
MachineEffect peers_estimate(const StatsParams *params, const Peers *peers,
                             const double residuals[STATS_PEERS]);

/* How many of the best peers a run must measure for that estimate. */
size_t peers_needed(const StatsParams *params, const Peers *peers);
