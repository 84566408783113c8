#include <math.h>

#include "reports/groups/groups.h"
#include "tests/random.h"
#include "tests/unit.h"

static const char *const TESTBEDS[] = {"h100", "h200", "b200", "mi355x"};
static const char *const DTYPES[] = {"fp8", "bf16", "fp32"};
static const char *const SIZES[] = {"64", "512", "4096", "8192", "16384"};
static const char *const METRICS[] = {"time", "p99", "memory"};

/* Every combination of the above, none of which has moved. */
static GroupMembers sweep(Arena *arena)
{
    GroupMembers members = {0};
    for (size_t i = 0; i < (size_t)4 * 3 * 5 * 3; i++) {
        const Pair params[] = {{"dtype", DTYPES[i / 4 % 3]}, {"m", SIZES[i / 12 % 5]}};
        const Series series = {TESTBEDS[i % 4], "gemm", pairs_from(arena, params, 2), METRICS[i / 60], "s",
                               BETTER_LOWER,    0};
        ARRAY_APPEND(arena, members.items, members.count,
                     (GroupMember){arena_copy(arena, &series, 1, sizeof series), false, NAN});
    }
    return members;
}

/* NULL stands for any. */
static void move(const GroupMembers *members, const char *testbed, const char *dtype, double ratio)
{
    for (GroupMember *member = members->items; member < members->items + members->count; member++) {
        if ((!testbed || text_equal(member->series->testbed, testbed)) &&
            (!dtype || text_equal(pairs_get(&member->series->params, "dtype"), dtype)))
            *member = (GroupMember){member->series, true, ratio};
    }
}

static const char *summary_of(Arena *arena, const GroupMembers *members)
{
    Groups groups = {0};
    groups_add(arena, &groups, GROUP_WORSE, members);
    return groups_summarise(arena, &groups, GROUP_WORSE, members);
}

static void a_planted_group_is_found_despite_misses_and_strays(void **state)
{
    Random random = {1};
    for (int trial = 0; trial < 100; trial++) {
        const char *testbed = TESTBEDS[random_below(&random, 4)];
        const char *dtype = DTYPES[random_below(&random, 3)];
        const GroupMembers members = sweep(*state);
        move(&members, testbed, dtype, 1.1);
        for (int flip = 0; flip < 3; flip++) {
            GroupMember *member = &members.items[random_below(&random, members.count)];
            *member = (GroupMember){member->series, !member->has_moved, 1.1};
        }
        Groups groups = {0};
        groups_add(*state, &groups, GROUP_WORSE, &members);
        assert_true(groups.count > 0);
        assert_string_equal(groups.items[0].name, text_format(*state, "dtype=%s on %s", dtype, testbed));
        assert_int_equal(groups.items[0].of, 15);
    }
}

static void keys_that_do_not_narrow_are_left_out(void **state)
{
    const GroupMembers members = sweep(*state);
    move(&members, NULL, NULL, 1.25);
    assert_string_equal(summary_of(*state, &members), "all benchmarks: 25% worse (180 of 180 series)");
}

static void moves_of_distinct_sizes_are_not_averaged(void **state)
{
    const GroupMembers members = sweep(*state);
    move(&members, "h100", NULL, 1.3);
    move(&members, "b200", NULL, 1.05);
    assert_string_equal(summary_of(*state, &members), "all benchmarks on h100: 30% worse (45 of 45 series); "
                                                      "all benchmarks on b200: 5% worse (45 of 45 series)");
}

static void two_causes_make_two_groups(void **state)
{
    const GroupMembers members = sweep(*state);
    move(&members, "h100", NULL, 1.1);
    move(&members, "b200", "fp8", 1.1);
    assert_string_equal(summary_of(*state, &members), "all benchmarks on h100: 10% worse (45 of 45 series); "
                                                      "dtype=fp8 on b200: 10% worse (15 of 15 series)");
}

static void scattered_series_make_none(void **state)
{
    const GroupMembers members = sweep(*state);
    members.items[0] = (GroupMember){members.items[0].series, true, 1.1};
    members.items[77] = (GroupMember){members.items[77].series, true, 2};
    members.items[154] = (GroupMember){members.items[154].series, true, 1.1};
    assert_string_equal(summary_of(*state, &members),
                        "h200 · gemm dtype=bf16 m=512 · p99: 100% worse; and 2 more series");
}

static void a_rate_that_halves_is_as_bad_as_a_time_that_doubles(void **state)
{
    (void)state;
    assert_true(group_ratio(&(Series){.better = BETTER_HIGHER}, 2, 1) == 2);
    assert_true(group_ratio(&(Series){.better = BETTER_LOWER}, 1, 2) == 2);
    assert_true(isnan(group_ratio(&(Series){.better = BETTER_LOWER}, 0, 2)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_planted_group_is_found_despite_misses_and_strays),
        arena_test(keys_that_do_not_narrow_are_left_out),
        arena_test(moves_of_distinct_sizes_are_not_averaged),
        arena_test(two_causes_make_two_groups),
        arena_test(scattered_series_make_none),
        arena_test(a_rate_that_halves_is_as_bad_as_a_time_that_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
