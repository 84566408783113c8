#include "tests/unit.h"

#include "kernels/element.h"

static const BenchgateType narrow_types[] = {BENCHGATE_FP16, BENCHGATE_BF16, BENCHGATE_FP8};

static void known_bits_have_their_known_values(void **state)
{
    (void)state;
    static const struct {
        BenchgateType type;
        uint32_t bits;
        double value;
    } cases[] = {
        {BENCHGATE_FP16, 0x3C00, 1},
        {BENCHGATE_FP16, 0xC100, -2.5},
        {BENCHGATE_FP16, 0x7BFF, 65504},
        {BENCHGATE_FP16, 0x0001, 0x1p-24},
        {BENCHGATE_FP16, 0x7C00, INFINITY},
        {BENCHGATE_BF16, 0x3F80, 1},
        {BENCHGATE_BF16, 0xC049, -3.140625},
        {BENCHGATE_BF16, 0x0001, 0x1p-133},
        {BENCHGATE_FP8, 0x38, 1},
        {BENCHGATE_FP8, 0x7E, 448},
        {BENCHGATE_FP8, 0x78, 256},
        {BENCHGATE_FP8, 0x81, -0x1p-9},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ElementFormat format = element_format(cases[i].type);
        assert_true(element_widen(format, cases[i].bits) == cases[i].value);
        assert_int_equal(element_narrow(format, (float)cases[i].value), cases[i].bits);
    }
}

static void every_value_rounds_to_its_nearest_with_ties_to_even(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof narrow_types / sizeof *narrow_types; i++) {
        ElementFormat format = element_format(narrow_types[i]);
        for (uint32_t bits = 0; bits < format.largest; bits++) {
            double low = element_widen(format, bits);
            float middle = (float)((low + element_widen(format, bits + 1)) / 2);
            assert_int_equal(element_narrow(format, (float)low), bits);
            assert_int_equal(element_narrow(format, nextafterf(middle, 0)), bits);
            assert_int_equal(element_narrow(format, middle), bits + bits % 2);
            assert_true(element_round(narrow_types[i], -middle) == -element_widen(format, bits + bits % 2));
            assert_int_equal(element_narrow(format, nextafterf(middle, INFINITY)), bits + 1);
        }
    }
}

static void overflow_and_nan_never_become_numbers(void **state)
{
    (void)state;
    assert_true(isinf(element_round(BENCHGATE_FP16, 65520)));
    assert_true(isnan(element_round(BENCHGATE_FP8, 480)));
    const uint16_t all_ones = 0xFFFF;
    for (size_t i = 0; i < sizeof narrow_types / sizeof *narrow_types; i++) {
        assert_true(isnan(element_round(narrow_types[i], NAN)));
        assert_true(isnan(element_load(narrow_types[i], &all_ones, 0)));
    }
}

static void what_is_stored_is_what_a_reference_is_told(void **state)
{
    void *data = arena_alloc(*state, 4000);
    for (BenchgateType type = BENCHGATE_FP32; type <= BENCHGATE_INT32; type++) {
        for (size_t i = 0; i < 1000; i++) {
            double value = element_random(-100, 100, 7, i);
            element_store(type, data, i, value);
            assert_true(element_load(type, data, i) == element_round(type, value));
        }
    }
}

static void random_values_fill_their_range_evenly(void **state)
{
    (void)state;
    int counts[8] = {0};
    for (size_t i = 0; i < 80000; i++) {
        double value = element_random(-3, 5, 1, i);
        assert_true(value >= -3 && value < 5);
        counts[(int)(value + 3)]++;
    }
    for (size_t i = 0; i < 8; i++)
        assert_in_range(counts[i], 9600, 10400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_bits_have_their_known_values),
        cmocka_unit_test(every_value_rounds_to_its_nearest_with_ties_to_even),
        cmocka_unit_test(overflow_and_nan_never_become_numbers),
        arena_test(what_is_stored_is_what_a_reference_is_told),
        cmocka_unit_test(random_values_fill_their_range_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
