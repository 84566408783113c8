#pragma once

#include <cuda_runtime.h>

#include "kernels/element.h"

namespace emulator
{
template <BenchgateType TYPE> struct Narrow {
    uint16_t bits;

    static Narrow from(float value)
    {
        return {uint16_t(element_narrow(element_format(TYPE), value))};
    }
    float widen() const
    {
        return float(element_widen(element_format(TYPE), bits));
    }
};

template <typename Element> struct alignas(4) Two {
    Element x, y;
};
} // namespace emulator

using __half = emulator::Narrow<BENCHGATE_FP16>;
using __half2 = emulator::Two<__half>;

inline __half2 __floats2half2_rn(float x, float y)
{
    return {__half::from(x), __half::from(y)};
}

inline float2 __half22float2(__half2 pair)
{
    return {pair.x.widen(), pair.y.widen()};
}
