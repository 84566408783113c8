/*
 * The one JSON writer. Its output is always valid JSON in UTF-8, and its numbers read back exactly.
 *
 * Every value takes a key, which is NULL inside an array and at the top. A NULL string and a number that is
 * not finite are written as null.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/buffer.h"
#include "lib/base/pairs.h"

typedef struct {
    Buffer *out;
    int depth;
    int line_depth; /* members this deep or less start a line of their own; 0 keeps everything on one line */
    bool has_members; /* in the innermost open object or array */
} JsonWriter;

JsonWriter json_writer_new(Buffer *out, int line_depth);

void json_begin_object(JsonWriter *json, const char *key);
void json_end_object(JsonWriter *json);
void json_begin_array(JsonWriter *json, const char *key);
void json_end_array(JsonWriter *json);

/* Goes on in an outermost array to which another writer has written some items. */
void json_resume_array(JsonWriter *json);

/* A new writer inside an outermost object; and the end of that object and of the line. */
JsonWriter json_begin_document(Buffer *out, int line_depth);
void json_end_document(JsonWriter *json);

void json_write_string(JsonWriter *json, const char *key, const char *value);
void json_write_number(JsonWriter *json, const char *key, double value);

/* With all 17 digits, in a third of the time: for a computed number, which would seldom have fewer. */
void json_write_estimate(JsonWriter *json, const char *key, double value);

void json_write_integer(JsonWriter *json, const char *key, int64_t value);
void json_write_count(JsonWriter *json, const char *key, size_t count);
void json_write_bool(JsonWriter *json, const char *key, bool value);
void json_write_null(JsonWriter *json, const char *key);
void json_write_pairs(JsonWriter *json, const char *key, const Pairs *pairs);
void json_write_strings(JsonWriter *json, const char *key, const char *const *items, size_t count);
void json_write_numbers(JsonWriter *json, const char *key, const double *items, size_t count);

/* `text` must already be JSON. */
void json_write_raw(JsonWriter *json, const char *key, const char *text);
void json_write_raw_items(JsonWriter *json, const char *key, const Strings *items);
