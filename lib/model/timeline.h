/* A history by series, not by run: the values of each in order. Compact enough for ten million values. */
#pragma once

#include "lib/model/run.h"

typedef struct {
    Series series;
    double *values; /* finite, oldest first */
    uint32_t *runs; /* for each value, its run's place in the timeline */
    size_t count;
} SeriesHistory;

typedef struct {
    Runs runs; /* oldest first; only their origin and context count */
    SeriesHistory *histories;
    size_t series_count;
} Timeline;

void series_history_add(Arena *arena, SeriesHistory *history, size_t run, double value);

Timeline timeline_from_runs(Arena *arena, const Runs *runs);

/* The run that a history's value is from. */
const Run *timeline_run(const Timeline *timeline, const SeriesHistory *history, size_t index);
