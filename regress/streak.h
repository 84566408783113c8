/*
 * From what each run showed to a status. A series regresses when `max_runs` runs in a row are bad, or one is
 * decisive. Nothing is averaged, so a worse run or a further one can never lift a regression.
 */
#pragma once

#include "regress/track.h"

/* What one run showed of one series. */
typedef struct {
    bool is_bad;
    bool is_decisive;      /* so bad that it needs no rerun, unless the run was disturbed */
    bool is_only_relative; /* bad next to its peers, yet no worse than its own level */
    bool is_run_slow;      /* nearly everything in the run was slower */
    bool stands_out;       /* bad by much more than that */
} Look;

typedef struct {
    SeriesStatus status; /* regressed, suspect or unchanged */
    size_t first;        /* the bad runs in a row that it rests on */
    size_t count;
    bool blames_runner; /* suspect, because one runner was slow at everything */
} Streak;

/*
 * `looks` has one item for each of the track's runs. One clean run clears a series unless `is_fixed_rule`,
 * under which a decisive run counts whenever it comes.
 */
Streak streak_decide(const Track *track, const Look *looks, int max_runs, bool is_fixed_rule);

/* "in each of 3 runs" */
const char *streak_describe_runs(Arena *arena, const Streak *streak);

/* A clause to end a reason with, or "" if none of the runs was disturbed. */
const char *streak_describe_disturbance(Arena *arena, const Track *track, const Streak *streak);
