/*
 * Elements of every BenchgateType: their sizes, their bits, and the random values of inputs.
 *
 * The same code runs on the host and on the GPU and gives the same bits on both. An input is a function of a
 * seed and an index, so a reference reads any element of a gigabyte buffer without a copy of it.
 */
#pragma once

#include <math.h>
#include <string.h>

#include "kernels/benchgate.h"

#ifdef __CUDACC__
#define ELEMENT_INLINE static inline __host__ __device__
#else
#define ELEMENT_INLINE static inline
#endif

/* A binary floating-point format narrower than fp32. */
typedef struct {
    int exponent_bits;
    int fraction_bits;
    uint32_t largest; /* the bits of the largest finite value */
} ElementFormat;

ELEMENT_INLINE size_t element_size(BenchgateType type)
{
    if (type == BENCHGATE_FP8 || type == BENCHGATE_INT8)
        return 1;
    return type == BENCHGATE_FP16 || type == BENCHGATE_BF16 ? 2 : 4;
}

static inline const char *element_name(BenchgateType type)
{
    static const char *const names[] = {"fp32", "tf32", "fp16", "bf16", "fp8", "int8", "int32"};
    return names[type];
}

ELEMENT_INLINE bool element_is_integer(BenchgateType type)
{
    return type == BENCHGATE_INT8 || type == BENCHGATE_INT32;
}

ELEMENT_INLINE ElementFormat element_format(BenchgateType type)
{
    const ElementFormat fp16 = {5, 10, 0x7BFF};
    const ElementFormat bf16 = {8, 7, 0x7F7F};
    const ElementFormat fp8 = {4, 3, 0x7E};
    if (type == BENCHGATE_FP8)
        return fp8;
    return type == BENCHGATE_FP16 ? fp16 : bf16;
}

ELEMENT_INLINE double element_power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* Rounds to nearest, ties to even. What is too large becomes infinity, or NaN in fp8, which has none. */
ELEMENT_INLINE uint32_t element_narrow(ElementFormat format, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int width = format.exponent_bits + format.fraction_bits;
    int bias = (1 << (format.exponent_bits - 1)) - 1;
    int dropped = 23 - format.fraction_bits;
    uint32_t sign = bits >> 31 << width;
    uint32_t magnitude = bits & 0x7FFFFFFF;
    if (magnitude > 0x7F800000)
        return sign | ((1U << width) - 1);
    if (magnitude < (uint32_t)(128 - bias) << 23)
        return sign |
               (uint32_t)rint(fabs((double)value) * element_power_of_two(bias - 1 + format.fraction_bits));

    magnitude -= (uint32_t)(127 - bias) << 23;
    magnitude += (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
    magnitude >>= dropped;
    return sign | (magnitude > format.largest ? format.largest + 1 : magnitude);
}

ELEMENT_INLINE double element_widen(ElementFormat format, uint32_t bits)
{
    int width = format.exponent_bits + format.fraction_bits;
    int bias = (1 << (format.exponent_bits - 1)) - 1;
    double sign = 1 - 2 * (double)(bits >> width);
    uint32_t magnitude = bits & ((1U << width) - 1);
    uint32_t fraction = magnitude & ((1U << format.fraction_bits) - 1);
    int exponent = (int)(magnitude >> format.fraction_bits);
    if (magnitude > format.largest)
        return sign * (double)(fraction == 0 ? INFINITY : NAN);
    if (exponent == 0)
        return sign * fraction * element_power_of_two(1 - bias - format.fraction_bits);
    uint32_t significand = fraction | 1U << format.fraction_bits;
    return sign * significand * element_power_of_two(exponent - bias - format.fraction_bits);
}

ELEMENT_INLINE double element_load(BenchgateType type, const void *data, size_t index)
{
    switch (type) {
    case BENCHGATE_FP16:
    case BENCHGATE_BF16:
        return element_widen(element_format(type), ((const uint16_t *)data)[index]);
    case BENCHGATE_FP8:
        return element_widen(element_format(type), ((const uint8_t *)data)[index]);
    case BENCHGATE_INT8:
        return ((const int8_t *)data)[index];
    case BENCHGATE_INT32:
        return ((const int32_t *)data)[index];
    default:
        return (double)((const float *)data)[index];
    }
}

/* Rounds the value to the type. An integer type must be able to hold it. */
ELEMENT_INLINE void element_store(BenchgateType type, void *data, size_t index, double value)
{
    switch (type) {
    case BENCHGATE_FP16:
    case BENCHGATE_BF16:
        ((uint16_t *)data)[index] = (uint16_t)element_narrow(element_format(type), (float)value);
        break;
    case BENCHGATE_FP8:
        ((uint8_t *)data)[index] = (uint8_t)element_narrow(element_format(type), (float)value);
        break;
    case BENCHGATE_INT8:
        ((int8_t *)data)[index] = (int8_t)rint(value);
        break;
    case BENCHGATE_INT32:
        ((int32_t *)data)[index] = (int32_t)rint(value);
        break;
    default:
        ((float *)data)[index] = (float)value;
    }
}

/* What element_load() returns after element_store(). */
static inline double element_round(BenchgateType type, double value)
{
    if (element_is_integer(type))
        return rint(value);
    if (element_size(type) == 4)
        return (double)(float)value;
    ElementFormat format = element_format(type);
    float single = (float)value;
    if (!(fabsf(single) >= (type == BENCHGATE_FP8 ? 0x1p-6F : 0x1p-14F) && fabsf(single) <= 448))
        return element_widen(format, element_narrow(format, single));

    /* References spend their time here. In the normal range, only the fraction changes. */
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    int dropped = 23 - format.fraction_bits;
    bits = (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
    memcpy(&single, &bits, sizeof bits);
    return (double)single;
}

/* Output `index` of the SplitMix64 generator. */
ELEMENT_INLINE uint64_t element_hash(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

/* An input's element before rounding. The product of two 24-bit numbers is exact in a double, so it makes no
 * difference whether a compiler fuses it with the sum. */
ELEMENT_INLINE double element_random(float low, float high, uint64_t seed, uint64_t index)
{
    double unit = (double)(int32_t)(element_hash(seed, index) >> 40) / (1 << 24);
    return (double)low + (double)(high - low) * unit;
}
