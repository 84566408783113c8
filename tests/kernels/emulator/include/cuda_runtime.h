/* The part of CUDA C++ that the kernels use, for an ordinary compiler. */
#pragma once

#include <math.h>
#include <string.h>
#include <type_traits>

#include "tests/kernels/emulator/emulator.h"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static
#define __syncthreads() emulator_barrier(__FILE__, __LINE__)

struct dim3 : uint3 {
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : uint3{x, y, z}
    {
    }
};

/* With their real alignment, so that UBSan finds an access that the card would refuse. */
struct alignas(8) float2 {
    float x, y;
};
struct alignas(16) float4 {
    float x, y, z, w;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

inline float2 make_float2(float x, float y)
{
    return {x, y};
}

inline float4 make_float4(float x, float y, float z, float w)
{
    return {x, y, z, w};
}

inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w)
{
    return {x, y, z, w};
}

inline float __uint_as_float(unsigned bits)
{
    return __builtin_bit_cast(float, bits);
}

inline unsigned __float_as_uint(float value)
{
    return __builtin_bit_cast(unsigned, value);
}

#define __expf expf

inline float __fdividef(float x, float y)
{
    return x / y;
}

inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}

inline int min(int a, int b)
{
    return a < b ? a : b;
}

/* At 100 GHz, so that a test need not wait long for the blocker to give up. */
inline long long clock64()
{
    return (long long)(emulator_now() * 1e11);
}

inline void __trap()
{
    emulator_fail(cudaErrorLaunchFailure);
}

inline float __shfl_xor_sync(unsigned, float value, int distance)
{
    memcpy(&value, emulator_exchange(&value, sizeof value)->lanes[emulator_lane() ^ distance], sizeof value);
    return value;
}

/* translate.cmake turns `kernel<<<grid, block>>>(...)` into `kernel * Launch(grid, block)(...)`. */
namespace emulator
{
template <typename Apply> struct Bound {
    dim3 grid, block;
    Apply apply;
};

template <typename Argument> void check_argument(Argument argument)
{
    if constexpr (std::is_pointer_v<Argument>)
        emulator_check_reachable(argument, 0);
}

struct Launch {
    dim3 grid, block;

    Launch(dim3 grid, dim3 block, size_t dynamic_shared = 0, cudaStream_t = nullptr)
        : grid(grid), block(block)
    {
        if (dynamic_shared > 0)
            emulator_abort("dynamic shared memory is not emulated");
    }

    template <typename... Arguments> auto operator()(Arguments... arguments) const
    {
        (check_argument(arguments), ...);
        auto apply = [=](auto kernel) { kernel(arguments...); };
        return Bound<decltype(apply)>{grid, block, apply};
    }
};

template <typename... Parameters, typename Apply>
void operator*(void (*kernel)(Parameters...), Bound<Apply> bound)
{
    auto thread = [kernel, apply = bound.apply] { apply(kernel); };
    auto run = [](void *copy) { (*static_cast<decltype(thread) *>(copy))(); };
    emulator_launch(bound.grid, bound.block, run, &thread, sizeof thread);
}
} // namespace emulator
