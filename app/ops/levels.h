/* The level, noise and smallest detectable change of each series, as a check would reckon them now. */
#pragma once

#include "lib/core/alert.h"
#include "lib/core/policy.h"
#include "lib/core/timeline.h"

/* `history` is what a check would be given. A series that is not in `timeline` is left out. */
Levels levels_measure(Arena *arena, const Runs *history, const Timeline *timeline, const Policy *policy);
