/* What a policy would have said of a history. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t replayed; /* commits replayed as innocent PRs */
    size_t false_alarms;
} Backtest;
