/*
 * The machine's share in each measurement. A slow runner, a hot card or a busy neighbour moves many series
 * together, so each series learns from the history which others move with it, and reads the state of the
 * machine off those peers. Its own value never enters its own share.
 */
#pragma once

#include <stddef.h>

/*
 * The closest peers tell the most, but if a PR speeds those up, the series seems to have fallen behind. The
 * cautious reading is the one that the slower of all its peers would give.
 */
typedef enum {
    READING_CLOSE,
    READING_CAUTIOUS,
    READINGS,
} Reading;

/* One series in a group that is measured together. NaN marks a run that did not measure it. */
typedef struct {
    double *residuals; /* distances from its level: one for each history run, then each candidate run */
    double *shares[READINGS]; /* filled in, laid out likewise; NaN where its peers cannot tell */
} MachineSeries;

/* Takes time in proportion to the number of series. Their order makes no difference. */
void machine_estimate(MachineSeries *series, size_t count, size_t history_runs, size_t candidate_runs);
