/* The output of nccl-tests and rccl-tests: one or more tables, among launchers' and NCCL's own output. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ingest/format.h"
#include "ingest/formats/nccl_table.h"
#include "ingest/names.h"

enum {
    MOST_WORDS = 40,
    SAMPLES_PER_ROW = 6,
};

/* Bandwidths have two decimals, so below this they are too coarse to compare, and the time stands alone. */
static const double LEAST_BANDWIDTH = 0.1;

typedef struct {
    const char *collective; /* from the banner */
    const char *command;    /* the last line that mentions a test program */
    size_t prefix_words;    /* that a launcher or a log puts before each line */
    Strings gpus;
    NameIndex hosts;
    const char *testbed; /* of `gpus`, once a table has used them */
    const char *graph;

    bool awaits_table; /* a test has started, and has not yet printed its header */
    bool is_open;
    NcclLayout layout;
    bool counts_wrong;
    bool is_in_place_only; /* rccl-tests can leave out the first half */
    bool has_cpu_time;     /* in place of the time, under -C 1 */
    bool is_out_of_bounds;
    NcclRow *rows;
    size_t row_count;
} Test;

static bool is_header(const char *line)
{
    const char *size = strstr(line, " size ");
    return size && strstr(size, " count ") && strstr(size, " algbw ") && strstr(size, " busbw");
}

static bool is_nccl_tests(Bytes text)
{
    return log_lines_any(text, "busbw", is_header);
}

/* The one collective that the rows allow; else the first of them in the command or the file's name. */
static const char *collective_of(Source *source, const Test *test)
{
    Arena *arena = source->scratch;
    NcclRow last = test->row_count > 0 ? test->rows[test->row_count - 1] : (NcclRow){0};
    Strings possible = text_split(arena, nccl_possible_collectives(&last, test->gpus.count), ' ');
    if (test->collective || possible.count == 1)
        return text_or(test->collective, possible.items[0]);
    const char *hints[] = {text_or(test->command, ""), source_stem(arena, source->name)};
    for (size_t hint = 0; hint < sizeof hints / sizeof *hints; hint++) {
        const char *squeezed = names_squeeze(arena, hints[hint]);
        for (size_t i = 0; i < possible.count; i++) {
            if (strstr(squeezed, names_squeeze(arena, possible.items[i])))
                return possible.items[i];
        }
    }
    return NULL;
}

/* The label lives in `source->arena`. */
static Label label_of(Source *source, const Test *test)
{
    Arena *arena = source->arena;
    const char *collective = collective_of(source, test);
    Label label = {.testbed = test->testbed,
                   .benchmark = text_copy(arena, text_or(collective, "collective")),
                   .is_unnamed = !test->collective};
    if (test->gpus.count > 0) {
        label_set(arena, &label, "ranks", text_format(arena, "%zu", test->gpus.count));
        label_set(arena, &label, "nodes", text_format(arena, "%zu", test->hosts.count));
    }
    label_set(arena, &label, "graph", test->graph);
    if (collective || test->row_count == 0)
        return label;
    if (!source->rule.benchmark)
        source_warn(source, "nothing shows which collective this is; name it with --benchmark");
    size_t position =
        source_count(source, text_format(source->scratch, "unnamed table from %" PRId64, test->rows[0].size));
    if (position > 1)
        label_set(arena, &label, "table", text_format(arena, "%zu", position));
    return label;
}

static bool add_bandwidth(Source *source, Label label, const char *metric, double value, Error *error)
{
    label.metric = metric;
    label.unit = "GB/s";
    label.direction = DIRECTION_HIGHER;
    return value < LEAST_BANDWIDTH || source_add_value(source, &label, value, error);
}

