#include "lib/base/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/number.h"

JsonWriter json_writer_new(Buffer *out, int line_depth)
{
    return (JsonWriter){.out = out, .line_depth = line_depth};
}

static size_t plain_prefix(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' && text[length] != '\\')
        length++;
    return length;
}

/* Writes the character that plain_prefix() stopped at, and returns its length. */
static size_t write_special(Buffer *out, const char *text)
{
    uint32_t code_point;
    size_t length = text_decode_utf8(text, strnlen(text, 4), &code_point);
    if (length == 0) {
        buffer_add(out, "\\ufffd");
        return 1;
    }
    if (code_point == '"' || code_point == '\\')
        buffer_format(out, "\\%c", *text);
    else if (code_point == '\n')
        buffer_add(out, "\\n");
    else if (code_point < 0xA0) /* every control character, so that JSON is safe on a terminal */
        buffer_format(out, "\\u%04" PRIx32, code_point);
    else
        buffer_add_bytes(out, text, length);
    return length;
}

static void write_quoted(Buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    while (*text) {
        size_t plain = plain_prefix(text);
        buffer_add_bytes(out, text, plain);
        text += plain;
        if (*text)
            text += write_special(out, text);
    }
    buffer_add_char(out, '"');
}

static void start_line(JsonWriter *json, int depth)
{
    buffer_add_char(json->out, '\n');
    buffer_repeat(json->out, ' ', 2 * (size_t)depth);
}

static void begin_member(JsonWriter *json, const char *key)
{
    if (json->depth > 0 && json->has_members)
        buffer_add_char(json->out, ',');
    if (json->depth > 0 && json->depth <= json->line_depth)
        start_line(json, json->depth);
    else if (json->depth > 0 && json->has_members)
        buffer_add_char(json->out, ' ');
    json->has_members = true;
    if (key) {
        write_quoted(json->out, key);
        buffer_add(json->out, ": ");
    }
}

static void open_container(JsonWriter *json, const char *key, char bracket)
{
    begin_member(json, key);
    buffer_add_char(json->out, bracket);
    json->depth++;
    json->has_members = false;
}

static void close_container(JsonWriter *json, char bracket)
{
    if (json->has_members && json->depth <= json->line_depth)
        start_line(json, json->depth - 1);
    buffer_add_char(json->out, bracket);
    json->depth--;
    json->has_members = true;
}

void json_begin_object(JsonWriter *json, const char *key)
{
    open_container(json, key, '{');
}

void json_end_object(JsonWriter *json)
{
    close_container(json, '}');
}

JsonWriter json_begin_document(Buffer *out, int line_depth)
{
    JsonWriter json = json_writer_new(out, line_depth);
    json_begin_object(&json, NULL);
    return json;
}

void json_end_document(JsonWriter *json)
{
    json_end_object(json);
    buffer_add_char(json->out, '\n');
}

void json_begin_array(JsonWriter *json, const char *key)
{
    open_container(json, key, '[');
}

void json_resume_array(JsonWriter *json)
{
    json->depth = 1;
    json->has_members = true;
}

void json_end_array(JsonWriter *json)
{
    close_container(json, ']');
}

void json_write_raw(JsonWriter *json, const char *key, const char *text)
{
    begin_member(json, key);
    buffer_add(json->out, text);
}

void json_write_raw_items(JsonWriter *json, const char *key, const Strings *items)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < items->count; i++)
        json_write_raw(json, NULL, items->items[i]);
    json_end_array(json);
}

void json_write_null(JsonWriter *json, const char *key)
{
    json_write_raw(json, key, "null");
}

void json_write_string(JsonWriter *json, const char *key, const char *value)
{
    if (!value) {
        json_write_null(json, key);
        return;
    }
    begin_member(json, key);
    write_quoted(json->out, value);
}

void json_write_number(JsonWriter *json, const char *key, double value)
{
    char text[NUMBER_TEXT_BYTES];
    json_write_raw(json, key, isfinite(value) ? number_format(value, text) : "null");
}

void json_write_estimate(JsonWriter *json, const char *key, double value)
{
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%.17g", value);
    json_write_raw(json, key, isfinite(value) ? text : "null");
}

void json_write_integer(JsonWriter *json, const char *key, int64_t value)
{
    begin_member(json, key);
    buffer_format(json->out, "%" PRId64, value);
}

void json_write_count(JsonWriter *json, const char *key, size_t count)
{
    json_write_integer(json, key, (int64_t)count);
}

void json_write_bool(JsonWriter *json, const char *key, bool value)
{
    json_write_raw(json, key, value ? "true" : "false");
}

void json_write_pairs(JsonWriter *json, const char *key, const Pairs *pairs)
{
    json_begin_object(json, key);
    for (size_t i = 0; i < pairs->count; i++)
        json_write_string(json, pairs->items[i].key, pairs->items[i].value);
    json_end_object(json);
}

void json_write_strings(JsonWriter *json, const char *key, const char *const *items, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_write_string(json, NULL, items[i]);
    json_end_array(json);
}

void json_write_numbers(JsonWriter *json, const char *key, const double *items, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_write_number(json, NULL, items[i]);
    json_end_array(json);
}
