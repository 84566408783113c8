/* Phrases that the reasons share. */
#pragma once

#include "regress/track.h"

/* "12% slower", "3% lower", or "5 B instead of 0 B" where a percentage would hide the change. */
const char *wording_change(Arena *arena, const Series *series, double baseline, double value);

/* With its unit, and with as many digits as tell it from `other`. */
const char *wording_value(Arena *arena, const Series *series, double value, double other);

/* "gemm m=4096 (time)" */
const char *wording_series(Arena *arena, const Series *series);
