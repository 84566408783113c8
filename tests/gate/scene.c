#include "tests/gate/scene.h"

#include <math.h>
#include <string.h>

#include "gate/acceptance/acceptance.h"
#include "tests/unit.h"

Scene *scene_new(Arena *arena, size_t series)
{
    Scene *scene = arena_alloc(arena, sizeof *scene);
    *scene =
        (Scene){.arena = arena, .policy = policy_default(), .series = series, .noise = 0.004, .random = {1}};
    scene->facts.origin.pr = 1;
    return scene;
}

Scene *scene_with_history(Arena *arena, size_t series, size_t commits)
{
    Scene *scene = scene_new(arena, series);
    scene_history(scene, commits);
    return scene;
}

double scene_uniform(Scene *scene)
{
    return random_uniform(&scene->random);
}

static Run measure(Scene *scene, RunKind kind)
{
    Run run = {.origin.kind = kind, .result_count = scene->series};
    run.results = arena_array(scene->arena, scene->series, sizeof *run.results);
    const double machine = scene->machine_noise * random_bell(&scene->random);
    for (size_t i = 0; i < scene->series; i++) {
        run.results[i] = (Result){
            .series =
                {DEFAULT_TESTBED, text_format(scene->arena, "b%zu", i), {0}, "time", "s", BETTER_LOWER, 0},
            .value = exp(machine + scene->noise * random_bell(&scene->random)),
        };
    }
    return run;
}

Run *scene_history(Scene *scene, size_t commits)
{
    Runs *history = &scene->history;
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
    run.id = (int64_t)scene->facts.candidate.count + 1;
    run.origin.pr = 1;
    return runs_add(scene->arena, &scene->facts.candidate, &run);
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
    const Runs *both[] = {&scene->history, &scene->facts.candidate};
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

void scene_set_context(Scene *scene, Run *run, const char *key, const char *value)
{
    pairs_set(scene->arena, &run->context, key, value);
}

void scene_store(Scene *scene)
{
    Strings line = {0};
    for (size_t i = scene->history.count; i-- > 0;)
        strings_add(scene->arena, &line, scene->history.items[i].origin.commit);
    const ChainStart start = {.commit = line.count > 0 ? line.items[0] : NULL};
    scene->facts.start = arena_copy(scene->arena, &start, 1, sizeof start);
    scene->facts.chain = (CommitChain){line, line.count, line, "main", line.count > 0};
    scene->facts.project = "test";
}

Acceptance *scene_accept(Scene *scene)
{
    const Verdict verdict = scene_judge(scene);
    Acceptance acceptance = {.by = "ada", .reason = "worth it", .check_id = 1, .pr = 1};
    acceptance.last_run_id = (int64_t)scene->facts.candidate.count;
    acceptance.findings.items = verdict.series;
    for (size_t i = 0; i < verdict.series_count; i++) {
        if (verdict.series[i].status <= STATUS_MISSING || verdict.series[i].code == REASON_NEW_TESTBED)
            verdict.series[acceptance.findings.count++] = verdict.series[i];
    }
    Acceptances *list = &scene->facts.acceptances;
    acceptances_append(scene->arena, list, &acceptance);
    return &list->items[list->count - 1];
}

Decision scene_decide(const Scene *scene)
{
    CheckFacts *facts = arena_copy(scene->arena, &scene->facts, 1, sizeof *facts);
    facts->policy.base = scene->policy;
    facts->bases[0].against = "history";
    facts->bases[0].runs = scene->history;
    facts->base_count = facts->bases[1].against ? 2 : 1;
    return gate_decide(scene->arena, facts);
}

Verdict scene_judge(const Scene *scene)
{
    return scene_decide(scene).verdict;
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
