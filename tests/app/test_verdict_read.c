#include "app/api/verdict_read.h"

#include <math.h>

#include "reports/report.h"
#include "tests/unit.h"

static const Pair PARAMS[] = {{"m", "4096"}};
static const Series GEMM = {"h100", "ge\"mm\n", {PARAMS, 1}, "time", "s", BETTER_LOWER, 0};

static void a_verdict_reads_back_whole(void **state)
{
    static const double TREND[] = {1, 0.1 + 0.2, 3};
    const SeriesVerdict regressed = {
        .series = GEMM,
        .status = STATUS_REGRESSED,
        .baseline = 1.0 / 3,
        .value = 2,
        .change = 5,
        .low = 4,
        .high = 6,
        .drift = 7,
        .detectable = 0.015,
        .noise = 0.004,
        .points = 100,
        .runs = 3,
        .code = REASON_WORSE,
        .reason = "slower",
        .is_routine = true,
        .needs_rerun = true,
        .trend = TREND,
        .trend_count = 3,
        .trend_history_count = 2,
    };
    SeriesVerdict series[] = {regressed, series_verdict_new(&GEMM, STATUS_NEW)};
    const char *words[] = {"one", "two"};
    const Verdict verdict = {
        .outcome = OUTCOME_INCONCLUSIVE,
        .exit_code = 3,
        .runs = 2,
        .max_runs = 4,
        .false_alarms = 0.01,
        .needs_other_runner = true,
        .too_noisy = 5,
        .rename = "benchgate rename a b",
        .awaited = {words, 1},
        .notes = {words, 2},
        .series = series,
        .series_count = 2,
        .project = "project",
        .commit = "commit",
        .base_commit = "base",
        .base_branch = "main",
        .history_commit = "newest",
        .policy_source = "defaults",
        .pr = 12,
        .check_id = 34,
    };
    Buffer first = buffer_new(*state);
    report_json(&first, &verdict);
    Verdict read;
    Error error;
    assert_true(verdict_read(*state, buffer_bytes(&first), &read, &error));
    Buffer second = buffer_new(*state);
    report_json(&second, &read);
    assert_string_equal(second.data, first.data);
    assert_true(read.series[0].trend[1] == TREND[1] && isnan(read.series[1].baseline));

    Buffer before = buffer_new(*state);
    Buffer after = buffer_new(*state);
    report_markdown(&before, &verdict, SIZE_MAX);
    report_markdown(&after, &read, SIZE_MAX);
    assert_string_equal(after.data, before.data);
}

static void a_backtest_reads_back_whole(void **state)
{
    BacktestSeries series = {GEMM, 0.1, NAN, 2, 3};
    BacktestAlarm alarm = {"abc", GEMM, 0.3, true};
    const char *note = "few";
    const Backtest backtest = {
        50,
        35,
        2,
        1,
        0.06,
        0.01,
        0.25,
        1.2,
        0.04,
        3,
        {{0.05, 9, 1}, {0.1, 9, 5}, {0.25, 9, 8}},
        &series,
        1,
        &alarm,
        1,
        {&note, 1},
    };
    Buffer json = buffer_new(*state);
    report_backtest_json(&json, &backtest);
    Backtest read;
    Error error;
    assert_true(verdict_read_backtest(*state, buffer_bytes(&json), &read, &error));
    Buffer before = buffer_new(*state);
    Buffer after = buffer_new(*state);
    report_backtest_terminal(&before, &backtest, (TerminalStyle){0});
    report_backtest_terminal(&after, &read, (TerminalStyle){0});
    assert_string_equal(after.data, before.data);
}

static void another_reply_is_never_a_pass(void **state)
{
    static const char *const REPLIES[] = {
        "<html>",
        "[]",
        "{\"verdict\": \"fail\"}",
        "{\"verdict\": \"maybe\", \"exit_code\": 0}",
        "{\"verdict\": \"pass\", \"exit_code\": 0, \"series\": [{}]}",
    };
    for (size_t i = 0; i < sizeof REPLIES / sizeof *REPLIES; i++) {
        Verdict verdict;
        Error error;
        assert_false(verdict_read(*state, text_bytes(REPLIES[i]), &verdict, &error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_verdict_reads_back_whole),
        arena_test(a_backtest_reads_back_whole),
        arena_test(another_reply_is_never_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
