/*
 * Every number that the model was tuned with. Real noise has tails far too heavy for a textbook distribution,
 * so they are measured rather than derived: docs/measurements.md has the histories and the method, and
 * tests/accuracy scores a change to them.
 *
 * Sizes are on the axis of axis.h, where 0.01 is about 1%. A name that ends in `sigmas` counts units of
 * noise.
 */
#pragma once

#include <stddef.h>

/* These size arrays, so they are fixed. */
enum {
    STATS_MOST_POINTS = 100, /* of a series' history */
    STATS_FEW_POINTS = 10,   /* with fewer, the noise is partly taken from samples, or assumed */
    STATS_LEVEL_POINTS = 5,  /* the fewest that give a level to measure drift from */
    STATS_PEERS = 8,
    STATS_RATES = 5,
};

/* A false-alarm rate, and the factor on the thresholds that was measured to give it. */
typedef struct {
    double false_alarms;
    double factor;
} MeasuredRate;

typedef struct {
    double slow_sigmas;  /* beyond this a run makes a suspect */
    double clean_sigmas; /* and up to this it clears one */
    double series_power; /* both grow as the number of series to this power */
    double spike_weight; /* with few runs, only a series' past spikes tell a spike from a regression */
    double least_noise;  /* no series is trusted to be quieter than this */
    double overspend;    /* the false alarms that are aimed for, over the policy's budget */
    MeasuredRate rates[STATS_RATES]; /* rising; nothing outside them is on offer */
} Thresholds;

typedef struct {
    /* Noise. */
    size_t noise_points;
    double noise_quantile;  /* of the jumps from one point to the next */
    double noise_factor;    /* from that jump to a standard deviation */
    size_t noise_steps;     /* lasting steps that are left out, so that a plateau is not noise */
    double noise_step_size; /* in median jumps */
    double noise_cap; /* the most that the quantile may be, in median jumps, however many steps there were */
    double noise_floor;
    double doubling_points;    /* the variance is doubled at this many points */
    double noise_between_runs; /* which samples cannot show */
    double noise_unknown;      /* assumed where there are no samples either */
    size_t fewest_samples;

    /* Level. */
    size_t level_points;
    size_t recent_points; /* a run must be worse than all of these */
    double step_sigmas;   /* two points this far from the level are a new one */
    double left_sigmas;   /* a recent point this far above the newest two is at a level that was left */
    size_t lone_spikes;   /* unless the series has gone there for a single run this often, or */
    size_t dip_points;    /* for a speed-up, has dipped for a single run within this many points */
    double newest_share;  /* of the newest point's jump: a run that is this much lower is not at its level */
    size_t constant_counts;  /* equal points after which a size or a count is taken to be exact */
    size_t constant_timings; /* a time needs more, since a coarse clock repeats itself too */

    /* Runners. */
    size_t runner_points;   /* on a runner, before its level can be learnt */
    size_t runner_switches; /* and changes to or from it */
    double runner_gain;     /* the levels must shrink the jumps at those changes to this share */
    double runner_jumps;    /* and those jumps must be this many times what is then the median one */

    /* Peers. */
    int peer_passes;
    size_t peer_points;      /* correlations over fewer are mostly chance */
    double peer_clip_sigmas; /* one shared spike must not make two series peers */
    double peer_correlation; /* the least that is of use */
    double peer_twin;        /* a little over 1, which keeps the weight of a perfect twin finite */
    double peer_trim;        /* of the weight at each end */
    double peer_overfit;     /* peers chosen on n points explain less of the next: this much noise, over n */
    double peer_gain_sigmas; /* a peer this far below its lowest ever was made faster by the PR */
    double cautious_quantile;
    double cautious_share; /* of the threshold, since the cautious estimate only has to concur */
    size_t rerun_peers;    /* the fewest that a rerun measures, so that one of them cannot mislead it */

    /* Runs in which nearly everything is slower. */
    size_t slow_run_timings;
    double slow_run_share; /* of the timings */
    double slow_run_part;  /* of the median slowdown, which each of those must show */
    double slow_run_least;
    double slow_run_spread; /* a slow machine hits some series harder, up to this many times the median */
    size_t odd_base_runs;   /* the most that are left out */
    double odd_base_least;
    double odd_base_return; /* of their slowdown, the most that the PR may keep */

    /* Limits. */
    Thresholds thresholds[3]; /* for a `max_runs` of 1, 2, and 3 or more */
    double tuned_series;
    double slack; /* unrelated commits move even the quietest timing this much, through code layout */
    double decisive_step;
    double decisive_spikes; /* times the largest spike of any timing in the suite */
    double decisive_sigmas;
    size_t decisive_points;

    /* What is reported. */
    double improvement_factor; /* an improvement that reruns have not confirmed must be this much clearer */
    double implausible_factor;
    double notable_sigmas; /* a series that passes this far from its level is owed a reason */
    double notable_change;
    double interval_sigmas;
} StatsParams;

extern const StatsParams STATS_PARAMS;
