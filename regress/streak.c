#include "regress/streak.h"

#include "regress/context.h"

static bool blames_runner(const Track *track, const Look *looks, const Streak *streak)
{
    const char *runner = context_runner(track->runs[streak->first].run);
    bool was_run_slow = false;
    bool always_stands_out = true;
    for (size_t i = streak->first; i < streak->first + streak->count; i++) {
        if (!runner || track->runs[i].paired || !text_equal(context_runner(track->runs[i].run), runner))
            return false;
        was_run_slow = was_run_slow || looks[i].is_run_slow;
        always_stands_out = always_stands_out && looks[i].stands_out;
    }
    return was_run_slow && !always_stands_out;
}

/* Nobody would accept "regressed" of a series that mostly ran faster than usual. */
static bool is_mostly_relative(const Look *looks, size_t count)
{
    size_t relative = 0;
    for (size_t i = 0; i < count; i++)
        relative += looks[i].is_only_relative;
    return 2 * relative > count;
}

Streak streak_decide(const Track *track, const Look *looks, int max_runs, bool is_fixed_rule)
{
    const size_t needed = max_runs > 1 ? (size_t)max_runs : 1;
    Streak streak = {0};
    bool is_confirmed = false;
    for (size_t i = 0; i < track->run_count; i++) {
        if (!looks[i].is_bad) {
            streak = (Streak){.first = i + 1};
            is_confirmed = false;
            continue;
        }
        streak.count++;
        const bool was_cleared = streak.first > 0 && !is_fixed_rule;
        const bool is_disturbed = track->runs[i].disturbance && track_is_speed(track);
        const bool is_long_enough =
            streak.count >= needed && !is_mostly_relative(looks + i + 1 - needed, needed);
        if (is_long_enough || (looks[i].is_decisive && !was_cleared && !is_disturbed))
            is_confirmed = true;
        if (is_confirmed && !blames_runner(track, looks, &streak)) {
            while (streak.first + streak.count < track->run_count &&
                   looks[streak.first + streak.count].is_bad)
                streak.count++;
            streak.status = STATUS_REGRESSED;
            return streak;
        }
    }
    streak.blames_runner = is_confirmed;
    const bool is_open = streak.count > 0 && streak.first == 0 && streak.count < needed;
    streak.status = is_open || is_confirmed ? STATUS_SUSPECT : STATUS_UNCHANGED;
    return streak;
}

const char *streak_describe_runs(Arena *arena, const Streak *streak)
{
    return streak->count == 1 ? "in 1 run" : text_format(arena, "in each of %zu runs", streak->count);
}

const char *streak_describe_disturbance(Arena *arena, const Track *track, const Streak *streak)
{
    Buffer text = buffer_new(arena);
    const char *disturbance = NULL;
    size_t disturbed = 0;
    for (size_t i = streak->first; i < streak->first + streak->count; i++) {
        disturbed += track->runs[i].disturbance != NULL;
        disturbance = track->runs[i].disturbance ? track->runs[i].disturbance : disturbance;
    }
    if (disturbed == streak->count && disturbed > 0)
        buffer_format(&text, "; %s was disturbed (%s)", disturbed == 1 ? "the run" : "every run",
                      disturbance);
    else if (disturbed > 0)
        buffer_format(&text, "; %zu of them disturbed (%s)", disturbed, disturbance);
    return text.data;
}
