/* github-action-benchmark: its custom JSON, and the whole history that it keeps in data.js. */
#include <string.h>

#include "ingest/format.h"
#include "ingest/members.h"
#include "ingest/recognise.h"
#include "lib/core/number.h"

static const char ASSIGNMENT[] = "window.BENCHMARK_DATA";

/* What the action's settings say of a group of benches. */
typedef struct {
    Pairs params;
    Direction direction;
} Group;

/* People give one name to a time and to a size, so the kind of unit names the metric. */
static bool add_bench(Source *source, const Group *group, const char *name, const char *unit, double value,
                      Error *error)
{
    Unit parsed = unit_parse(source->scratch, text_or(unit, source->rule.unit));
    Label label = {.benchmark = name, .params = group->params, .metric = parsed.base, .unit = unit};
    if (text_equal(parsed.base, "s") || text_equal(parsed.base, "B") || text_equal(parsed.base, "1"))
        label.metric = *parsed.base == 's' ? "time" : *parsed.base == 'B' ? "bytes" : "value";
    /* A workflow has one direction for all its benches, so the unit knows better. */
    if (parsed.better == BETTER_NONE)
        label.direction = group->direction;
    return source_add_value(source, &label, value, error);
}

/* For Go, the action once left the rest of the line in the unit: "ns/op\t  16 B/op\t  1 allocs/op". */
static bool read_bench(Source *source, const cJSON *bench, void *group, Error *error)
{
    const char *name;
    double value;
    if (!member_name(source, bench, "name", &name, error))
        return false;
    if (cJSON_IsNull(json_member(bench, "value"))) {
        source_warn(source, "left out '%.200s', which has no value", name);
        return true;
    }
    Strings parts = text_split(source->scratch, text_or(json_string(bench, "unit"), ""), '\t');
    if (!member_number(bench, "value", &value, error) ||
        !add_bench(source, group, name, parts.count > 0 ? parts.items[0] : NULL, value, error))
        return false;
    for (size_t i = 1; i < parts.count; i++) {
        const char *words[2];
        if (log_split_words(text_copy(source->scratch, parts.items[i]), words, 2) != 2 ||
            !number_parse(words[0], &value))
            source_warn(source, "left out '%.100s' in the unit of '%.200s'", parts.items[i], name);
        else if (!add_bench(source, group, name, words[1], value, error))
            return false;
    }
    return true;
}

static bool is_custom(const cJSON *root)
{
    return cJSON_IsArray(root) && json_member(root->child, "name") && json_member(root->child, "value");
}

static bool read_custom(Source *source, const cJSON *root, Error *error)
{
    return source_each(source, root, read_bench, &(Group){0}, error);
}

const Format FORMAT_GAB_CUSTOM = {
    .name = "gab-custom", .kind = FORMAT_JSON, .is_document = is_custom, .read_document = read_custom};

static bool read_entry(Source *source, const cJSON *entry, void *suite, Error *error)
{
    const char *commit;
    const char *date;
    Timestamp time;
    if (!member_name(source, json_member(entry, "commit"), "id", &commit, error) ||
        !member_name(source, entry, "date", &date, error))
        return false;
    if (!timestamp_parse(date, &time))
        return error_set(error, ERROR_INPUT, "'date' must be milliseconds since 1970, not '%.100s'", date);
    const char *tool = text_or(json_string(entry, "tool"), "");
    Group group = *(const Group *)suite;
    if (*tool)
        group.direction = text_has_word(tool, "customBiggerIsBetter benchmarkjs pytest") ? DIRECTION_HIGHER
                                                                                         : DIRECTION_LOWER;
    return tally_set_run(source->tally, commit, time, error) &&
           source_each(source, json_member(entry, "benches"), read_bench, &group, error);
}

/* The action calls a suite "Benchmark" unless it is told a name. */
static bool read_suite(Source *source, const cJSON *suite, void *state, Error *error)
{
    (void)state;
    Group group = {0};
    if (!text_equal(suite->string, "Benchmark"))
        pairs_set(source->arena, &group.params, "suite", suite->string);
    return source_each(source, suite, read_entry, &group, error);
}

/* The text after the '=', or none. */
static Bytes assigned(Bytes text)
{
    enum {
        WITHIN_BYTES = 1024
    };
    size_t size = text.size < WITHIN_BYTES ? text.size : WITHIN_BYTES;
    const char *name = memmem(text.data, size, ASSIGNMENT, strlen(ASSIGNMENT));
    const char *equals = name ? memchr(name, '=', size - (size_t)(name - text.data)) : NULL;
    if (!equals || equals > name + strlen(ASSIGNMENT) + 1 || (name > text.data && name[-1] != '\n'))
        return (Bytes){0};
    return (Bytes){equals + 1, text.size - (size_t)(equals + 1 - text.data)};
}

static bool is_data_js(Bytes text)
{
    return assigned(text).data != NULL;
}

static bool is_data(const cJSON *root)
{
    return cJSON_IsObject(json_member(root, "entries")) &&
           (json_member(root, "lastUpdate") || json_member(root, "repoUrl"));
}

static bool read_data(Source *source, const cJSON *root, Error *error)
{
    const cJSON *entries = json_member(root, "entries");
    if (!cJSON_IsObject(entries))
        return error_set(error, ERROR_INPUT, "'entries' must be an object of suites");
    return source_each(source, entries, read_suite, NULL, error) &&
           tally_set_run(source->tally, NULL, 0, error);
}

static bool read_data_js(Source *source, Error *error)
{
    Bytes json = assigned(source->text);
    const cJSON *root;
    if (!json.data)
        return error_set(error, ERROR_INPUT, "the file does not start with '%s ='", ASSIGNMENT);
    size_t line = 1 + log_count_lines((Bytes){source->text.data, source->text.size - json.size});
    return recognise_parse_json(source->arena, json, line, &root, error) && read_data(source, root, error);
}

const Format FORMAT_GAB_DATA = {
    .name = "gab-data-js", .kind = FORMAT_TEXT, .is_in_text = is_data_js, .read_text = read_data_js};
const Format FORMAT_GAB_DATA_JSON = {
    .name = "gab-data-json", .kind = FORMAT_JSON, .is_document = is_data, .read_document = read_data};
