#include <math.h>
#include <string.h>

#include "lib/base/limits.h"
#include "lib/model/run_file.h"
#include "tests/ingest/reading.h"
#include "tests/unit.h"

static double random_finite(uint64_t *state)
{
    double value = NAN;
    while (!isfinite(value)) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        memcpy(&value, state, sizeof value);
    }
    return value;
}

static void any_double_reads_back_bit_for_bit(void **state)
{
    enum {
        COUNT = 2000
    };
    double samples[COUNT] = {-0.0, 0x1p53 + 2, 5e-324, INFINITY, -INFINITY};
    int64_t steps[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        samples[i] = i < 5 ? samples[i] : random_finite(&seed);
        steps[i] = (int64_t)i * 1000000007;
    }
    Result curve = {{"t", "b", {0}, "time_ms", "s", BETTER_NONE, 0},
                    12345678901234568.0,
                    samples,
                    COUNT,
                    steps,
                    NULL,
                    NULL,
                    {0}};
    Buffer text = buffer_new(*state);
    run_file_write(&text, &(Run){.results = &curve, .result_count = 1});

    const Result *read = read_ok(*state, buffer_bytes(&text)).runs.items->results;
    assert_string_equal(read->series.metric, "time_ms");
    assert_int_equal(read->series.better, BETTER_NONE);
    assert_true(read->value == curve.value);
    assert_memory_equal(read->samples, samples, sizeof samples);
    assert_memory_equal(read->steps, steps, sizeof steps);
}

static Error refusal(Arena *arena, const char *results)
{
    return read_refused(arena,
                        text_bytes(text_format(arena, "{\"benchgate\": 1, \"results\": [%s]}", results)));
}

static void a_wrong_result_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "read as benchgate, it holds no results"},
        {"{\"value\": 1}", "results[0]: a result has no benchmark name"},
        {"{\"benchmark\": \"a\"}", "results[0]: the result has no 'value', 'samples', 'digest' or 'error'"},
        {"{\"benchmark\": \"a\", \"value\": true}", "results[0]: 'value' must be a number"},
        {"{\"benchmark\": \"a\", \"value\": 1, \"parms\": {}}", "results[0]: unknown key 'parms'"},
        {"{\"benchmark\": \"a\", \"value\": 1, \"value\": 2}",
         "invalid JSON: the key 'value' comes twice in one object"},
        {"{\"benchmark\": \"a\", \"samples\": [1, 2], \"steps\": [2, 1]}",
         "results[0]: 'steps' must be whole numbers in ascending order, one for each sample"},
        {"{\"benchmark\": \"a\", \"value\": 1}, {\"benchmark\": \"a\", \"value\": 2}",
         "results[1]: the value of 'a' comes twice in one run"},
        {"{\"benchmark\": \"a\", \"value\": 1}, {\"benchmark\": \"b\", \"value\": 2, \"commit\": \"c\"}",
         "some results have a commit or a time, and some have neither"},
        {"{\"benchmark\": \"a\", \"value\": 1}]} oops [{",
         "line 1: invalid JSON: more text follows the end of the document"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(refusal(*state, cases[i][0]).message,
                            text_format(*state, "input: %s", cases[i][1]));
}

static const char *repeated(Arena *arena, const char *text, size_t count)
{
    size_t length = strlen(text);
    char *all = arena_chars(arena, length * count + 1);
    for (size_t i = 0; i < length * count; i++)
        all[i] = text[i % length];
    return all;
}

static void each_limit_is_refused_by_name(void **state)
{
    Arena *arena = *state;
    const char *const cases[][2] = {
        {text_format(arena, "%s{}", repeated(arena, "{},", LIMIT_RUN_RESULTS)), "250,000 results a run"},
        {text_format(arena, "{\"samples\": [%s1]}", repeated(arena, "1,", LIMIT_RUN_SAMPLES)),
         "5,000,000 samples a run"},
        {text_format(arena, "{\"benchmark\": \"%s\", \"value\": 1}",
                     repeated(arena, "a", LIMIT_NAME_BYTES + 1)),
         "4 KiB a name"},
        {repeated(arena, "[", LIMIT_NESTING), "128 levels of nesting"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Error error = refusal(arena, cases[i][0]);
        assert_int_equal(error.kind, ERROR_LIMIT);
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void reruns_start_where_a_series_comes_again(void **state)
{
    InputFile files[] = {
        {.name = "a1", .content = text_bytes("benchmark,value\na,1\n")},
        {.name = "a2", .content = text_bytes("benchmark,value\na,2\n")},
        {.name = "b1", .content = text_bytes("benchmark,value\nb,3\n")},
    };
    ReadResult reading;
    Error error;
    assert_true(
        ingest_read(*state, &(InputFiles){files, 3}, &(ReadOptions){.reruns = true}, &reading, &error));
    assert_int_equal(reading.runs.count, 2);
    assert_int_equal(reading.runs.items[0].result_count, 2);
    assert_true(reading.runs.items[1].results->value == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(any_double_reads_back_bit_for_bit),
        arena_test(a_wrong_result_is_named),
        arena_test(each_limit_is_refused_by_name),
        arena_test(reruns_start_where_a_series_comes_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