static bool add_row(Source *source, const Test *test, const NcclRow *row, Label label, Error *error)
{
    Arena *arena = source->scratch;
    label_set(arena, &label, "size", text_format(arena, "%" PRId64, row->size));
    label_set(arena, &label, "type", row->type);
    label_set(arena, &label, "redop", row->redop);
    if (row->root >= 0)
        label_set(arena, &label, "root", text_format(arena, "%d", row->root));
    label.metric = test->has_cpu_time ? "cputime" : "time";
    label.unit = "us";
    label.direction = DIRECTION_LOWER;
    if (row->half_count == 0)
        return source_add_failure(source, &label, "the row has no numbers", error);
    for (size_t i = 0; i < row->half_count; i++) {
        const NcclHalf *half = &row->halves[i];
        Measurement time = {.value = half->time};
        if (test->counts_wrong && half->check > 0)
            time.error = text_format(arena, "%.0f elements were wrong", half->check);
        label_set(arena, &label, "placement",
                  i == 0 && !test->is_in_place_only ? "out-of-place" : "in-place");
        if (!source_add(source, &label, &time, error) ||
            !add_bandwidth(source, label, "algbw", half->algbw, error) ||
            !add_bandwidth(source, label, "busbw", half->busbw, error))
            return false;
    }
    return true;
}

/* `average` is from the footer, and NaN if the table has none. */
static bool close_table(Source *source, Test *test, double average, Error *error)
{
    if (!test->is_open)
        return true;
    test->testbed = test->testbed ? test->testbed : names_testbed(source->arena, &test->gpus);
    Label label = label_of(source, test);
    for (size_t i = 0; i < test->row_count; i++) {
        source_next_record(source);
        if (!add_row(source, test, &test->rows[i], label, error))
            return false;
    }
    /* The average is over whichever sizes were run. */
    if (test->row_count > 0)
        label_set(source->scratch, &label, "sizes",
                  text_format(source->scratch, "%" PRId64 "-%" PRId64, test->rows[0].size,
                              test->rows[test->row_count - 1].size));
    label.metric = "Avg bus bandwidth";
    label.unit = "GB/s";
    label.direction = DIRECTION_HIGHER;
    Measurement footer = {.value = average,
                          .error = test->is_out_of_bounds ? "some values were out of bounds" : NULL};
    if (isnan(average)) {
        footer.error = "the test stopped before its end";
        source_warn(source, "the table of %s has no footer, so the test counts as failed", label.benchmark);
    }
    if (test->row_count == 0 && !footer.error)
        source_warn(source, "no row of the table of %s could be read", label.benchmark);
    test->is_open = false;
    test->row_count = 0;
    return source_add(source, &label, &footer, error);
}

static void open_table(Test *test, char *line)
{
    const char *words[MOST_WORDS];
    test->is_open = true;
    test->awaits_table = false;
    test->is_out_of_bounds = false;
    test->counts_wrong = strstr(line, "#wrong") != NULL;
    test->has_cpu_time = strstr(line, " cputime ") != NULL;
    test->layout = (NcclLayout){.has_root = strstr(line, " root ") != NULL, .half_width = 4};
    size_t count = log_split_words(line, words, MOST_WORDS);
    size_t first = 0;
    test->prefix_words = 0;
    for (size_t i = 0; i < count && i < MOST_WORDS; i++) {
        if (text_equal(words[i], "size") && i > 0)
            test->prefix_words = i - text_equal(words[i - 1], "#");
        if (text_equal(words[i], "algbw") && first > 0 && i >= first + 3)
            test->layout.half_width = i - first;
        first = text_equal(words[i], "algbw") ? i : first;
    }
}

/* "#  Rank  0 Group  0 Pid  7 on HOST device  0 [0x07] NVIDIA A100" */
static void read_rank(Source *source, Test *test, const char *line)
{
    const char *host = strstr(line, " on ");
    const char *bus = host ? strstr(host, " device ") : NULL;
    const char *name = bus ? strchr(bus, ']') : NULL;
    if (!name)
        return;
    if (test->testbed) {
        test->testbed = NULL;
        test->gpus = (Strings){0};
        test->hosts = (NameIndex){0};
    }
    host += strlen(" on");
    host += strspn(host, " ");
    name_index_add(source->arena, &test->hosts, text_slice(source->scratch, host, strcspn(host, " ")));
    strings_add(source->arena, &test->gpus, text_trim(source->arena, name + 1));
}

static const char *word_after(Arena *arena, const char *line, const char *marker)
{
    const char *at = strstr(line, marker);
    if (!at)
        return NULL;
    at += strlen(marker);
    at += strspn(at, " :");
    return text_slice(arena, at, strcspn(at, " "));
}

