/* Stored series. Only base runs fix a series' unit and direction; a unit that conflicts is refused. */
#pragma once

#include "lib/model/run.h"
#include "store/projects/projects.h"

typedef struct {
    int64_t id;    /* 0 if it is not stored. First, for key_compare_ids() */
    Series series; /* when it is loaded: under its present name, which has another id if it was renamed */
    bool is_fixed;
    bool has_no_value; /* on the way in: a failure or a digest, which says nothing of unit or direction */
} StoredSeries;

typedef struct {
    StoredSeries *items;
    size_t count;
} StoredSeriesList;

/*
 * Finds the id of each of these distinct series, adding those that are new, and leaves its stored unit and
 * direction in it. `base` is the origin of a base run, or NULL for a PR's. A direction that is set changes
 * only with a new commit of the project's busiest branch; another one gets a warning either way.
 */
bool series_find_or_add(const Project *project, StoredSeries *items, size_t count, const Origin *base,
                        Notes *warnings, Error *error);

/* All those that base runs have fixed, sorted by id. */
bool series_load_fixed(const Project *project, StoredSeriesList *list, Error *error);

/* A RowsReader for a StoredSeriesList. The columns are id, is_fixed, the six below, and current_id. */
void series_read_list(Query *query, void *output);

/* Lists the project's renames, so that a later one can be noticed. */
bool series_write_renames(const Project *project, Buffer *out, Error *error);

/* Takes the next six columns: testbed, benchmark, params as text, metric, unit, better. */
Series series_from_row(Query *query);

/* The error for a result in another unit than its series. Returns false. */
bool series_unit_conflict(Arena *arena, const Series *stored, const char *unit, Error *error);
