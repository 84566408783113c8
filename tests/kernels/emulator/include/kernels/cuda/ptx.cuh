/* Found before the real file: cp.async, ldmatrix and mma.m16n8k16, in the PTX manual's register layouts. */
#pragma once

#include <cuda_bf16.h>

inline void copy_async(void *shared, const void *global)
{
    emulator_copy_async(shared, global);
}

inline void await_copies()
{
    emulator_await_copies();
}

namespace emulator
{
inline void load_matrices(unsigned (&parts)[4], const void *own_row, bool is_transposed)
{
    if ((uintptr_t)own_row % 16 != 0)
        emulator_abort("a row of ldmatrix is misaligned");
    const WarpValues *rows = emulator_exchange(own_row, 16);
    unsigned group = emulator_lane() / 4;
    for (unsigned matrix = 0; matrix < 4; matrix++) {
        uint16_t pair[2];
        for (unsigned i = 0; i < 2; i++) {
            unsigned along = emulator_lane() % 4 * 2 + i;
            const unsigned char *row = rows->lanes[8 * matrix + (is_transposed ? along : group)];
            pair[i] = ((const uint16_t *)row)[is_transposed ? group : along];
        }
        parts[matrix] = pair[0] | unsigned(pair[1]) << 16;
    }
}
} // namespace emulator

inline void load_matrices(unsigned (&parts)[4], const void *shared_row)
{
    emulator::load_matrices(parts, shared_row, false);
}

inline void load_matrices_transposed(unsigned (&parts)[4], const void *shared_row)
{
    emulator::load_matrices(parts, shared_row, true);
}

template <typename T> void multiply_add(T, float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1)
{
    struct Fragments {
        float a[8], b[4];
    } own;
    const unsigned words[] = {a[0], a[1], a[2], a[3], b0, b1};
    for (unsigned i = 0; i < 12; i++)
        (i < 8 ? own.a[i] : own.b[i - 8]) = T{uint16_t(words[i / 2] >> i % 2 * 16)}.widen();
    const WarpValues *all = emulator_exchange(&own, sizeof own);

    for (unsigned i = 0; i < 4; i++) {
        unsigned row = emulator_lane() / 4 + i / 2 * 8;
        unsigned column = emulator_lane() % 4 * 2 + i % 2;
        for (unsigned k = 0; k < 16; k++) {
            auto with_a = (const Fragments *)all->lanes[row % 8 * 4 + k % 8 / 2];
            auto with_b = (const Fragments *)all->lanes[column * 4 + k % 8 / 2];
            c[i] += with_a->a[k / 8 * 4 + row / 8 * 2 + k % 2] * with_b->b[k / 8 * 2 + k % 2];
        }
    }
}
