/* JMH's JSON. The mode names the metric, since one file may measure a benchmark in several. */
#include <ctype.h>
#include <string.h>

#include "ingest/format.h"
#include "ingest/members.h"

static const char MIDDLE_DOT[] = "\xc2\xb7";

static bool is_jmh(const cJSON *root)
{
    return json_member(json_first(root), "primaryMetric") != NULL;
}

static bool add_score(Source *source, Label *label, const cJSON *score, Error *error)
{
    label->unit = json_string(score, "scoreUnit");
    return member_add_with_samples(source, label, score, "score", "rawData", NULL, error);
}

/* Of the profilers' figures only the allocation per operation is steady and has a direction. */
static bool read_secondary(Source *source, Label label, const cJSON *score, Error *error)
{
    const char *name = score->string + (text_starts_with(score->string, MIDDLE_DOT) ? strlen(MIDDLE_DOT) : 0);
    /* A percentile may follow the name of its method, after a middle dot or a colon. */
    const char *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    last = strstr(last, MIDDLE_DOT) ? strstr(last, MIDDLE_DOT) + strlen(MIDDLE_DOT) : last;
    bool is_percentile = last[0] == 'p' && isdigit((unsigned char)last[1]) && !text_equal(last, "p1.00");
    label_set(source->scratch, &label, "mode", label.metric);
    label.metric = name;
    label.direction =
        is_percentile || text_equal(name, "gc.alloc.rate.norm") ? DIRECTION_LOWER : DIRECTION_NONE;
    return text_equal(json_string(score, "scoreUnit"), "---") || add_score(source, &label, score, error);
}

static bool read_benchmark(Source *source, const cJSON *benchmark, void *state, Error *error)
{
    (void)state;
    Label label = {.params = json_text_pairs(source->scratch, json_member(benchmark, "params"))};
    if (!member_name(source, benchmark, "benchmark", &label.benchmark, error) ||
        !member_name(source, benchmark, "mode", &label.metric, error))
        return false;
    const char *threads_key = pairs_get(&label.params, "threads") ? "jmh_threads" : "threads";
    label_set(source->scratch, &label, threads_key, json_text(source->scratch, benchmark, "threads"));
    label.direction = text_equal(label.metric, "thrpt") ? DIRECTION_HIGHER : DIRECTION_LOWER;
    source_set_context(source, "jdk", json_string(benchmark, "jdkVersion"));
    if (!add_score(source, &label, json_member(benchmark, "primaryMetric"), error))
        return false;

    const cJSON *secondary = json_member(benchmark, "secondaryMetrics");
    for (const cJSON *score = cJSON_IsObject(secondary) ? secondary->child : NULL; score;
         score = score->next) {
        if (!read_secondary(source, label, score, error))
            return false;
    }
    return true;
}

static bool read_jmh(Source *source, const cJSON *root, Error *error)
{
    return source_each_or_one(source, root, read_benchmark, NULL, error);
}

const Format FORMAT_JMH = {
    .name = "jmh", .kind = FORMAT_JSON, .is_document = is_jmh, .read_document = read_jmh};
