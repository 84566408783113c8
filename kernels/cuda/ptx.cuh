/* The PTX instructions that the kernels use, all from sm_80 on. The emulator in tests/ replaces this file. */
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

/* Starts copying 16 bytes to shared memory. They are there for this thread after await_copies(). */
static __device__ __forceinline__ void copy_async(void *shared, const void *global)
{
    unsigned address = __cvta_generic_to_shared(shared);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address),
                 "l"(__cvta_generic_to_global(global))
                 : "memory");
}

static __device__ __forceinline__ void await_copies()
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/* Loads four 8×8 matrices of 16-bit elements. Lanes 8i to 8i + 7 name the rows of matrix i. Of each matrix,
 * lane l gets elements 2(l % 4) and 2(l % 4) + 1 of row l / 4; or, transposed, of column l / 4. */
static __device__ __forceinline__ void load_matrices(unsigned (&parts)[4], const void *shared_row)
{
    unsigned address = __cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(parts[0]), "=r"(parts[1]), "=r"(parts[2]), "=r"(parts[3])
                 : "r"(address)
                 : "memory");
}

static __device__ __forceinline__ void load_matrices_transposed(unsigned (&parts)[4], const void *shared_row)
{
    unsigned address = __cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(parts[0]), "=r"(parts[1]), "=r"(parts[2]), "=r"(parts[3])
                 : "r"(address)
                 : "memory");
}

/*
 * C (16×8) += A (16×16) · B (16×8) on the tensor cores, spread over a warp. With g = lane / 4 and t = 2(lane
 * % 4), each register holds the element named and the next, along a row of A and along a column of B:
 *
 *     a: A[g][t], A[g + 8][t], A[g][t + 8], A[g + 8][t + 8]        b: B[t][g], B[t + 8][g]
 *     c: C[g][t], C[g][t + 1], C[g + 8][t], C[g + 8][t + 1], one in each
 */
static __device__ __forceinline__ void multiply_add(__half, float (&c)[4], const unsigned (&a)[4],
                                                    unsigned b0, unsigned b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

static __device__ __forceinline__ void multiply_add(__nv_bfloat16, float (&c)[4], const unsigned (&a)[4],
                                                    unsigned b0, unsigned b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
