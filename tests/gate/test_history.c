/* What has happened on the base branch must neither blind the gate nor be blamed on the PR. */
#include <math.h>

#include "lib/model/run.h"
#include "tests/gate/scene.h"
#include "tests/unit.h"

typedef struct {
    size_t count;
    double factors[12];
} BaseLevels;

/* Thirty quiet commits, and then one for each factor on "b0". */
static Scene *after_levels(Arena *arena, BaseLevels levels)
{
    Scene *scene = scene_with_history(arena, 10, 30);
    for (size_t i = 0; i < levels.count; i++)
        scene_history(scene, 1)->results[0].value *= levels.factors[i];
    return scene;
}

static Outcome outcome_at(Scene *scene, double factor)
{
    scene->facts.candidate.count = 0;
    scene_runs(scene, 3, factor);
    return scene_outcome(scene);
}

static void a_reverted_regression_fails_when_it_lands_again(void **state)
{
    const BaseLevels histories[] = {(BaseLevels){4, {3, 3, 1, 1}}, (BaseLevels){4, {3, 3, 3, 1}},
                                    (BaseLevels){4, {1.1, 1.1, 1, 1}},
                                    (BaseLevels){8, {3, 3, 1, 1, 3, 3, 1, 1}}};
    for (size_t i = 0; i < sizeof histories / sizeof *histories; i++) {
        Scene *scene = after_levels(*state, histories[i]);
        assert_int_equal(outcome_at(scene, histories[i].factors[0]), OUTCOME_FAIL);
        assert_int_equal(outcome_at(scene, 1), OUTCOME_PASS);
    }
}

static void a_series_with_two_modes_is_not_blamed_for_either(void **state)
{
    Scene *scene = after_levels(*state, (BaseLevels){4, {1.2, 1.2, 1, 1}});
    scene->history.items[3].results[0].value *= 1.2;
    assert_int_equal(outcome_at(scene, 1.2), OUTCOME_FAIL);
    scene->history.items[12].results[0].value *= 1.2;
    scene->history.items[20].results[0].value *= 1.2;
    assert_int_equal(outcome_at(scene, 1.2), OUTCOME_PASS);
}

static void a_long_regression_is_left_with_the_first_run_after_its_revert(void **state)
{
    Scene *scene = after_levels(*state, (BaseLevels){11, {3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 1}});
    assert_int_equal(outcome_at(scene, 3), OUTCOME_FAIL);
    assert_int_equal(outcome_at(scene, 1), OUTCOME_PASS);
}

static void spikes_and_plateaus_do_not_blind_a_short_history(void **state)
{
    const BaseLevels histories[] = {{9, {1, 1, 3, 3, 1, 1, 1, 1, 1}},
                                    {12, {1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1}},
                                    {8, {2, 2, 2, 2, 2, 2, 1, 1}}};
    for (size_t i = 0; i < sizeof histories / sizeof *histories; i++) {
        Scene *scene = scene_new(*state, 10);
        for (size_t k = 0; k < histories[i].count; k++)
            scene_history(scene, 1)->results[0].value *= histories[i].factors[k];
        assert_int_equal(outcome_at(scene, 1.25), OUTCOME_FAIL);
    }
}

static void a_pr_that_mends_most_of_a_general_slowdown_passes(void **state)
{
    Scene *scene = scene_with_history(*state, 10, 30);
    for (int commit = 0; commit < 3; commit++)
        scene_scale(scene_history(scene, 1), 2);
    scene_scale(scene_run(scene, 1), 1.2);
    assert_int_equal(scene_outcome(scene), OUTCOME_PASS);
}

static void a_speed_up_is_guarded_after_two_base_runs(void **state)
{
    for (int tenths = 5; tenths <= 9; tenths += 4) {
        const double gain = tenths / 10.0;
        assert_int_equal(outcome_at(after_levels(*state, (BaseLevels){1, {gain}}), 1), OUTCOME_PASS);
        Scene *scene = after_levels(*state, (BaseLevels){2, {gain, gain}});
        assert_int_equal(outcome_at(scene, 1), OUTCOME_FAIL);
        assert_float_equal(scene_series(scene, "b0").baseline, gain, 0.01);
    }
}

