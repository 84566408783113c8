#include "tests/unit.h"

#include <stdio.h>
#include <string.h>

#include "gate/notes/rename_hint.h"
#include "lib/model/rename.h"

static void add(Arena *arena, SeriesList *list, Series series)
{
    Series *items = arena_grow(arena, (Series *)list->items, list->count + 1, sizeof *items);
    items[list->count++] = series;
    list->items = items;
}

/* From canonical names with ';' between. "gemm" is short for "t|gemm||time". Only "rate" is not in seconds.
 */
static SeriesList list_of(Arena *arena, const char *names)
{
    Strings words = text_split(arena, names, ';');
    SeriesList list = {0};
    for (size_t i = 0; i < words.count; i++) {
        Series series = {.testbed = "t", .benchmark = words.items[i], .metric = "time"};
        if (strchr(words.items[i], '|'))
            assert_true(series_parse_name(arena, words.items[i], &series));
        series.unit = text_equal(series.metric, "rate") ? "B/s" : "s";
        add(arena, &list, series);
    }
    return list;
}

/* "JOINED: ARGUMENTS", or "none". */
static const char *hint_for(Arena *arena, SeriesList missing, SeriesList added, SeriesList kept)
{
    size_t joined = 99;
    const char *command = rename_hint(arena, missing, added, kept, &joined);
    if (!command) {
        assert_int_equal(joined, 0);
        return "none";
    }
    assert_true(text_starts_with(command, "benchgate rename "));
    return text_format(arena, "%zu: %s", joined, command + strlen("benchgate rename "));
}

static const char *hint(Arena *arena, const char *missing, const char *added, const char *kept)
{
    return hint_for(arena, list_of(arena, missing), list_of(arena, added), list_of(arena, kept));
}

static void test_one_name_that_changed(void **state)
{
    assert_string_equal(hint(*state, "gemm", "matmul", "copy"), "1: gemm matmul");
    assert_string_equal(hint(*state, "t|gemm|m=1|time;t|gemm|m=2|time;t|gemm|m=1|rate",
                             "t|matmul|m=1|rate;t|matmul|m=2|time;t|matmul|m=1|time", "t|copy|m=1|time"),
                        "3: gemm matmul");
    assert_string_equal(hint(*state, "a|x||time;a|y||time", "b|y||time;b|x||time", "c|x||time"),
                        "2: --of testbed a b");
    assert_string_equal(hint(*state, "t|x||took;t|y||took", "x;y", "t|x||rate"), "2: --of metric took time");
}

static void test_a_prefix_or_suffix_that_changed_on_many(void **state)
{
    assert_string_equal(hint(*state, "gemm/1;gemm/2;gemm/3", "matmul/3;matmul/1;matmul/2", "copy/1"),
                        "3: 'gemm/*' 'matmul/*'");
    assert_string_equal(hint(*state, "add;mul", "cuda/add;cuda/mul", "cuda/copy"), "2: '*' 'cuda/*'");
    assert_string_equal(hint(*state, "add_old;mul_old", "add_new;mul_new", "cold"), "2: '*_old' '*_new'");
    assert_string_equal(hint(*state, "a/fp16/1;b/fp16/2", "a/half/1;b/half/2", ""),
                        "2: '*/fp16/*' '*/half/*'");
    assert_string_equal(hint(*state, "é1;é2", "ĩ1;ĩ2", ""), "2: 'é*' 'ĩ*'");
}

static void test_params_that_changed(void **state)
{
    assert_string_equal(hint(*state, "x;y", "t|x|m=1|time;t|y|m=1|time", ""), "2: --of params '' m=1");
    assert_string_equal(
        hint(*state, "t|x|isl=9,m=1|time;t|x|isl=7,m=2|time", "t|x|m=1|time;t|x|m=2|time", "y"),
        "2: --of params 'isl=*' ''");
    assert_string_equal(hint(*state, "t|x|bs=1|time;t|x|bs=2|time", "t|x|batch=2|time;t|x|batch=1|time", ""),
                        "2: --of params 'bs=*' 'batch=*'");
    assert_string_equal(hint(*state, "t|x|d=fp16,m=1|time;t|x|d=fp16,m=2|time",
                             "t|x|d=half,m=1|time;t|x|d=half,m=2|time", "t|x|d=fp8,m=1|time"),
                        "2: --of params d=fp16 d=half");
}

static void test_a_benchmark_and_its_params_that_changed_at_once(void **state)
{
    assert_string_equal(
        hint(*state, "gemm/1024;gemm/4096", "t|gemm|m=4096|time;t|gemm|m=1024|time", "copy/1"),
        "2: --of series '*|gemm/*|*|*' '*|gemm|m=*,*|*'");
    assert_string_equal(hint(*state, "t|mm|a=2,b=1|time;t|mm|a=4,b=3|time", "mm/1x2;mm/3x4", ""),
                        "2: --of series '*|mm|b=*,a=*,*|*' '*|mm/*x*|*|*'");
    assert_string_equal(hint(*state, "gemm/1;copy/2", "t|gemm|m=1|time;t|copy|m=2|time", ""),
                        "2: --of series '*|*/*|*|*' '*|*|m=*,*|*'");
    assert_string_equal(hint(*state, "a|x|k=1|took", "b|y|j=2|time", ""),
                        "1: --of series 'a|x|k=1,*|took' 'b|y|j=2,*|time'");
}