static bool read_comment(Source *source, Test *test, const char *line, Error *error)
{
    const char *word = word_after(source->scratch, line, "Avg bus bandwidth");
    if (word) {
        bool is_closed = close_table(source, test, *word ? strtod(word, NULL) : NAN, error);
        test->collective = test->command = NULL;
        return is_closed;
    }
    const char *collective = word_after(source->scratch, line, "Collective test starting");
    bool starts_test = strstr(line, "nThread ") && strstr(line, " nGpus ");
    if (test->is_open && (collective || starts_test)) {
        if (!close_table(source, test, NAN, error))
            return false;
        test->collective = NULL;
        collective = word_after(source->scratch, line, "Collective test starting");
    }
    if (starts_test && test->awaits_table)
        source_warn(source, "the test before this one stopped before its table");
    if (collective) {
        const char *suffix = strstr(collective, "_perf");
        test->collective = text_slice(source->arena, collective,
                                      suffix ? (size_t)(suffix - collective) : strlen(collective));
    } else if (starts_test) {
        const char *graph = word_after(source->arena, line, " graph");
        *test = (Test){.collective = test->collective,
                       .command = test->command,
                       .rows = test->rows,
                       .awaits_table = true,
                       .graph = text_equal(graph, "0") ? NULL : graph};
    } else if (strstr(line, "Rank ") && strstr(line, " Pid ")) {
        read_rank(source, test, line);
    } else if (strstr(line, "Out of bounds values")) {
        test->is_out_of_bounds = strstr(line, "FAILED") != NULL;
    }
    return true;
}

static char *after_words(char *line, size_t count)
{
    for (; count > 0; count--) {
        line += strspn(line, " \t");
        line += strcspn(line, " \t");
    }
    return line;
}

/* The labels are printed before the run and the numbers after it, so debug output can come between them. */
static bool read_row(Source *source, Test *test, const LogLines *lines, Error *error)
{
    char *line = after_words(lines->text, test->prefix_words);
    NcclRow row;
    char *numbers = nccl_read_labels(source->arena, line, &test->layout, &row);
    if (numbers) {
        test->rows = arena_grow(source->arena, test->rows, test->row_count + 1, sizeof row);
        test->rows[test->row_count++] = row;
    }
    if (test->row_count == 0)
        return true;
    NcclRow *last = &test->rows[test->row_count - 1];
    bool is_partial = lines->is_cut && isdigit((unsigned char)line[strspn(line, " ")]);
    nccl_read_halves(numbers ? numbers : line, &test->layout, last);
    if (is_partial && (!numbers || last->half_count < 2))
        return source_refuse_truncated("a row", error);
    return tally_check_size(0, SAMPLES_PER_ROW * test->row_count, error);
}

static bool read_line(Source *source, Test *test, const LogLines *lines, Error *error)
{
    char *line = lines->text;
    if (is_header(line)) {
        if (test->row_count > 0 && !close_table(source, test, NAN, error))
            return false;
        open_table(test, line);
        return true;
    }
    if (!test->is_open && strchr(line, '#') && strstr(line, " in-place"))
        test->is_in_place_only = !strstr(line, "out-of-place");
    if (strstr(line, "NCCL version "))
        source_set_context(source, "nccl", word_after(source->scratch, line, "NCCL version"));
    if (strstr(line, "_perf") && !strstr(line, "Collective test"))
        test->command = text_copy(source->arena, line);
    if (!read_comment(source, test, line, error))
        return false;
    return !test->is_open || read_row(source, test, lines, error);
}

static bool read_nccl_tests(Source *source, Error *error)
{
    Test test = {0};
    LogLines lines = log_lines_new(source->arena, source->text);
    while (source_next_line(source, &lines)) {
        if (!read_line(source, &test, &lines, error))
            return false;
    }
    if (test.awaits_table || (test.collective && !test.is_open))
        source_warn(source, "the last test stopped before its table, or the file is truncated");
    return close_table(source, &test, NAN, error);
}

const Format FORMAT_NCCL_TESTS = {
    .name = "nccl-tests",
    .kind = FORMAT_LOG,
    .repeats = REPEATS_SAMPLES,
    .is_in_text = is_nccl_tests,
    .read_text = read_nccl_tests,
};
