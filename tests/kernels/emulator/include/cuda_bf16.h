#pragma once

#include <cuda_fp16.h>

using __nv_bfloat16 = emulator::Narrow<BENCHGATE_BF16>;
using __nv_bfloat162 = emulator::Two<__nv_bfloat16>;

inline __nv_bfloat162 __floats2bfloat162_rn(float x, float y)
{
    return {__nv_bfloat16::from(x), __nv_bfloat16::from(y)};
}