static void a_past_plateau_does_not_make_a_quiet_series_noisy(void **state)
{
    for (size_t before = 2; before <= 40; before += 19) {
        Scene *scene = scene_with_history(*state, 10, before);
        for (int commit = 0; commit < 7; commit++)
            scene_history(scene, 1)->results[0].value *= 1.5;
        scene_history(scene, 15);
        assert_int_equal(outcome_at(scene, 1.1), OUTCOME_FAIL);
        assert_true(scene_series(scene, "b0").noise < 0.01);
    }
}

static void the_newest_base_run_excuses_only_its_own_level(void **state)
{
    for (int has_rule = 0; has_rule <= 1; has_rule++) {
        Scene *scene = after_levels(*state, (BaseLevels){1, {2}});
        if (has_rule)
            scene_rule(scene, "*")->tolerance = 0.05;
        assert_int_equal(outcome_at(scene, 2), OUTCOME_PASS);
        assert_int_equal(scene_series(scene, "b0").code, REASON_BASE_MOVED);
        assert_false(scene_series(scene, "b0").is_routine);
        assert_int_equal(outcome_at(scene, 1.3), OUTCOME_FAIL);
    }
}

static void runs_from_a_laptop_hide_nothing(void **state)
{
    Scene *scene = scene_with_history(*state, 10, 30);
    for (int laptop_runs = 1; laptop_runs <= 3; laptop_runs++) {
        scene_scale(scene_history(scene, 1), 3);
        assert_int_equal(outcome_at(scene, 1.3), OUTCOME_FAIL);
        assert_int_equal(outcome_at(scene, 3), OUTCOME_FAIL);
        assert_int_equal(outcome_at(scene, 1), OUTCOME_PASS);
    }
}

static void on_card(Scene *scene, Run *run, const char *card, double factor)
{
    scene_scale(run, factor);
    scene_set_context(scene, run, CONTEXT_RUNNER, card);
}

/* The card "b" is 8% slower. Each serves `stay` commits in turn. */
static Scene *two_cards(Arena *arena, size_t series, size_t stay)
{
    Scene *scene = scene_new(arena, series);
    for (size_t commit = 0; commit < 40; commit++) {
        const bool is_slow = commit / stay % 2 == 1;
        on_card(scene, scene_history(scene, 1), is_slow ? "b" : "a", is_slow ? 1.08 : 1);
    }
    return scene;
}

static Outcome outcome_on(Scene *scene, const char *card, double factor)
{
    scene->facts.candidate.count = 0;
    for (int run = 0; run < 3; run++)
        on_card(scene, scene_run(scene, 1), card, factor);
    return scene_outcome(scene);
}

static void each_runner_has_its_own_level(void **state)
{
    for (size_t stay = 1; stay <= 13; stay += 6) {
        Scene *scene = two_cards(*state, 10, stay);
        assert_int_equal(outcome_on(scene, "a", 1.06), OUTCOME_INCONCLUSIVE);
        assert_int_equal(outcome_on(scene, "b", 1.08), OUTCOME_PASS);
        assert_float_equal(scene_series(scene, "b0").baseline, 1.08, 0.01);
        assert_int_equal(outcome_on(two_cards(*state, 1, stay), "a", 1.05), OUTCOME_FAIL);
    }
}

static void a_new_runner_may_be_like_any_known_one(void **state)
{
    Scene *scene = two_cards(*state, 1, 1);
    assert_int_equal(outcome_on(scene, "c", 1.08), OUTCOME_PASS);
    assert_int_equal(outcome_on(scene, "c", 1.15), OUTCOME_FAIL);
}

static void one_change_of_runner_is_not_taken_for_a_level(void **state)
{
    Scene *scene = two_cards(*state, 1, 20);
    assert_int_equal(outcome_on(scene, "a", 1.08), OUTCOME_PASS);
}

static void any_steady_context_key_that_changed_is_named(void **state)
{
    Scene *scene = scene_new(*state, 2);
    for (int commit = 0; commit < 10; commit++) {
        Run *run = scene_history(scene, 1);
        scene_set_context(scene, run, "torch", "2.10.0");
        scene_set_context(scene, run, "pipeline", run->origin.commit);
    }
    Run *run = scene_run(scene, 1);
    scene_set_context(scene, run, "torch", "2.11.0");
    scene_set_context(scene, run, "pipeline", "another");
    assert_noted(scene, "torch changed from 2.10.0 to 2.11.0");
    assert_int_equal(scene_judge(scene).notes.count, 1);
}