static void test_series_that_both_sides_have_are_left_alone(void **state)
{
    assert_string_equal(hint(*state, "x", "t|x|m=1|time", "y"), "1: --of params --benchmark x '' m=1");
    assert_string_equal(hint(*state, "t|x||took", "x", "t|y||took"),
                        "1: --of metric --benchmark x took time");
    assert_string_equal(hint(*state, "g/a/1;g/a/2", "m/a/1;m/a/2", "g/b/1"), "2: 'g/a/*' 'm/a/*'");
    assert_string_equal(hint(*state, "a|x||time", "a|y||time", "b|x||time"),
                        "1: --of series 'a|x|*|*' 'a|y|*|*'");
    /* Renaming the whole benchmark would merge its `m=4` with one that is measured beside it. */
    assert_string_equal(
        hint(*state, "t|x|m=1|time;t|x|m=2|time;t|x|m=4|time", "t|y|m=1|time;t|y|m=2|time", "t|y|m=4|time"),
        "none");
}

static void test_a_rename_is_found_among_other_changes(void **state)
{
    assert_string_equal(hint(*state, "t|gemm|m=1|time;t|gemm|m=2|time;sort;scan",
                             "t|matmul|m=1|time;t|matmul|m=2|time;fft;relu", ""),
                        "2: gemm matmul");
    assert_string_equal(hint(*state, "softmax", "fft;softmax_v2;relu", ""), "1: softmax softmax_v2");
}

static void test_unrelated_sets_get_no_hint(void **state)
{
    const char *ten = "add;mul;copy;scan;sort;gemm;conv;pool;norm;topk";
    assert_string_equal(hint(*state, ten, "fft;relu;attention", ""), "none");
    assert_string_equal(hint(*state, ten, "fft", ""), "none");
    assert_string_equal(hint(*state, "gemm;copy", "fft;relu", ""), "none");
    assert_string_equal(hint(*state, "bench_a;bench_b;bench_c", "bench_x", ""), "none");
    assert_string_equal(hint(*state, ten, "", ""), "none");
    assert_string_equal(hint(*state, "gemm", "t|gemm||rate", ""), "none");
    assert_string_equal(hint(*state, "t|x|m=1|time;t|x|m=2|time", "x", ""), "none");
}

static void test_names_are_quoted_for_the_shell(void **state)
{
    assert_string_equal(hint(*state, "it's", "$(id) \"x\"", ""), "1: 'it'\\''s' '$(id) \"x\"'");
    assert_string_equal(hint(*state, "gemm", "--db=x", ""), "1: -- gemm --db=x");
    assert_string_equal(hint(*state, "-x", "t|-x|m=1|time", "y"), "1: --of params --benchmark=-x '' m=1");
    assert_string_equal(hint(*state, "a*", "b*", "ab"), "1: 'a*' 'b*'");
    assert_string_equal(hint(*state, "f(*)/1;f(*)/2", "g/1;g/2", "f(x)/1"), "2: 'f(\\*)/*' 'g/*'");
    assert_string_equal(hint(*state, "t|x|k=a\\,b|time", "t|x|k=*|time", ""),
                        "1: --of params 'k=a\\,b' 'k=\\*'");
}

static void test_names_that_cannot_be_shown_safely_get_no_hint(void **state)
{
    const char *too_long = text_format(*state, "%02000d", 1);
    const char *names[] = {"a`id`", "a\nb", "a\033[2J", "a\xE2\x80\xA8", "a\xFF", "t|a|k=\\n|time", too_long};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_string_equal(hint(*state, "gemm", names[i], ""), "none");
        assert_string_equal(hint(*state, names[i], "gemm", ""), "none");
    }
}

static Series numbered(Arena *arena, const char *benchmark, size_t number)
{
    Series series = {
        "t", text_format(arena, "%s/%zu", benchmark, number / 10), {0}, "time", "s", BETTER_LOWER, 0};
    pairs_set(arena, &series.params, "m", text_format(arena, "%zu", number % 10));
    return series;
}

static void test_fifty_thousand_series(void **state)
{
    Arena *arena = *state;
    SeriesList missing = {0};
    SeriesList added = {0};
    SeriesList kept = {0};
    for (size_t i = 0; i < 50000; i++) {
        add(arena, &missing, numbered(arena, "gemm", i));
        add(arena, &added, numbered(arena, "matmul", 49999 - i));
        add(arena, &kept, numbered(arena, "copy", i));
    }
    assert_string_equal(hint_for(arena, missing, added, kept), "50000: 'gemm/*' 'matmul/*'");
}

static size_t draw(uint64_t *seed, size_t count)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(*seed >> 33) % count;
}

#define DRAW_FROM(seed, items) (items)[draw((seed), sizeof(items) / sizeof *(items))]

