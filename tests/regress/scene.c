#include "tests/regress/scene.h"

#include <math.h>
#include <string.h>

#include "tests/unit.h"

Scene *scene_new(Arena *arena, size_t series)
{
    Scene *scene = arena_alloc(arena, sizeof *scene);
    *scene =
        (Scene){.arena = arena, .policy = policy_default(), .series = series, .noise = 0.004, .random = 1};
    scene->evidence.policy = &scene->policy;
    return scene;
}

double scene_uniform(Scene *scene)
{
    scene->random = scene->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(scene->random >> 11) / (double)(UINT64_C(1) << 53);
}

/* Bell-shaped, with a standard deviation of 1. */
static double bell(Scene *scene)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += scene_uniform(scene);
    return 2 * sum - 3;
}

static Run measure(Scene *scene, RunKind kind)
{
    Run run = {.origin.kind = kind, .result_count = scene->series};
    run.results = arena_array(scene->arena, scene->series, sizeof *run.results);
    const double machine = scene->machine_noise * bell(scene);
    for (size_t i = 0; i < scene->series; i++) {
        run.results[i] = (Result){
            .series = {DEFAULT_TESTBED, text_format(scene->arena, "b%zu", i), {0}, "time", "s", BETTER_LOWER},
            .value = exp(machine + scene->noise * bell(scene)),
        };
    }
    return run;
}

Run *scene_history(Scene *scene, size_t commits)
{
    Runs *history = &scene->evidence.history;
    Run *last = NULL;
    for (size_t i = 0; i < commits; i++) {
        Run run = measure(scene, RUN_BASE);
        run.origin.commit = text_format(scene->arena, "c%zu", history->count);
        last = runs_add(scene->arena, history, &run);
    }
    return last;
}

Run *scene_run(Scene *scene, double factor)
{
    Run run = measure(scene, RUN_PR);
    run.results[0].value *= factor;
    return runs_add(scene->arena, &scene->evidence.candidate, &run);
}

void scene_runs(Scene *scene, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        scene_run(scene, factor);
}

void scene_scale(Run *run, double factor)
{
    for (size_t i = 0; i < run->result_count; i++)
        run->results[i].value *= factor;
}

void scene_make_constant(Scene *scene, const char *unit, double value)
{
    const Runs *both[] = {&scene->evidence.history, &scene->evidence.candidate};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < both[side]->count; i++) {
            both[side]->items[i].results[0].series.unit = unit;
            both[side]->items[i].results[0].value = value;
        }
    }
}

PolicyLimits *scene_rule(Scene *scene, const char *pattern)
{
    PolicyRules *rules = &scene->policy.rules;
    PolicyRule *items = arena_grow(scene->arena, (PolicyRule *)rules->items, rules->count + 1, sizeof *items);
    PolicyRule *rule = &items[rules->count];
    *rule = (PolicyRule){.limits = policy_no_limits()};
    strings_add(scene->arena, &rule->match.benchmarks, pattern);
    *rules = (PolicyRules){items, rules->count + 1};
    return &rule->limits;
}

Verdict scene_judge(const Scene *scene)
{
    Verdict verdict;
    judge(scene->arena, &scene->evidence, &verdict);
    return verdict;
}

Outcome scene_outcome(const Scene *scene)
{
    return scene_judge(scene).outcome;
}

SeriesVerdict scene_series(const Scene *scene, const char *benchmark)
{
    const Verdict verdict = scene_judge(scene);
    for (size_t i = 0; i < verdict.series_count; i++) {
        if (text_equal(verdict.series[i].series.benchmark, benchmark))
            return verdict.series[i];
    }
    fail_msg("the verdict has no '%s'", benchmark);
    return (SeriesVerdict){0};
}

void assert_mentions(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

void assert_noted(const Scene *scene, const char *part)
{
    const Notes notes = scene_judge(scene).notes;
    assert_mentions(strings_join(scene->arena, &(Strings){notes.items, notes.count}, "\n"), part);
}
