/*
 * The CPU time of a verdict on 100 points of history and 3 runs, without reading files or a database.
 *
 *     cmake --build build --target verdict_speed && build/verdict_speed
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "gate/gate.h"
#include "regress/stats/params.h"

enum {
    REPEATS = 9,
    CANDIDATE_RUNS = 3,
};

/* Series that share a noisy machine, which is the costly case. */
static Runs make_runs(Arena *arena, size_t series, size_t count, RunKind kind)
{
    Runs runs = {0};
    for (size_t number = 0; number < count; number++) {
        Run run = {
            .origin = {.kind = kind, .commit = text_format(arena, "c%zu", kind == RUN_BASE ? number : 0)}};
        const double machine = 1 + 0.1 * drand48();
        for (size_t i = 0; i < series; i++) {
            const Result result = {
                .series = {"h100", text_format(arena, "kernel/%zu", i), {0}, "time", "s", BETTER_LOWER, 0},
                .value = machine * (1 + 0.02 * drand48()),
            };
            run_add_result(arena, &run, &result);
        }
        runs_add(arena, &runs, &run);
    }
    return runs;
}

static double least_milliseconds(const CheckFacts *facts)
{
    double least = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const clock_t start = clock();
        Arena *arena = arena_new();
        gate_decide(arena, facts);
        arena_free(arena);
        least = fmin(least, 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    return least;
}

int main(void)
{
    for (size_t series = 1000; series <= 16000; series *= 4) {
        Arena *arena = arena_new();
        CheckFacts facts = {.policy.base = policy_default(), .base_count = 1};
        facts.bases[0].runs = make_runs(arena, series, STATS_MOST_POINTS, RUN_BASE);
        facts.candidate = make_runs(arena, series, CANDIDATE_RUNS, RUN_PR);
        printf("%6zu series: %.0f ms\n", series, least_milliseconds(&facts));
        arena_free(arena);
    }
    return 0;
}
