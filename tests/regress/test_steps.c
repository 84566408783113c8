#include "regress/steps.h"

#include "tests/regress/scene.h"
#include "tests/unit.h"

static void a_small_step_after_a_large_one_is_found(void **state)
{
    Scene *scene = scene_new(*state, 0);
    double values[300];
    for (size_t i = 0; i < 300; i++)
        values[i] = (i < 100 ? 1 : i < 200 ? 3 : 3.3) * (1 + 0.02 * scene_uniform(scene));
    const Steps steps = steps_find(*state, values, 300);
    assert_int_equal(steps.count, 2);
    assert_int_equal(steps.items[0].index, 100);
    assert_int_equal(steps.items[1].index, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {arena_test(a_small_step_after_a_large_one_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
