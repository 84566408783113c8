#include "tests/accuracy/generator.h"

#include <math.h>

#include "lib/model/run.h"

static const char *const RUNNERS[SUITE_MOST_RUNNERS] = {"GPU-a", "GPU-b", "GPU-c", "GPU-d"};

/* From `low` to `high`, evenly on a logarithmic scale. */
static double between(Random *random, double low, double high)
{
    return low * pow(high / low, random_uniform(random));
}

MadeUpSuite *suite_new(Arena *arena, const SuiteKind *kind, uint64_t seed)
{
    MadeUpSuite *suite = arena_alloc(arena, sizeof *suite);
    *suite = (MadeUpSuite){.arena = arena, .kind = kind, .random = {seed * 7919}};
    Random *random = &suite->random;
    for (size_t i = 0; i < SUITE_SERIES; i++) {
        MadeUpSeries *own = &suite->series[i];
        const char *name = text_format(arena, "b%zu", i);
        const Series time = {DEFAULT_TESTBED, name, {0}, "time", "s", BETTER_LOWER, 0};
        const Series rate = {DEFAULT_TESTBED, name, {0}, "throughput", "op/s", BETTER_HIGHER, 0};
        own->series = i % 4 == 0 ? rate : time;
        own->level = 3 * random_bell(random);
        own->noise = kind->noise * between(random, 1.0 / 3, 3);
        own->machine_weight = between(random, 0.5, 1.5);
        for (size_t runner = 0; runner < kind->runners; runner++) {
            const double card = kind->runner_spread * (double)runner / (double)kind->runners;
            own->runner_offsets[runner] = card * between(random, 0.5, 1.5);
        }
    }
    return suite;
}

MadeUpJob suite_start_job(MadeUpSuite *suite)
{
    const size_t runner = random_below(&suite->random, suite->kind->runners);
    MadeUpJob job = {.runner = runner, .state = random_bell(&suite->random)};
    for (size_t i = 0; i < SUITE_SERIES; i++)
        job.offsets[i] = suite->kind->job_noise * random_bell(&suite->random);
    return job;
}

Run suite_measure(MadeUpSuite *suite, Arena *arena, const MadeUpJob *job, const double *changes)
{
    Random *random = &suite->random;
    const SuiteKind *kind = suite->kind;
    const double machine = kind->machine_noise * (0.8 * job->state + 0.6 * random_bell(random));
    Run run = {.origin.kind = RUN_PR};
    if (kind->runners > 0)
        pairs_set(arena, &run.context, CONTEXT_RUNNER, RUNNERS[job->runner]);
    for (size_t i = 0; i < SUITE_SERIES; i++) {
        const MadeUpSeries *own = &suite->series[i];
        double worse = own->level + own->plateau + changes[i] + own->runner_offsets[job->runner];
        worse += job->offsets[i] + own->machine_weight * machine + own->noise * random_bell(random);
        if (random_uniform(random) < kind->spike_chance)
            worse += between(random, 0.02, 1.5);
        const double value = exp(own->series.better == BETTER_HIGHER ? -worse : worse);
        run_add_result(arena, &run, &(Result){.series = own->series, .value = value});
    }
    return run;
}

static void change_code(MadeUpSuite *suite, MadeUpSeries *own)
{
    Random *random = &suite->random;
    if (random_uniform(random) < suite->kind->step_chance) {
        const double size = between(random, 0.02, 0.4);
        own->level += random_uniform(random) < 0.5 ? size : -size;
    }
    if (own->plateau_left > 0 && --own->plateau_left == 0)
        own->plateau = 0;
    if (own->plateau_left == 0 && random_uniform(random) < suite->kind->plateau_chance) {
        own->plateau = between(random, 0.05, 1);
        own->plateau_left = 2 + random_below(random, 6);
    }
}

void suite_commit(MadeUpSuite *suite)
{
    static const double UNCHANGED[SUITE_SERIES];
    for (size_t i = 0; i < SUITE_SERIES; i++)
        change_code(suite, &suite->series[i]);
    const MadeUpJob job = suite_start_job(suite);
    Run run = suite_measure(suite, suite->arena, &job, UNCHANGED);
    run.origin =
        (Origin){.kind = RUN_BASE, .commit = text_format(suite->arena, "c%zu", suite->history.count)};
    runs_add(suite->arena, &suite->history, &run);
}
