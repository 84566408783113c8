/* Where one series' history shifted. Pure. */
#pragma once

#include "lib/core/arena.h"

typedef struct {
    size_t index;  /* of the first value at the new level */
    double before; /* the levels on either side, in the values' unit */
    double after;
} Step;

typedef struct {
    Step *items; /* oldest first */
    size_t count;
} Steps;

/* `values` are finite and oldest first. Scratch memory is freed before it returns; only the steps are in
 * `arena`. */
Steps steps_find(Arena *arena, const double *values, size_t count);
