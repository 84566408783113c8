/*
 * Finds where accepted regressions entered a history. Pure.
 *
 * A squashed or rebased merge shares no commit with its PR, so the values tell: an accepted series has
 * shifted if its newest points, all measured after the PR's check, are nearer to the accepted value than to
 * the old level.
 */
#pragma once

#include "regress/judge.h"

typedef struct {
    SeriesVerdict finding;
    Timestamp checked_at;
} AcceptedFinding;

/* Sets the evidence's shifts from its history. Of a series' entries in `accepted`, the last counts. */
void shifts_find(Arena *arena, const AcceptedFinding *accepted, size_t count, Evidence *evidence);
