/* Any log, through the `lines` patterns of benchgate.yml. */
#include "ingest/format.h"
#include "lib/codec/numeral.h"
#include "lib/codec/pattern.h"

static bool add_match(Source *source, const LineRule *rule, const Match *match, Error *error)
{
    static const char *const not_params[] = {"value", "benchmark", "metric", "unit", "testbed"};
    const Pairs *groups = &match->groups;
    const char *benchmark = text_or(pairs_get(groups, "benchmark"), rule->benchmark);
    Label label = {
        .testbed = pairs_get(groups, "testbed"),
        .benchmark = text_or(benchmark, source_stem(source->scratch, source->name)),
        .is_unnamed = !benchmark,
        .params = *groups,
        .metric = text_or(pairs_get(groups, "metric"), rule->makes.metric),
        .unit = text_or(pairs_get(groups, "unit"), rule->makes.unit),
        .direction = rule->makes.direction,
    };
    for (size_t i = 0; i < sizeof not_params / sizeof *not_params; i++)
        pairs_remove(source->scratch, &label.params, not_params[i]);

    const char *text = text_trim(source->scratch, text_or(pairs_get(groups, "value"), ""));
    if (numeral_is_missing(text)) {
        source_warn(source, "left out a match that has no value");
        return true;
    }
    double value;
    return numeral_parse(text, &(NumeralStyle){0}, &value, error) &&
           source_add_value(source, &label, value, error);
}

/* A pattern sees the line without its time stamp and label and, if that fails, with them. */
static bool read_line(Source *source, const LineRule *rule, Pattern *pattern, const LogLines *lines,
                      Error *error)
{
    Match match;
    if (!pattern_find(source->scratch, pattern, lines->text, &match, error))
        return false;
    if (!match.is_found && lines->whole != lines->text &&
        !pattern_find(source->scratch, pattern, lines->whole, &match, error))
        return false;
    while (match.is_found) {
        if (!add_match(source, rule, &match, error))
            return false;
        source_next_record(source);
        if (!pattern_find_next(source->scratch, pattern, &match, error))
            return false;
    }
    return true;
}

static bool read_lines(Source *source, Error *error)
{
    const ReadRule *rule = &source->rule;
    Pattern **patterns = arena_array(source->arena, rule->line_count, sizeof(Pattern *));
    for (size_t i = 0; i < rule->line_count; i++) {
        if (!pattern_compile(source->arena, rule->lines[i].pattern, &patterns[i], error))
            return false;
    }
    LogLines lines = log_lines_new(source->arena, source->text);
    while (source_next_line(source, &lines)) {
        for (size_t i = 0; i < rule->line_count; i++) {
            if (!read_line(source, &rule->lines[i], patterns[i], &lines, error))
                return false;
        }
    }
    return true;
}

const Format FORMAT_LINE_RULES = {
    .name = "lines", .kind = FORMAT_LOG, .repeats = REPEATS_SAMPLES, .read_text = read_lines};
