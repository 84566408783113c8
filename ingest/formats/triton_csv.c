/* The CSV of Triton's perf_report: some columns of axes, then one for each provider. It has no signature. */
#include <math.h>
#include <string.h>

#include "ingest/format.h"
#include "ingest/metric_name.h"
#include "ingest/table.h"
#include "lib/core/number.h"

typedef struct {
    Table *table;
    bool is_axis[CSV_MOST_COLUMNS];
    const char *metrics[CSV_MOST_COLUMNS];
    const char *units[CSV_MOST_COLUMNS];
    size_t first_line;
    bool was_number[CSV_MOST_COLUMNS]; /* in the first row */
} Report;

static bool names_speed(Arena *arena, const char *heading)
{
    const char *unit;
    metric_split_unit(arena, heading, &unit);
    return unit && unit_parse(arena, unit).better != BETTER_NONE;
}

static bool is_data(const Csv *row, size_t width, bool has_speed)
{
    size_t numbers = 0;
    for (size_t i = 0; i < row->count; i++)
        numbers += numeral_is_number(row->cells[i]);
    if (row->count < width || csv_width(row) > width)
        return false;
    const char *last = row->cells[width - 1];
    return has_speed ? numbers > 0 : numbers >= 2 && (numeral_is_number(last) || numeral_is_missing(last));
}

/* Names, above a row of the same width that holds numbers. */
static bool is_header(const Csv *csv)
{
    size_t width = csv_width(csv);
    bool has_speed = false;
    for (size_t i = 0; i < width; i++) {
        if (numeral_is_number(csv->cells[i]) || (i > 0 && numeral_is_missing(csv->cells[i])))
            return false;
        has_speed = has_speed || names_speed(csv->arena, csv->cells[i]);
    }
    Csv rows = csv_fork(csv);
    Error unused;
    return width >= 2 && csv_next(&rows, &unused) && is_data(&rows, width, has_speed);
}

static bool is_triton_csv(Bytes text)
{
    return table_exists(text, is_header);
}

/* Whether a cell is a number with a fraction. An axis has sizes, which print as 4096.000000, or words. */
static bool has_fraction(const char *cell)
{
    const char *mark = strpbrk(cell, ".,");
    return mark && numeral_is_number(cell) && mark[1 + strspn(mark + 1, "0")];
}

static bool could_be_axis(const char *cell)
{
    double value;
    return !has_fraction(cell) && *cell && !(number_parse(cell, &value) && !isfinite(value));
}

/* Marks the columns that hold no fraction, and are not headed by the unit of a time or a rate. */
static bool mark_possible_axes(Source *source, Report *report)
{
    const Strings *header = &report->table->header;
    bool has_speed = false;
    for (size_t i = 0; i < header->count; i++) {
        report->is_axis[i] = !names_speed(source->scratch, header->items[i]);
        has_speed = has_speed || !report->is_axis[i];
    }
    /* Before the first column with such a unit, even a column of fractions is an axis. */
    size_t first_unsure = has_speed ? 0 : 1;
    while (has_speed && report->is_axis[first_unsure])
        first_unsure++;
    /* An axis is named after an argument, so a later heading with brackets is a provider's. */
    for (size_t i = first_unsure; i < header->count; i++)
        report->is_axis[i] = report->is_axis[i] && !text_ends_with(header->items[i], ")");
    Csv rows = csv_fork(&report->table->start);
    Error unused;
    while (csv_next(&rows, &unused) && rows.count > 0) {
        for (size_t i = first_unsure; i < header->count && i < rows.count; i++)
            report->is_axis[i] = report->is_axis[i] && could_be_axis(rows.cells[i]);
    }
    return has_speed;
}

