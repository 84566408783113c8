#include "regress/context.h"

#include "lib/core/context.h"

static const struct {
    const char *key;
    const char *words;
} WATCHED[] = {
    {CONTEXT_DRIVER, "driver"},
    {CONTEXT_IMAGE, "image"},
    {CONTEXT_CLOCK, "clock"},
    {CONTEXT_POWER_LIMIT, "power limit"},
};

/* Scripts tend to write one of these rather than leave the key out. */
static const char *const NOTHING[] = {"", "0", "false", "no", "none"};

static const char *flag_in(const Pairs *context, const char *key)
{
    const char *value = context->count > 0 ? pairs_get(context, key) : NULL;
    const Strings nothing = {(const char **)NOTHING, sizeof NOTHING / sizeof *NOTHING};
    return value && !strings_contain(&nothing, value) ? value : NULL;
}

static const char *flag_of(const Run *run, const Result *result, const char *key)
{
    const char *value = flag_in(&result->context, key);
    return value ? value : flag_in(&run->context, key);
}

bool context_is_disturbed(const Run *run, const Result *result)
{
    return flag_of(run, result, CONTEXT_THROTTLED) || flag_of(run, result, CONTEXT_OTHER_PROCESSES);
}

const char *context_disturbance(Arena *arena, const Run *run, const Result *result)
{
    const char *throttled = flag_of(run, result, CONTEXT_THROTTLED);
    const char *others = flag_of(run, result, CONTEXT_OTHER_PROCESSES);
    Strings parts = {0};
    if (text_equal(throttled, "true"))
        strings_add(arena, &parts, "throttled");
    else if (throttled)
        strings_add(arena, &parts, text_format(arena, "throttled: %s", throttled));
    if (others)
        strings_add(arena, &parts, text_format(arena, "other processes on the card: %s", others));
    return parts.count > 0 ? strings_join(arena, &parts, ", ") : NULL;
}

const char *context_runner(const Run *run)
{
    const char *runner = pairs_get(&run->context, CONTEXT_RUNNER);
    return text_is_empty(runner) ? NULL : runner;
}

const char *context_testbed(const Run *run)
{
    return run->result_count > 0 ? run->results[0].series.testbed : NULL;
}

/* The newest base run of the same testbed, and if there is one, of the same suite. */
static const Run *find_counterpart(const Runs *history, const Run *run)
{
    const Run *found = NULL;
    for (size_t i = history->count; i-- > 0;) {
        const Run *base = &history->items[i];
        if (!text_equal(context_testbed(base), context_testbed(run)))
            continue;
        if (text_equal(text_or(base->origin.suite, ""), text_or(run->origin.suite, "")))
            return base;
        found = found ? found : base;
    }
    return found;
}

static bool spans_testbeds(const Runs *runs)
{
    for (size_t i = 1; i < runs->count; i++) {
        if (!text_equal(context_testbed(&runs->items[i]), context_testbed(&runs->items[0])))
            return true;
    }
    return false;
}

void context_note_differences(Arena *arena, const Run *before, const Run *after, const char *suffix,
                              Notes *notes)
{
    for (size_t i = 0; i < sizeof WATCHED / sizeof *WATCHED; i++) {
        const char *from = pairs_get(&before->context, WATCHED[i].key);
        const char *to = pairs_get(&after->context, WATCHED[i].key);
        if (from && to && !text_equal(from, to))
            notes_add(arena, notes, "%s changed from %s to %s%s", WATCHED[i].words, from, to, suffix);
    }
}

void context_note_changes(Arena *arena, const Evidence *evidence, Notes *notes)
{
    const bool names_testbed = spans_testbeds(&evidence->candidate);
    for (size_t i = 0; i < evidence->candidate.count; i++) {
        const Run *run = &evidence->candidate.items[i];
        const Run *base = find_counterpart(&evidence->history, run);
        if (!base || run->origin.kind == RUN_PAIRED || run->result_count == 0)
            continue;
        const char *where = names_testbed ? text_format(arena, " on %s", context_testbed(run)) : "";
        context_note_differences(arena, base, run, where, notes);
    }
}