static SeriesList random_suite(Arena *arena, uint64_t *seed)
{
    static const char *const families[] = {"gemm", "copy", "it's", "-scan", "a*b"};
    static const char *const sizes[] = {"8", "64", "640", "4096"};
    static const char *const types[] = {"fp16", "fp8", "a,b"};
    static const char *const testbeds[] = {"h100", "b200"};
    static const char *const metrics[] = {"time", "p99"};
    SeriesIndex seen = series_index_new(arena);
    SeriesList suite = {0};
    for (size_t left = 1 + draw(seed, 80); left > 0; left--) {
        Series series = {.unit = "s"};
        const char *family = DRAW_FROM(seed, families);
        series.benchmark = text_format(arena, "%s/%s", family, DRAW_FROM(seed, sizes));
        series.testbed = DRAW_FROM(seed, testbeds);
        series.metric = DRAW_FROM(seed, metrics);
        pairs_set(arena, &series.params, "bs", DRAW_FROM(seed, sizes));
        pairs_set(arena, &series.params, "dtype", DRAW_FROM(seed, types));
        if (series_index_add(&seen, &series) == suite.count)
            add(arena, &suite, series);
    }
    return suite;
}

static Rename random_rename(Arena *arena, uint64_t *seed)
{
    static const Rename renames[] = {
        {RENAME_BENCHMARK, "gemm/64", "matmul", {0}},
        {RENAME_BENCHMARK, "gemm/*", "matmul/*", {0}},
        {RENAME_BENCHMARK, "a\\*b/*", "c\\*/*", {0}},
        {RENAME_BENCHMARK, "*", "cuda/*", {0}},
        {RENAME_BENCHMARK, "*", "*_v2", {0}},
        {RENAME_TESTBED, "h100", "h100-sxm", {0}},
        {RENAME_METRIC, "time", "latency", {0}},
        {RENAME_PARAMS, "", "m=1", {0}},
        {RENAME_PARAMS, "bs=*", "batch=*", {0}},
        {RENAME_PARAMS, "bs=*", "bs=*k", {0}},
        {RENAME_PARAMS, "dtype=a\\,b", "dtype=half", {0}},
        {RENAME_PARAMS, "dtype=fp8", "", {0}},
        {RENAME_SERIES, "*|gemm/*|*|*", "*|gemm|m=*,*|*", {0}},
    };
    static const char *const narrowed[] = {"copy/*", "-scan/64"};
    Rename rename = DRAW_FROM(seed, renames);
    if (draw(seed, 3) == 0)
        strings_add(arena, &rename.benchmarks, DRAW_FROM(seed, narrowed));
    return rename;
}

/* False if the rename matches nothing in the suite. */
static bool check_random_rename(Arena *arena, uint64_t seed)
{
    SeriesList suite = random_suite(arena, &seed);
    Rename rename = random_rename(arena, &seed);
    KnownSeries *known = arena_array(arena, suite.count, sizeof *known);
    for (size_t i = 0; i < suite.count; i++)
        known[i] = (KnownSeries){suite.items[i], i};
    RenamePlan plan;
    Error error;
    if (!rename_plan(arena, &rename, known, suite.count, &plan, &error))
        return false;

    SeriesList missing = {0};
    SeriesList added = {0};
    SeriesList kept = {0};
    for (size_t i = 0; i < suite.count; i++) {
        bool is_moved = missing.count < plan.count && plan.moves[missing.count].from == i;
        add(arena, is_moved ? &missing : &kept, suite.items[i]);
    }
    for (size_t i = plan.count; i-- > 0;)
        add(arena, &added, plan.moves[i].to);
    const char *found = hint_for(arena, missing, added, kept);
    if (!text_starts_with(found, text_format(arena, "%zu: ", plan.count)))
        fail_msg("'%s' to '%s' renamed %zu, but the hint is %s", rename.old_name, rename.new_name, plan.count,
                 found);
    return true;
}

static void test_a_random_rename_is_found(void **state)
{
    size_t checked = 0;
    for (uint64_t seed = 1; seed <= 200; seed++)
        checked += check_random_rename(*state, seed);
    assert_true(checked > 120);
}

int main(int count, char **words)
{
    /* tests/e2e/nightly/test_rename.py gives three lists, and runs the hint for them through a shell. */
    if (count == 4) {
        Arena *arena = arena_new();
        size_t joined;
        const char *command = rename_hint(arena, list_of(arena, words[1]), list_of(arena, words[2]),
                                          list_of(arena, words[3]), &joined);
        puts(text_or(command, "false"));
        arena_free(arena);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        arena_test(test_one_name_that_changed),
        arena_test(test_a_prefix_or_suffix_that_changed_on_many),
        arena_test(test_params_that_changed),
        arena_test(test_a_benchmark_and_its_params_that_changed_at_once),
        arena_test(test_series_that_both_sides_have_are_left_alone),
        arena_test(test_a_rename_is_found_among_other_changes),
        arena_test(test_unrelated_sets_get_no_hint),
        arena_test(test_names_are_quoted_for_the_shell),
        arena_test(test_names_that_cannot_be_shown_safely_get_no_hint),
        arena_test(test_fifty_thousand_series),
        arena_test(test_a_random_rename_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
