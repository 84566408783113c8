/*
 * A matrix row held in the registers of the threads along x, so that a kernel may pass over it as often as it
 * likes while each byte is read from memory once and written once.
 *
 * A wide row has a block to itself. A row that one warp can hold shares its block with others, along y, and
 * then needs no barrier.
 */
#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/cuda/vector.cuh"

constexpr int ROW_MAX_THREADS = 1024;
constexpr int ROW_FLOATS_PER_THREAD = LAUNCH_MAX_COLUMNS / ROW_MAX_THREADS;
constexpr int NARROW_ROWS_PER_BLOCK = 4;

struct RowLaunch {
    dim3 grid, block;
};

static inline RowLaunch row_launch(Matrix matrix)
{
    unsigned warps = divide_up(matrix.columns, ROW_FLOATS_PER_THREAD * WARP_SIZE);
    unsigned rows_per_block = warps == 1 ? NARROW_ROWS_PER_BLOCK : 1;
    return {dim3(divide_up(matrix.rows, rows_per_block)), dim3(warps * WARP_SIZE, rows_per_block)};
}

static __device__ __forceinline__ size_t row_number()
{
    return size_t{blockIdx.x} * blockDim.y + threadIdx.y;
}

struct Sum {
    static constexpr float IDENTITY = 0;
    static __device__ __forceinline__ float combine(float a, float b)
    {
        return a + b;
    }
};

struct Max {
    static constexpr float IDENTITY = -INFINITY;
    static __device__ __forceinline__ float combine(float a, float b)
    {
        return fmaxf(a, b);
    }
};

template <typename Operation> static __device__ __forceinline__ float warp_reduce(float value)
{
#pragma unroll
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
        value = Operation::combine(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    return value;
}

/* Shared memory for one reduction. Each has its own, which saves the barrier that reuse would need. */
using Partials = float[ROW_MAX_THREADS / WARP_SIZE];

/* Gives every thread of the row the combination of all their values. */
template <typename Operation>
static __device__ __forceinline__ float row_reduce(float value, Partials &partials)
{
    value = warp_reduce<Operation>(value);
    if (blockDim.x == WARP_SIZE)
        return value;
    unsigned lane = threadIdx.x % WARP_SIZE;
    if (lane == 0)
        partials[threadIdx.x / WARP_SIZE] = value;
    __syncthreads();
    return warp_reduce<Operation>(lane < blockDim.x / WARP_SIZE ? partials[lane] : Operation::IDENTITY);
}

template <typename T> class Row
{
  public:
    __device__ __forceinline__ Row(const uint4 *__restrict__ matrix, unsigned columns)
        : vectors(columns / Vector<T>::SIZE)
    {
        /* Every load is issued before the first is used. */
        const uint4 *row = matrix + row_number() * vectors;
        uint4 bits[SLOTS];
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++)
            bits[slot] = position(slot) < vectors ? row[position(slot)] : uint4{};
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++)
            slots[slot] = Vector<T>::unpack(bits[slot]);
    }

    /* Calls visit(float &) on each of this thread's elements. */
    template <typename Visit> __device__ __forceinline__ void each(Visit visit)
    {
        each_vector([&](Vector<T> &vector, unsigned) {
#pragma unroll
            for (int i = 0; i < Vector<T>::SIZE; i++)
                visit(vector.values[i]);
        });
    }

    /* Writes finish(element, weights...) for each element, with its column's weight from each array. */
    template <typename Finish, typename... Weights>
    __device__ __forceinline__ void store(uint4 *__restrict__ matrix, Finish finish,
                                          const Weights *...weights)
    {
        uint4 *row = matrix + row_number() * vectors;
        each_vector([&](Vector<T> &vector, unsigned at) {
            row[at] = finish_vector(vector, finish, Vector<T>::unpack(weights[at])...);
        });
    }

  private:
    static constexpr int SLOTS = ROW_FLOATS_PER_THREAD / Vector<T>::SIZE;
    Vector<T> slots[SLOTS];
    unsigned vectors;

    static __device__ __forceinline__ unsigned position(int slot)
    {
        return slot * blockDim.x + threadIdx.x;
    }

    template <typename Visit> __device__ __forceinline__ void each_vector(Visit visit)
    {
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            if (position(slot) < vectors)
                visit(slots[slot], position(slot));
        }
    }

    template <typename Finish, typename... Weights>
    static __device__ __forceinline__ uint4 finish_vector(Vector<T> vector, Finish finish, Weights... weights)
    {
#pragma unroll
        for (int i = 0; i < Vector<T>::SIZE; i++)
            vector.values[i] = finish(vector.values[i], weights.values[i]...);
        return vector.pack();
    }
};
