#include "reports/table.h"

enum {
    GUTTER = 2
};

void table_add(Arena *arena, Table *table, const TableRow *row)
{
    table->rows = arena_grow(arena, table->rows, table->count + 1, sizeof *table->rows);
    TableRow *copy = &table->rows[table->count++];
    *copy = *row;
    for (size_t column = 0; table->alignment[column]; column++)
        copy->cells[column] = text_printable(arena, text_or(row->cells[column], ""));
}

void table_paint(Buffer *out, const char *code, const char *text)
{
    const char *printable = text_printable(out->arena, text);
    if (code)
        buffer_format(out, "\033[%sm%s\033[0m", code, printable);
    else
        buffer_add(out, printable);
}

static void write_row(Buffer *out, const Table *table, const TableRow *row, const size_t *widths)
{
    const bool is_heading = row == table->rows;
    size_t owed = 0; /* spaces are written late, so that no line ends in them */
    for (size_t column = 0; table->alignment[column]; column++) {
        const char *cell = row->cells[column];
        const size_t padding = widths[column] - text_width(cell);
        const bool is_right = table->alignment[column] == 'r';
        const char *colour = column == 0 ? row->colour : NULL;
        owed += is_right ? padding : 0;
        if (*cell) {
            buffer_repeat(out, ' ', owed);
            table_paint(out, table->has_colour ? (is_heading ? "2" : colour) : NULL, cell);
            owed = 0;
        }
        owed += (is_right ? 0 : padding) + GUTTER;
    }
    buffer_add_char(out, '\n');
    if (!text_is_empty(row->detail)) {
        buffer_repeat(out, ' ', widths[0] + GUTTER);
        table_paint(out, table->has_colour ? "2" : NULL, row->detail);
        buffer_add_char(out, '\n');
    }
}

void table_write(Buffer *out, const Table *table)
{
    size_t widths[TABLE_MOST_COLUMNS] = {0};
    for (size_t i = 0; i < table->count; i++) {
        for (size_t column = 0; table->alignment[column]; column++) {
            const size_t width = text_width(table->rows[i].cells[column]);
            widths[column] = width > widths[column] ? width : widths[column];
        }
    }
    for (size_t i = 0; i < table->count; i++)
        write_row(out, table, &table->rows[i], widths);
}