static void guess_axes(Source *source, Report *report)
{
    const Strings *header = &report->table->header;
    bool has_speed = mark_possible_axes(source, report);
    size_t leading = 0;
    while (leading + 1 < header->count && report->is_axis[leading])
        leading++;
    /* Triton puts the axes first. Where providers have units, a later column without one has been moved. */
    Strings axes = {0};
    for (size_t i = 0; i < header->count; i++) {
        report->is_axis[i] = i < leading || (report->is_axis[i] && has_speed && !report->units[i]);
        if (report->is_axis[i])
            strings_add(source->scratch, &axes, header->items[i]);
    }
    if (!has_speed || axes.count > leading)
        source_warn(source, "read as a Triton report whose axes are %s; if not, set 'axes' in a 'read' rule",
                    strings_join(source->scratch, &axes, ", "));
}

static bool find_axes(Source *source, Report *report, Error *error)
{
    const Strings *header = &report->table->header;
    const Strings *given = &source->rule.axes;
    for (size_t i = 0; i < given->count; i++) {
        if (!strings_contain(header, given->items[i]))
            return error_set(error, ERROR_INPUT, "the axis '%.100s' of benchgate.yml is not a column",
                             given->items[i]);
    }
    for (size_t i = 0; i < header->count; i++) {
        report->metrics[i] = metric_split_unit(source->arena, header->items[i], &report->units[i]);
        report->is_axis[i] = strings_contain(given, header->items[i]);
        report->table->is_number_column[i] = true;
    }
    if (given->count == 0)
        guess_axes(source, report);
    return true;
}

static bool read_axes(Source *source, Report *report, Pairs *params, Error *error)
{
    Table *table = report->table;
    Pair axes[CSV_MOST_COLUMNS];
    size_t count = 0;
    report->first_line = report->first_line > 0 ? report->first_line : source->line;
    for (size_t i = 0; i < table->header.count; i++) {
        const char *text = table->csv.cells[i];
        double value = NAN;
        char digits[NUMBER_TEXT_BYTES];
        if (!report->is_axis[i] || !*table->header.items[i])
            continue;
        if (numeral_is_number(text) && !table_number(table, i, &value, error))
            return false;
        bool is_number = isfinite(value);
        if (source->line == report->first_line)
            report->was_number[i] = is_number;
        if (report->was_number[i] != is_number)
            source_warn(source, "the axis '%.100s' has both numbers and words", table->header.items[i]);
        axes[count++] = (Pair){table->header.items[i],
                               is_number ? text_copy(source->scratch, number_format(value, digits)) : text};
    }
    *params = pairs_from(source->scratch, axes, count);
    return true;
}

static bool read_row(Source *source, Report *report, const char *name, Error *error)
{
    Table *table = report->table;
    Label label = {.benchmark = name, .is_unnamed = true};
    if (!read_axes(source, report, &label.params, error))
        return false;
    for (size_t i = 0; i < table->header.count; i++) {
        double value = NAN;
        if (report->is_axis[i])
            continue;
        if (!numeral_is_missing(table->csv.cells[i]) && !table_number(table, i, &value, error))
            return false;
        label.metric = report->metrics[i];
        label.unit = report->units[i];
        /* Triton's tutorials write NaN where a provider ran out of memory. */
        if (isnan(value))
            source_warn(source, "left out %.100s, which has no value here", label.metric);
        else if (!source_add_value(source, &label, value, error))
            return false;
    }
    return true;
}

static bool read_triton_csv(Source *source, Error *error)
{
    Report *report = arena_alloc(source->arena, sizeof *report);
    const char *name = text_equal(source->name, "-") ? "report" : source_stem(source->arena, source->name);
    report->table = table_open(source, is_header);
    if (!report->table)
        return error_set(error, ERROR_INPUT, "no header is followed by rows of numbers");
    if (!find_axes(source, report, error))
        return false;
    while (table_next(report->table, error)) {
        if (report->table->csv.count == 0)
            return true;
        if (!read_row(source, report, name, error))
            return false;
    }
    return false;
}

const Format FORMAT_TRITON_CSV = {
    .name = "triton-csv",
    .kind = FORMAT_LOOSE,
    .repeats = REPEATS_SAMPLES,
    .is_in_text = is_triton_csv,
    .read_text = read_triton_csv,
};
