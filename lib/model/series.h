/* A series, and its identity: testbed, benchmark, params and metric. Unit and direction are not identity. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/buffer.h"
#include "lib/base/name_index.h"
#include "lib/base/pairs.h"

#define DEFAULT_TESTBED "default"

typedef enum {
    BETTER_NONE, /* unknown or meaningless; such a series never gates on its own */
    BETTER_LOWER,
    BETTER_HIGHER,
} Better;

const char *better_name(Better better);
bool better_parse(const char *name, Better *better);

/* No string is NULL once a run has been read. */
typedef struct {
    const char *testbed;
    const char *benchmark;
    Pairs params;
    const char *metric;
    const char *unit; /* a base unit; see units.h */
    Better better;
    int64_t id; /* in the store, under this name; 0 if it did not come from there */
} Series;

/*
 * The canonical name, on one line: `testbed|benchmark|key=value,key=value|metric`.
 *
 * A backslash escapes '\' and '|', and within params also ',' and '='. Line breaks are `\n` and `\r`.
 * Stored series are keyed by a hash of this text, so it can never change.
 */
void series_write_name(Buffer *out, const Series *series);
char *series_name(Arena *arena, const Series *series);

/* The reverse; leaves unit and direction unset. False if `name` is not a canonical name. */
bool series_parse_name(Arena *arena, const char *name, Series *series);

/* Unescapes a name up to the first bare character of `stops`, and leaves the cursor on that. */
const char *series_take_field(Arena *arena, const char **cursor, const char *stops);

/* By identity, as comparing canonical names would, but without making them. */
bool series_equal(const Series *a, const Series *b);

/* For people: `gemm dtype=bf16 m=4096`. Not escaped for any medium. */
char *series_label(Arena *arena, const Series *series);

/* Numbers distinct series 0, 1, 2... in the order in which they are first seen. */
typedef struct {
    NameIndex names; /* canonical names; `names.count` is the number of series */
    Buffer scratch;
} SeriesIndex;

SeriesIndex series_index_new(Arena *arena);
size_t series_index_add(SeriesIndex *index, const Series *series);
bool series_index_find(SeriesIndex *index, const Series *series, size_t *number); /* `number` may be NULL */
