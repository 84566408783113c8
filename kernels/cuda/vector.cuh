/* Sixteen bytes of elements, moved in one access and worked on as floats. */
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <string.h>

#include "kernels/benchgate.h"

constexpr int WARP_SIZE = 32;
constexpr unsigned WHOLE_WARP = 0xFFFFFFFF;

/* Two 16-bit elements in a word; `x` is the one at the lower address. */
template <typename T> struct Pair;

template <> struct Pair<__half> {
    static __device__ __forceinline__ unsigned pack(float x, float y)
    {
        __half2 pair = __floats2half2_rn(x, y);
        unsigned word;
        memcpy(&word, &pair, sizeof word);
        return word;
    }
    static __device__ __forceinline__ float2 unpack(unsigned word)
    {
        __half2 pair;
        memcpy(static_cast<void *>(&pair), &word, sizeof word);
        return __half22float2(pair);
    }
};

template <> struct Pair<__nv_bfloat16> {
    static __device__ __forceinline__ unsigned pack(float x, float y)
    {
        __nv_bfloat162 pair = __floats2bfloat162_rn(x, y);
        unsigned word;
        memcpy(&word, &pair, sizeof word);
        return word;
    }
    static __device__ __forceinline__ float2 unpack(unsigned word)
    {
        return make_float2(__uint_as_float(word << 16), __uint_as_float(word & 0xFFFF0000));
    }
};

template <typename T> struct Vector {
    static constexpr int SIZE = sizeof(uint4) / sizeof(T);
    float values[SIZE];

    static __device__ __forceinline__ Vector unpack(uint4 bits)
    {
        const unsigned words[] = {bits.x, bits.y, bits.z, bits.w};
        Vector vector;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if constexpr (SIZE == 4) {
                vector.values[i] = __uint_as_float(words[i]);
            } else {
                float2 pair = Pair<T>::unpack(words[i]);
                vector.values[2 * i] = pair.x;
                vector.values[2 * i + 1] = pair.y;
            }
        }
        return vector;
    }

    __device__ __forceinline__ uint4 pack() const
    {
        unsigned words[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if constexpr (SIZE == 4)
                words[i] = __float_as_uint(values[i]);
            else
                words[i] = Pair<T>::pack(values[2 * i], values[2 * i + 1]);
        }
        return make_uint4(words[0], words[1], words[2], words[3]);
    }
};

static inline __host__ __device__ size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

/* NULL, or why the last launch was refused. */
static inline const char *launch_problem()
{
    cudaError_t code = cudaGetLastError();
    return code == cudaSuccess ? nullptr : cudaGetErrorString(code);
}

/* Calls `launch` with a value of the C++ type that `type` names. */
template <typename Launch> static const char *launch_as(BenchgateType type, Launch launch)
{
    if (type == BENCHGATE_FP32)
        launch(float{});
    else if (type == BENCHGATE_FP16)
        launch(__half{});
    else if (type == BENCHGATE_BF16)
        launch(__nv_bfloat16{});
    else
        return "the type is not fp32, fp16 or bf16";
    return launch_problem();
}
