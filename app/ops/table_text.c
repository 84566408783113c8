#include "app/ops/table_text.h"

#include <math.h>
#include <string.h>

#include "lib/core/json_writer.h"
#include "lib/core/name_index.h"
#include "lib/core/number.h"
#include "lib/core/timestamp.h"

/* Row 0 is the header. */
static const char *cell_text(const Table *table, size_t row, size_t column)
{
    return row == 0 ? table->columns[column].name
                    : table->cells.items[(row - 1) * table->column_count + column];
}

static size_t character_count(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0) != 0x80;
    return count;
}

static bool is_number(const Column *column)
{
    return column->type == COLUMN_NUMBER && !column->is_array;
}

static void write_aligned_row(Buffer *out, const Table *table, size_t row, const size_t *widths)
{
    size_t gap = 0; /* held back, so that no line ends in spaces */
    for (size_t column = 0; column < table->column_count; column++) {
        const char *text = text_printable(out->arena, text_or(cell_text(table, row, column), ""));
        size_t length = character_count(text);
        size_t padding = widths[column] > length ? widths[column] - length : 0;
        size_t before = is_number(&table->columns[column]) ? padding : 0;
        if (*text) {
            buffer_repeat(out, ' ', gap + before);
            buffer_add(out, text);
            gap = 0;
            padding -= before;
        }
        gap += padding + 2;
    }
    buffer_add_char(out, '\n');
}

void table_write_aligned(Buffer *out, const Table *table)
{
    /* One very long cell overflows its column, rather than pad every other row to its length. */
    enum {
        WIDEST_COLUMN = 100
    };
    size_t *widths = arena_array(out->arena, table->column_count, sizeof *widths);
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            size_t length = character_count(text_or(cell_text(table, row, column), ""));
            if (length > widths[column] && length <= WIDEST_COLUMN)
                widths[column] = length;
        }
    }

    write_aligned_row(out, table, 0, widths);
    for (size_t column = 0; column < table->column_count; column++) {
        buffer_repeat(out, ' ', column > 0 ? 2 : 0);
        buffer_repeat(out, '-', widths[column]);
    }
    buffer_add_char(out, '\n');
    for (size_t row = 1; row <= table->row_count; row++)
        write_aligned_row(out, table, row, widths);
}

/* Line breaks and tabs are data in CSV. Other control characters would only reach a terminal. */
static void write_csv_text(Buffer *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "\"\n\r\t");
        char *piece = text_slice(out->arena, text, plain);
        text_make_printable(piece);
        buffer_add(out, piece);
        text += plain;
        if (*text == '"')
            buffer_add_char(out, '"');
        if (*text)
            buffer_add_char(out, *text++);
    }
}

static void write_csv_cell(Buffer *out, const char *text)
{
    double number;
    bool is_plain_number = number_parse(text, &number) && *text != '+';
    bool is_formula = *text && strchr("=+-@\t\r", *text) && !is_plain_number;
    bool needs_quotes = !*text || strpbrk(text, "\",\n\r");
    buffer_add(out, needs_quotes ? "\"" : "");
    buffer_add(out, is_formula ? "'" : "");
    write_csv_text(out, text);
    buffer_add(out, needs_quotes ? "\"" : "");
}

void table_write_csv(Buffer *out, const Table *table)
{
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            const char *text = cell_text(table, row, column);
            if (column > 0)
                buffer_add_char(out, ',');
            if (text)
                write_csv_cell(out, text);
        }
        buffer_add_char(out, '\n');
    }
}

/* Numbers keep PostgreSQL's digits, which a double may not hold. NaN and infinity become strings. */
static void write_json_scalar(JsonWriter *json, const char *key, ColumnType type, const char *text)
{
    double number;
    Timestamp time;
    if (text &&
        (type == COLUMN_JSON || (type == COLUMN_NUMBER && number_parse(text, &number) && isfinite(number))))
        json_write_raw(json, key, text);
    else if (text && type == COLUMN_BOOL)
        json_write_bool(json, key, text_equal(text, "t"));
    else if (text && type == COLUMN_TIME && timestamp_parse(text, &time))
        json_write_string(json, key, timestamp_format(json->out->arena, time));
    else
        json_write_string(json, key, text);
}

/* One item of PostgreSQL's array syntax, or NULL for NULL. Leaves the cursor after it. */
static const char *take_array_item(Arena *arena, const char **cursor)
{
    const char *at = *cursor;
    if (*at != '"') {
        const char *item = text_slice(arena, at, strcspn(at, ",}"));
        *cursor += strlen(item);
        return text_equal(item, "NULL") ? NULL : item;
    }
    Buffer item = buffer_new(arena);
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1])
            at++;
        buffer_add_char(&item, *at);
    }
    *cursor = *at ? at + 1 : at;
    return item.data;
}

static void write_json_array(JsonWriter *json, const char *key, ColumnType type, const char *text)
{
    /* Bounds may come first, as in [0:1]={1,2}. */
    for (const char *at = strchrnul(text, '{'); *at;) {
        if (*at == '{') {
            json_begin_array(json, key);
            key = NULL;
        } else if (*at == '}') {
            json_end_array(json);
        } else if (*at != ',') {
            write_json_scalar(json, NULL, type, take_array_item(json->out->arena, &at));
            continue;
        }
        at++;
    }
}

/* Most JSON readers keep only one of two equal keys, so a repeated name gets a number. */
static const char **distinct_names(Arena *arena, const Table *table)
{
    NameIndex names = {0};
    for (size_t column = 0; column < table->column_count; column++) {
        const char *name = table->columns[column].name;
        for (int number = 2; name_index_add(arena, &names, name) != column; number++)
            name = text_format(arena, "%s_%d", table->columns[column].name, number);
    }
    return names.names;
}

void table_write_json(Buffer *out, const Table *table)
{
    const char **names = distinct_names(out->arena, table);
    JsonWriter json = json_writer_new(out, 1);
    json_begin_array(&json, NULL);
    for (size_t row = 1; row <= table->row_count; row++) {
        json_begin_object(&json, NULL);
        for (size_t column = 0; column < table->column_count; column++) {
            const char *text = cell_text(table, row, column);
            if (text && table->columns[column].is_array)
                write_json_array(&json, names[column], table->columns[column].type, text);
            else
                write_json_scalar(&json, names[column], table->columns[column].type, text);
        }
        json_end_object(&json);
    }
    json_end_array(&json);
    buffer_add_char(out, '\n');
}
