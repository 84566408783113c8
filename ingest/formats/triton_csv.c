/* The CSV of Triton's perf_report: some columns of axes, then one for each provider. It has no signature. */
#include <math.h>
#include <string.h>

#include "ingest/format.h"
#include "ingest/metric_name.h"
#include "ingest/table.h"
#include "lib/core/number.h"

enum {
    ROWS_SNIFFED = 5
};

typedef struct {
    Table *table;
    bool is_axis[CSV_MOST_COLUMNS];
    const char *metrics[CSV_MOST_COLUMNS];
    const char *units[CSV_MOST_COLUMNS];
} Report;

static size_t width_of(const Csv *csv)
{
    size_t width = csv->count;
    while (width > 0 && !*csv->cells[width - 1])
        width--;
    return width;
}

/* Names, above rows of the same width that end in numbers. */
static bool is_header(const Csv *csv)
{
    size_t width = width_of(csv);
    for (size_t i = 0; i < width; i++) {
        if (numeral_is_number(csv->cells[i]) || (i > 0 && !*csv->cells[i]))
            return false;
    }
    Csv rows = csv_fork(csv);
    Error unused;
    size_t seen = 0;
    for (; width >= 2 && seen < ROWS_SNIFFED && csv_next(&rows, &unused) && rows.count > 0; seen++) {
        if (seen > 0 && rows.rest.size == 0)
            break;
        size_t filled = width_of(&rows);
        if (rows.count < width || filled < 2 || filled > width + (seen > 0) ||
            !(numeral_is_number(rows.cells[filled - 1]) || numeral_is_missing(rows.cells[filled - 1])))
            return seen > 0 && filled == 1 && *rows.cells[0] == '#';
    }
    return seen > 0;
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

/* Without units in the header, the axes are the first column and those after it that hold no fraction. */
static size_t guess_axis_count(const Table *table)
{
    size_t count = table->header.count - 1;
    Csv rows = csv_fork(&table->start);
    Error unused;
    while (csv_next(&rows, &unused) && rows.count > 0) {
        for (size_t i = 1; i < count && i < rows.count; i++)
            count = could_be_axis(rows.cells[i]) ? count : i;
    }
    return count;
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
    size_t count = 0;
    for (size_t i = header->count; i-- > 0;) {
        report->metrics[i] = metric_split_unit(source->arena, header->items[i], &report->units[i]);
        count = report->units[i] && i > 0 ? i : count;
    }
    if (count == 0 && given->count == 0) {
        count = guess_axis_count(report->table);
        source_warn(source, "read as a Triton report whose axes are %s; if not, set 'axes' in a 'read' rule",
                    strings_join(source->scratch, &(Strings){header->items, count}, ", "));
    }
    for (size_t i = 0; i < header->count; i++) {
        report->is_axis[i] = given->count > 0 ? strings_contain(given, header->items[i]) : i < count;
        report->table->is_number_column[i] = true;
    }
    return true;
}

static bool read_axes(Source *source, const Report *report, Pairs *params, Error *error)
{
    Table *table = report->table;
    Pair axes[CSV_MOST_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < table->header.count; i++) {
        const char *text = table->csv.cells[i];
        double value;
        char digits[NUMBER_TEXT_BYTES];
        if (!report->is_axis[i] || !*table->header.items[i])
            continue;
        if (numeral_is_number(text)) {
            if (!table_number(table, i, &value, error))
                return false;
            text = text_copy(source->scratch, number_format(value, digits));
        }
        axes[count++] = (Pair){table->header.items[i], text};
    }
    *params = pairs_from(source->scratch, axes, count);
    return true;
}

static bool read_row(Source *source, const Report *report, const char *name, Error *error)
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
