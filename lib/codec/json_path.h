/* Paths into a JSON tree: `.key`, `["any key"]`, `[2]`, and `.*` or `[*]` for every member or item. */
#pragma once

#include "lib/codec/json.h"

typedef struct {
    const char *key; /* NULL for an index or a wildcard */
    int index;       /* -1 for a wildcard */
} JsonStep;

typedef struct {
    bool is_from_root; /* it began with '$' */
    JsonStep *steps;
    size_t count;
} JsonPath;

typedef struct {
    const cJSON **items;
    size_t count;
} JsonNodes;

bool json_path_parse(Arena *arena, const char *text, JsonPath *path, Error *error);

/* The nodes that the steps lead to from `start`, in the order of the document. */
JsonNodes json_path_find(Arena *arena, const JsonPath *path, const cJSON *start);