static void slow_creep_is_shown_as_drift(void **state)
{
    Scene *scene = scene_new(*state, 2);
    for (int commit = 0; commit < 60; commit++)
        scene_history(scene, 1)->results[0].value *= 1 + 0.002 * commit;
    assert_int_equal(outcome_at(scene, 1.12), OUTCOME_PASS);
    assert_float_equal(scene_series(scene, "b0").drift, 0.115, 0.015);
    assert_true(isnan(scene_series(scene, "b1").drift));

    scene->facts.candidate.items[0].results[0].series.id = 7;
    SeriesLevel pinned = {.series_id = 7, .level = 0.56, .points = 20};
    scene->facts.reference = &(SeriesLevels){&pinned, 1};
    scene->facts.reference_name = "baseline 1";
    assert_float_equal(scene_series(scene, "b0").drift, 1, 0.03);
    assert_noted(scene, "slower than baseline 1");

    /* A baseline of one point may be a fluke. */
    pinned.points = 1;
    assert_float_equal(scene_series(scene, "b0").drift, 0.115, 0.015);
    assert_noted(scene, "slower than 60 base runs ago");

    /* Once the history no longer reaches back to it, there is nothing better. */
    for (int commit = 0; commit < 50; commit++)
        scene_history(scene, 1)->results[0].value *= 1.12;
    assert_float_equal(scene_series(scene, "b0").drift, 1, 0.03);
}

static void the_interval_holds_the_true_change_about_as_often_as_it_should(void **state)
{
    Scene *scene = scene_new(*state, 200);
    scene->noise = 0.02;
    scene_history(scene, 60);
    scene_run(scene, 1);
    const Verdict verdict = scene_judge(scene);
    size_t holding = 0;
    for (size_t i = 0; i < verdict.series_count; i++) {
        holding += verdict.series[i].low <= 0 && verdict.series[i].high >= 0;
        assert_true(verdict.series[i].high - verdict.series[i].low < 0.2);
    }
    assert_in_range(holding, 180, 199);
}

static void a_series_that_passes_blind_is_counted(void **state)
{
    Scene *scene = scene_with_history(*state, 3, 40);
    for (size_t i = 0; i < 40; i++)
        scene->history.items[i].results[0].value *= 1 + 4 * scene_uniform(scene);
    scene_run(scene, 6);
    assert_int_equal(scene_outcome(scene), OUTCOME_PASS);
    assert_int_equal(scene_judge(scene).too_noisy, 1);
    assert_false(scene_series(scene, "b0").is_routine);
}

static void a_budget_that_cannot_be_met_is_not_reported_as_met(void **state)
{
    Scene *scene = scene_with_history(*state, 3, 40);
    scene_run(scene, 1);
    assert_true(scene_judge(scene).false_alarms == 0.01);
    scene->policy.false_alarms = 0.0001;
    assert_true(scene_judge(scene).false_alarms > 0.001);
    assert_noted(scene, "no thresholds give false alarms of 0.01%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_reverted_regression_fails_when_it_lands_again),
        arena_test(a_series_with_two_modes_is_not_blamed_for_either),
        arena_test(a_speed_up_is_guarded_after_two_base_runs),
        arena_test(a_past_plateau_does_not_make_a_quiet_series_noisy),
        arena_test(the_newest_base_run_excuses_only_its_own_level),
        arena_test(runs_from_a_laptop_hide_nothing),
        arena_test(each_runner_has_its_own_level),
        arena_test(a_new_runner_may_be_like_any_known_one),
        arena_test(one_change_of_runner_is_not_taken_for_a_level),
        arena_test(any_steady_context_key_that_changed_is_named),
        arena_test(slow_creep_is_shown_as_drift),
        arena_test(the_interval_holds_the_true_change_about_as_often_as_it_should),
        arena_test(a_series_that_passes_blind_is_counted),
        arena_test(a_budget_that_cannot_be_met_is_not_reported_as_met),
        arena_test(a_long_regression_is_left_with_the_first_run_after_its_revert),
        arena_test(spikes_and_plateaus_do_not_blind_a_short_history),
        arena_test(a_pr_that_mends_most_of_a_general_slowdown_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
