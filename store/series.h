/* Stored series. Only base runs fix a series' unit and direction; a unit that conflicts with a fixed one is
 * refused. */
#pragma once

#include "lib/core/series.h"
#include "store/projects.h"

typedef struct {
    Series series;
    int64_t id; /* 0 if it is not stored */
    bool is_fixed;
} StoredSeries;

/* Finds the id of each of these distinct series, and leaves its stored unit and direction in it. */
bool series_find(const Project *project, StoredSeries *items, size_t count, Error *error);

/* Likewise, adding those that are new. A direction that changes or is overruled gets a warning. */
bool series_find_or_add(const Project *project, StoredSeries *items, size_t count, bool is_base,
                        Notes *warnings, Error *error);

/* The series with these ids, which may repeat, sorted by id. */
bool series_load(const Project *project, const int64_t *ids, size_t id_count, StoredSeries **items,
                 size_t *count, Error *error);

/* Takes the next six columns: testbed, benchmark, params as text, metric, unit, better. */
Series series_from_row(Query *query);

/* The error for a result in another unit than its series. Returns false. */
bool series_unit_conflict(Arena *arena, const Series *stored, const char *unit, Error *error);
