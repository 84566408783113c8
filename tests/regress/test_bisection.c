#include "tests/unit.h"

#include "regress/nightly/bisection.h"

enum {
    COMMITS = 65,
    MOST_MEASUREMENTS = 200,
    TRIALS = 300
};

static double uniform(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) / 16777216.0;
}

/* Nearly Gaussian, with a spike as large as the step one time in twenty. */
static double draw(uint32_t *seed, double level, double noise)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += uniform(seed);
    return level + noise * sum + (uniform(seed) < 0.05 ? 1 : 0);
}

/* Returns how many searches named the right commit, and adds up their measurements. */
static int search_many(Arena *arena, double noise, size_t *total)
{
    static const bool all_build[COMMITS];
    uint32_t seed = 1;
    int right = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t culprit = 1 + (size_t)trial % (COMMITS - 1);
        BisectionValue measurements[MOST_MEASUREMENTS];
        Bisection bisection = {COMMITS, all_build, measurements, 0, 10, 11, noise};
        BisectionStep step = bisection_next(arena, &bisection);
        while (step.outcome == BISECTION_MEASURE && bisection.measurement_count < MOST_MEASUREMENTS) {
            double value = draw(&seed, step.first >= culprit ? 11 : 10, noise);
            measurements[bisection.measurement_count++] = (BisectionValue){step.first, value};
            step = bisection_next(arena, &bisection);
        }
        right += step.outcome == BISECTION_FOUND && step.first == culprit && step.last == culprit;
        *total += bisection.measurement_count;
    }
    return right;
}

static void spikes_and_noise_rarely_mislead_and_noise_costs_more_measurements(void **state)
{
    size_t quiet = 0;
    size_t noisy = 0;
    assert_true(search_many(*state, 0.05, &quiet) >= TRIALS * 97 / 100);
    assert_true(search_many(*state, 0.5, &noisy) >= TRIALS * 97 / 100);
    assert_true(quiet < TRIALS * 12);
    assert_true(noisy > quiet);
}

static void commits_that_do_not_build_widen_the_answer(void **state)
{
    const bool is_unbuildable[] = {false, false, true, true, false};
    const BisectionValue measurements[] = {{1, 10}, {1, 10}, {4, 11}, {4, 11}};
    BisectionStep step = bisection_next(*state, &(Bisection){5, is_unbuildable, measurements, 4, 10, 11, 0});
    assert_int_equal(step.outcome, BISECTION_FOUND);
    assert_int_equal(step.first, 2);
    assert_int_equal(step.last, 4);
}

static void a_machine_that_is_slow_throughout_blames_no_commit(void **state)
{
    const bool all_build[3] = {false};
    const BisectionValue measurements[] = {{1, 11}, {0, 11}, {0, 11}};
    BisectionStep step = bisection_next(*state, &(Bisection){3, all_build, measurements, 3, 10, 11, 0.1});
    assert_int_equal(step.outcome, BISECTION_ALWAYS_BAD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(spikes_and_noise_rarely_mislead_and_noise_costs_more_measurements),
        arena_test(commits_that_do_not_build_widen_the_answer),
        arena_test(a_machine_that_is_slow_throughout_blames_no_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
