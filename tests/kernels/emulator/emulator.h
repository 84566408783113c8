/*
 * Runs CUDA sources on the CPU, so that sanitizers can watch them. It shows that they are right, never how
 * fast.
 *
 * Each thread is a fiber. A warp runs as far as it can before the next starts, so a missing barrier gives a
 * wrong answer. Work is queued and runs only when the host waits for it, so a missing wait does too. Device
 * memory starts as NaN, and the host may not touch it. Blocks run one at a time, so a race between blocks
 * goes unseen.
 *
 *     EMULATOR_ORDER         of blocks, warps and lanes: ascending, descending, or a seed to shuffle by
 * (default 1) EMULATOR_SKIP_BARRIER  FILE:LINE of a __syncthreads() to leave out EMULATOR_GPUS          how
 * many there are (default 1); -1 for a driver that is too old EMULATOR_NAME, EMULATOR_CAPABILITY,
 * EMULATOR_MEMORY EMULATOR_TRACE         if set, each operation is printed as it runs
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EMULATOR_WARP = 32,
    EMULATOR_LANE_BYTES = 48
};

typedef struct {
    unsigned x, y, z;
} uint3;

typedef struct {
    unsigned char lanes[EMULATOR_WARP][EMULATOR_LANE_BYTES] __attribute__((aligned(16)));
} WarpValues;

/* For kernels. */
extern uint3 threadIdx, blockIdx, blockDim, gridDim;
void emulator_launch(uint3 grid, uint3 block, void (*thread)(void *arguments), const void *arguments,
                     size_t size);
void emulator_barrier(const char *file, int line);
unsigned emulator_lane(void);
const WarpValues *emulator_exchange(const void *value,
                                    size_t size); /* gives every lane all the lanes' values */
void emulator_copy_async(void *shared, const void *global);
void emulator_await_copies(void);

/* For libraries. `step` gets a copy of `data`, and is called until it returns true. */
void emulator_enqueue(const char *name, bool (*step)(void *data), const void *data, size_t size);
void emulator_check_reachable(const void *data, size_t size);
cudaError_t emulator_fail(cudaError_t code); /* sets the last error; a launch failure stays for good */
void emulator_abort(const char *why) __attribute__((noreturn));
double emulator_now(void);
long emulator_setting(const char *variable, long fallback);

/* Within the emulator. */
void emulator_expose_memory(bool is_exposed);

#ifdef __cplusplus
}
#endif
