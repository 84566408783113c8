#include <math.h>
#include <string.h>

#include "reports/markdown_escape.h"
#include "reports/report.h"
#include "tests/unit.h"

#define ZERO_WIDTH "\xE2\x80\x8B"

static Verdict failing_verdict(Arena *arena, size_t regressed, size_t unchanged)
{
    static const double TREND[] = {181e-6, 180e-6, 184e-6, 203e-6, 204e-6};
    Verdict verdict = {
        .outcome = OUTCOME_FAIL,
        .exit_code = 1,
        .runs = 3,
        .max_runs = 3,
        .series = arena_array(arena, regressed + unchanged, sizeof *verdict.series),
        .series_count = regressed + unchanged,
        .commit = "0123456789abcdef0123456789abcdef01234567",
        .base_branch = "main",
        .base_commit = "bbb",
        .history_commit = "aaa",
        .policy_source = "defaults",
        .check_id = 7,
    };
    for (size_t i = 0; i < verdict.series_count; i++) {
        const bool is_bad = i < regressed;
        verdict.series[i] = (SeriesVerdict){
            .series = {"h100", text_format(arena, "gemm%zu", i), {0}, "time", "s", BETTER_LOWER, 0},
            .status = is_bad ? STATUS_REGRESSED : STATUS_UNCHANGED,
            .baseline = 181e-6,
            .value = is_bad ? 203e-6 : 181e-6,
            .change = is_bad ? 0.12 : 0,
            .low = is_bad ? 0.11 : NAN,
            .high = is_bad ? 0.13 : NAN,
            .detectable = 0.015,
            .noise = 0.004,
            .reason = is_bad ? "12% slower in each of 3 runs" : "no clear change",
            .is_routine = !is_bad,
            .trend = TREND,
            .trend_count = is_bad ? 5 : 0,
            .trend_history_count = 3,
        };
    }
    notes_add(arena, &verdict.notes, "driver changed from 575 to 580");
    return verdict;
}

static const char *terminal(Arena *arena, const Verdict *verdict, TerminalStyle style)
{
    Buffer out = buffer_new(arena);
    report_terminal(&out, verdict, style);
    return out.data;
}

