/* Evidence for the engine's tests: series "b0", "b1"... that each take about a second, with seeded noise. */
#pragma once

#include "regress/judge.h"

typedef struct {
    Arena *arena;
    Policy policy;
    Evidence evidence;
    size_t series;
    double noise;         /* the standard deviation of each series on its own */
    double machine_noise; /* and of a factor that all series of a run share */
    uint64_t random;
} Scene;

/* Quiet series, the default policy, and no runs yet. */
Scene *scene_new(Arena *arena, size_t series);

double scene_uniform(Scene *scene);

/* Adds base runs of commits "c0", "c1"... and returns the last. A run is valid until the next is added. */
Run *scene_history(Scene *scene, size_t commits);

/* Adds a run of the PR, in which "b0" is multiplied by `factor`. */
Run *scene_run(Scene *scene, double factor);
void scene_runs(Scene *scene, size_t count, double factor);

void scene_scale(Run *run, double factor);

/* Gives "b0" this unit and value in every run so far. */
void scene_make_constant(Scene *scene, const char *unit, double value);

/* Adds a rule for the benchmarks that fit the pattern, and returns its limits for the test to set. */
PolicyLimits *scene_rule(Scene *scene, const char *pattern);

Verdict scene_judge(const Scene *scene);
Outcome scene_outcome(const Scene *scene);

/* Judges, and returns what was said of one benchmark. */
SeriesVerdict scene_series(const Scene *scene, const char *benchmark);

void assert_mentions(const char *text, const char *part);
void assert_noted(const Scene *scene, const char *part);
