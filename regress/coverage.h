/* What the candidate should have brought and has not: suites, shards and series. */
#pragma once

#include "regress/track.h"

/* The suites and shards that have not come, in words. */
Strings coverage_awaited(Arena *arena, const Evidence *evidence);

/*
 * Adds a `missing` track for each series that a suite measured at its newest base commit and not now. A suite
 * that has not come, or not whole, misses nothing yet.
 */
void coverage_add_missing(Arena *arena, const Evidence *evidence, Tracks *tracks);
