/* Spreads store.result over the workers of a Citus cluster, by series. The other tables stay on its
 * coordinator. */
#pragma once

#include "store/store.h"

typedef struct {
    bool is_new; /* else the results were distributed already */
    int shards;
    int nodes;               /* that hold them */
    bool has_open_functions; /* any role can call Citus's own, and only a superuser can change that */
} Distribution;

/* In one transaction, for which every other operation waits. Safe to repeat. */
bool distribute_results(Arena *arena, Store *store, Distribution *distribution, Error *error);
