#include "app/config/policy_read.h"

#include <math.h>
#include <string.h>

#include "tests/unit.h"

static const Pair FP8[] = {{"dtype", "fp8"}};
static const Series GEMM = {"h100", "gemm[a]", {FP8, 1}, "time", "s", BETTER_LOWER, 0};

static bool try_read(Arena *arena, const char *text, Policy *policy, Error *error)
{
    const YamlNode *root = NULL;
    return yaml_parse(arena, text_bytes(text), &root, error) && policy_read(arena, root, policy, error);
}

static Policy read_policy(Arena *arena, const char *text)
{
    Policy policy = {0};
    Error error;
    if (!try_read(arena, text, &policy, &error))
        fail_msg("%s", error.message);
    return policy;
}

static void nothing_gives_the_defaults(void **state)
{
    const Policy defaults = policy_default();
    const Policy empty = read_policy(*state, "");
    const Policy spelled = read_policy(
        *state, "{false_alarms: 1%, max_runs: 3, against: history, on_inconclusive: stop, on_missing: stop}");
    assert_true(policy_equal(&empty, &defaults) && policy_equal(&spelled, &defaults));
}

static void rules_combine_key_by_key(void **state)
{
    const Policy policy =
        read_policy(*state, "rules:\n"
                            "- {min_effect: 1%, ceiling: 5 ms, window: [30, 45], misses: 2}\n"
                            "- {match: {benchmark: 'g*[a]', metric: [x, t?me]}, min_effect: 0.02}\n"
                            "- {match: {params: {dtype: 'fp*'}}, same_across: [tp, pp]}\n"
                            "- {match: {testbed: a100}, ignore: true}\n"
                            "- {match: {params: {m: '*'}}, ignore: true}\n");
    const PolicyLimits limits = policy_for_series(&policy, &GEMM).limits;
    assert_true(limits.min_effect == 0.02 && limits.ceiling == 0.005 && isnan(limits.tolerance));
    assert_true(limits.window_first == 30 && limits.window_last == 45 && limits.misses == 2);
    assert_int_equal(limits.same_across.count, 2);
    assert_int_equal(limits.ignore, POLICY_UNSET);
}

static void mistakes_name_their_line(void **state)
{
    static const char *const CASES[][2] = {
        {"max_runs: 3\nfalse_alarm: 1%", "false_alarms"},
        {"rules:\n- {tolerence: 5%}", "tolerance"},
        {"rules:\n- {match: {benchmarks: a}, ignore: true}", "benchmark"},
        {"rules:\n- {tolerance: 5}", "'tolerance' must be a percentage such as 5%, not '5'"},
        {"rules:\n- {min_effect: -1%}", "a percentage"},
        {"rules:\n- {floor: 1 parsec}", "base unit"},
        {"rules:\n- {floor: 90%}", "base unit"},
        {"rules:\n- {floor: 2, ceiling: 1}", "no higher than the ceiling"},
        {"rules:\n- {doubt: 30%, tolerance: 15%}", "below the tolerance"},
        {"rules:\n- {window: [9, 1]}", "a first and a last step"},
        {"rules:\n- {ignore: maybe}", "true or false"},
        {"rules:\n- {match: {metric: a}}", "sets nothing"},
        {"rules:\n- {match: {metric: []}, ignore: true}", "a name or a list"},
        {"rules:\n- {match: gemm, ignore: true}", "must be a map"},
        {"\nrules: {ignore: true}", "a list"},
        {"\nmax_runs: 0", "from 1 to 20"},
        {"\nfalse_alarms: 0%", "above 0%"},
        {"\non_missing: pass", "stop, warn or fail"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Policy policy;
        Error error;
        assert_false(try_read(*state, CASES[i][0], &policy, &error));
        const char *said = text_format(*state, "%s %s", error.message, error.hint);
        if (!text_starts_with(said, "line 2: ") || !strstr(said, CASES[i][1]))
            fail_msg("%s gave: %s", CASES[i][0], said);
    }
}

static const char STRICT[] =
    "{false_alarms: 2%, max_runs: 2, on_inconclusive: fail, on_missing: fail, expect: [a],"
    " rules: [{tolerance: 5%, min_effect: 1%, floor: 2, two_sided: true, ignore: false}]}";
static const char LOOSE[] =
    "{false_alarms: 0.1%, max_runs: 9, on_inconclusive: pass, against: v1, skip_label: x,"
    " rules: [{tolerance: 50%, min_effect: 9%, floor: 1, two_sided: false, ignore: true}]}";

static void assert_strictest_wins(Arena *arena, const char *base, const char *proposed, const char *note)
{
    Policy policy = read_policy(arena, base);
    const Policy original = policy;
    const Policy other = read_policy(arena, proposed);
    Notes notes = {0};
    policy_tighten(arena, &policy, &other, &notes);
    assert_true(policy.false_alarms == 0.02 && policy.max_runs == 2 && policy.expect.count == 1);
    assert_true(policy.on_inconclusive == POLICY_ACTION_FAIL && policy.on_missing == POLICY_ACTION_FAIL);
    assert_string_equal(policy.against, original.against);
    assert_string_equal(policy.skip_label, original.skip_label);
    const PolicyLimits limits = policy_for_series(&policy, &GEMM).limits;
    assert_true(limits.tolerance == 0.05 && limits.min_effect == 0.01 && limits.floor == 2);
    assert_true(limits.two_sided == POLICY_YES && limits.ignore == POLICY_NO);
    assert_true(text_starts_with(notes.items[0], note));
}

static void a_pr_can_tighten_but_never_loosen(void **state)
{
    assert_strictest_wins(*state, LOOSE, STRICT, "policy tightened: false_alarms is 2% instead of 0.1%");
    assert_strictest_wins(*state, STRICT, LOOSE, "policy not loosened: false_alarms stays 2%");
}

static void a_pr_cannot_add_an_allowance(void **state)
{
    Policy policy = policy_default();
    const Policy other =
        read_policy(*state, "rules: [{min_effect: 90%, doubt: 80%, misses: 9, ignore: true}]");
    Notes notes = {0};
    policy_tighten(*state, &policy, &other, &notes);
    const PolicyLimits limits = policy_for_series(&policy, &GEMM).limits;
    assert_true(isnan(limits.min_effect) && isnan(limits.misses) && !policy_is_fixed(&limits));
    assert_int_equal(limits.ignore, POLICY_UNSET);
    assert_int_equal(notes.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(nothing_gives_the_defaults),   arena_test(rules_combine_key_by_key),
        arena_test(mistakes_name_their_line),     arena_test(a_pr_can_tighten_but_never_loosen),
        arena_test(a_pr_cannot_add_an_allowance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