static const char *markdown(Arena *arena, const Verdict *verdict, size_t limit)
{
    Buffer out = buffer_new(arena);
    report_markdown(&out, verdict, limit);
    return out.data;
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void the_terminal_leads_with_the_verdict_and_folds_the_unchanged(void **state)
{
    const Verdict verdict = failing_verdict(*state, 1, 2);
    const char *expected =
        "fail: 1 of 3 series regressed\n"
        "Fix the regression and push again. If it is intended, someone with write access "
        "can run `benchgate accept --reason WHY`.\n"
        "\n"
        "status     series        baseline   value  change          interval  noise  detects  trend\n"
        "regressed  gemm0 · time    181 µs  203 µs  +12.0%  +11.0% to +13.0%  ±0.4%     1.5%  ▁▁▂ ██\n"
        "           12% slower in each of 3 runs\n"
        "\n"
        "note: driver changed from 575 to 580\n"
        "\n"
        "not shown: 2 unchanged (--all lists them)\n"
        "commit 0123456 against main at aaa (the base commit bbb has no run) · testbed "
        "h100 · 3 runs · policy: defaults · check 7\n";
    assert_string_equal(terminal(*state, &verdict, (TerminalStyle){0}), expected);
    assert_non_null(strstr(terminal(*state, &verdict, (TerminalStyle){.all_rows = true}), "gemm2"));
    assert_true(
        text_starts_with(terminal(*state, &verdict, (TerminalStyle){.colour = true}), "\033[1;31mfail"));
}

static void names_cannot_drive_a_terminal(void **state)
{
    Verdict verdict = failing_verdict(*state, 1, 0);
    Series *series = &verdict.series[0].series;
    series->benchmark = series->unit = series->testbed = "a\033[2J\rb\n::error::c";
    verdict.series[0].reason = verdict.base_branch = series->benchmark;
    const char *text = terminal(*state, &verdict, (TerminalStyle){0});
    assert_null(strpbrk(text, "\033\r"));
    assert_null(strstr(text, "\n::"));
}

static void the_comment_says_what_to_do_then_the_worst_rows(void **state)
{
    const Verdict verdict = failing_verdict(*state, 2, 1);
    verdict.series[0].is_routine = true;
    verdict.series[1].reason = "throttled";
    const char *expected =
        "### ❌ benchgate: fail · 2 of 3 series regressed\n"
        "\n"
        "Fix the regression and push again.\n"
        "\n"
        "If it is intended, someone with write access can comment `/benchgate accept REASON` and re-run the "
        "job.\n"
        "\n"
        "| Status | Series (time) | Baseline | Value | Change | Noise | Trend |\n"
        "| :-- | :-- | --: | --: | --: | --: | :-- |\n"
        "| 🔴\u00a0regressed | `gemm0` | 181\u00a0µs | 203\u00a0µs | **+12.0%**<br><sub>+11.0% to "
        "+13.0%</sub> | ±0.4% | ▁▁▂\u00a0██ |\n"
        "| 🔴\u00a0regressed | `gemm1`<br><sub>throttled</sub> | 181\u00a0µs | 203\u00a0µs | "
        "**+12.0%**<br><sub>+11.0% to +13.0%</sub> | "
        "±0.4% | ▁▁▂\u00a0██ |\n"
        "\n"
        "- Note: driver changed from 575 to 580\n"
        "\n"
        "<details><summary>1 unchanged</summary>\n"
        "\n"
        "| Series (time) | Baseline | Value | Change | Noise | Detects |\n"
        "| :-- | --: | --: | --: | --: | --: |\n"
        "| `gemm2` | 181\u00a0µs | 181\u00a0µs | 0% | ±0.4% | 1.5% |\n"
        "\n"
        "</details>\n"
        "\n"
        "<sub>commit 0123456 against main at aaa (the base commit bbb has no run) · testbed h100 · 3 runs · "
        "policy: defaults · check 7</sub>\n";
    assert_string_equal(markdown(*state, &verdict, SIZE_MAX), expected);
}

static void the_comment_fits_any_limit_and_stays_whole(void **state)
{
    const Verdict verdict = failing_verdict(*state, 5000, 5000);
    for (size_t limit = 1; limit < 70000; limit += limit / 4 + 1) {
        const char *text = markdown(*state, &verdict, limit);
        assert_true(strlen(text) <= limit);
        assert_true(text_is_utf8(text, strlen(text)));
        assert_int_equal(count_of(text, "<details>"), count_of(text, "</details>"));
        if (limit < 4000)
            continue;
        assert_non_null(strstr(text, "5000 of 10000 series regressed"));
        assert_non_null(strstr(text, "`gemm0`"));
        assert_non_null(strstr(text, "driver changed"));
        assert_non_null(strstr(text, "<summary>5000 unchanged</summary>"));
    }
}

static void names_stay_inside_their_code_span(void **state)
{
    static const char *const CASES[][2] = {
        {"@all #1 <b>", "`@all #1 <b>`"},     {"a|b", "`a\\|b`"},
        {"a\\|b", "`a\\" ZERO_WIDTH "\\|b`"}, {"`x`` @all", "``` `x`` @all ```"},
        {"a\n/merge", "`a?/merge`"},          {"<!-- benchgate -->", "`<" ZERO_WIDTH "!-- benchgate -->`"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Buffer out = buffer_new(*state);
        markdown_add_code(&out, CASES[i][0]);
        assert_string_equal(out.data, CASES[i][1]);
    }
}

static void quoted_text_mentions_and_links_nothing(void **state)
{
    static const char *const CASES[][2] = {
        {"12% slower; max_runs is 1 (a: b)", "12% slower; max_runs is 1 (a: b)"},
        {"@all #1 !2 GH-3", "@" ZERO_WIDTH "all #" ZERO_WIDTH "1 !" ZERO_WIDTH "2 GH-" ZERO_WIDTH "3"},
        {"https://a www.b", "https:" ZERO_WIDTH "//a www." ZERO_WIDTH "b"},
        {"</sub>&#64;", "&lt;/sub&gt;&amp;" ZERO_WIDTH "#" ZERO_WIDTH "64;"},
        {"[a](b) *c* _d_ `e` f|g", "\\[a\\](b) \\*c\\* \\_d\\_ \\`e\\` f\\|g"},
        {"a\n/merge", "a?/merge"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Buffer out = buffer_new(*state);
        markdown_add_text(&out, CASES[i][0]);
        assert_string_equal(out.data, CASES[i][1]);
    }
}

static void junit_fails_an_inconclusive_verdict_and_escapes_names(void **state)
{
    Verdict verdict = failing_verdict(*state, 1, 1);
    verdict.outcome = OUTCOME_INCONCLUSIVE;
    verdict.exit_code = 3;
    verdict.series[0].status = STATUS_SUSPECT;
    verdict.series[0].series.benchmark = "<a>&\"\001\xEF\xBF\xBF";
    Buffer out = buffer_new(*state);
    report_junit(&out, &verdict);
    assert_non_null(strstr(out.data, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\""));
    assert_non_null(strstr(out.data, "<failure type=\"inconclusive\""));
    assert_non_null(strstr(out.data, "name=\"&lt;a&gt;&amp;&quot;?? · time\""));
}

static void the_headline_counts_what_matters(void **state)
{
    Verdict verdict = failing_verdict(*state, 0, 4);
    verdict.outcome = OUTCOME_PASS;
    verdict.series[0].status = STATUS_IMPROVED;
    verdict.series[3].status = STATUS_NEW;
    assert_string_equal(report_headline(*state, &verdict),
                        "no regression in 3 of 4 series, 1 improved, 1 new");
    verdict.too_noisy = 2;
    verdict.series[0].code = REASON_IMPLAUSIBLE;
    assert_string_equal(report_headline(*state, &verdict),
                        "no regression in 3 of 4 series, 1 over 10 times better (still doing the work?), 1 "
                        "new, 2 too noisy to show 25%");
    verdict.series[0].code = REASON_BETTER;
    verdict.outcome = OUTCOME_PENDING;
    strings_add(*state, &verdict.awaited, "suite '@all'");
    assert_string_equal(report_headline(*state, &verdict),
                        "1 suite or shard still to come, 1 improved, 1 new");
}

static void a_large_change_that_passes_is_never_listed_without_its_reason(void **state)
{
    Verdict verdict = failing_verdict(*state, 0, 2);
    verdict.series[0].change = 2.8;
    verdict.series[0].reason = "a recent base run was as slow";
    verdict.series[0].is_routine = false;
    const char *reports[] = {terminal(*state, &verdict, (TerminalStyle){.all_rows = true}),
                             markdown(*state, &verdict, SIZE_MAX)};
    for (size_t i = 0; i < 2; i++) {
        assert_non_null(strstr(reports[i], "a recent base run was as slow"));
        assert_null(strstr(reports[i], "no clear change"));
    }
}

static void a_rename_command_reaches_the_comment_as_it_is(void **state)
{
    Verdict verdict = failing_verdict(*state, 0, 2);
    verdict.rename = "benchgate rename 'a_*' '@b_*'";
    notes_add(*state, &verdict.notes, "join them: %s", verdict.rename);
    assert_non_null(strstr(markdown(*state, &verdict, SIZE_MAX), "`benchgate rename 'a_*' '@b_*'`\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(the_terminal_leads_with_the_verdict_and_folds_the_unchanged),
        arena_test(names_cannot_drive_a_terminal),
        arena_test(the_comment_says_what_to_do_then_the_worst_rows),
        arena_test(the_comment_fits_any_limit_and_stays_whole),
        arena_test(names_stay_inside_their_code_span),
        arena_test(quoted_text_mentions_and_links_nothing),
        arena_test(junit_fails_an_inconclusive_verdict_and_escapes_names),
        arena_test(the_headline_counts_what_matters),
        arena_test(a_large_change_that_passes_is_never_listed_without_its_reason),
        arena_test(a_rename_command_reaches_the_comment_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
