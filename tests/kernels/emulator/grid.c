/* Runs a launch: its blocks one after another, and each block's threads from barrier to barrier. */
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/element.h"
#include "tests/kernels/emulator/emulator.h"
#include "tests/kernels/emulator/fiber.h"

enum {
    MAX_ARGUMENT_BYTES = 256,
    MAX_COPIES = 32,
    COPY_BYTES = 16
};

typedef enum {
    READY,
    AT_EXCHANGE,
    AT_BARRIER,
    DONE
} State;

typedef struct {
    State state;
    int barrier_line;
    unsigned copy_count;
    struct {
        void *to;
        const void *from;
    } copies[MAX_COPIES];
} Thread;

typedef struct {
    uint3 grid, block;
    void (*thread)(void *arguments);
    alignas(16) char arguments[MAX_ARGUMENT_BYTES];
} Launch;

uint3 threadIdx, blockIdx, blockDim, gridDim;

static Launch *launch;
static Thread threads[FIBER_COUNT];
static unsigned running;

/* Lanes fill one while those that are behind still read the other. */
static WarpValues exchanges[2];
static unsigned exchange_count;

static unsigned volume(uint3 size)
{
    return size.x * size.y * size.z;
}

static uint3 coordinates(unsigned number, uint3 size)
{
    return (uint3){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

static void arrange(unsigned *order, unsigned count)
{
    static const char *kind;
    static uint64_t seed, draws;
    if (!kind) {
        const char *setting = getenv("EMULATOR_ORDER");
        kind = setting ? setting : "1";
        seed = strtoull(kind, NULL, 10);
    }
    for (unsigned i = 0; i < count; i++) {
        order[i] = *kind == 'd' ? count - 1 - i : i;
        if (seed == 0)
            continue;
        unsigned other = (unsigned)(element_hash(seed, draws++) % (i + 1));
        order[i] = order[other];
        order[other] = i;
    }
}

static void pause_as(State state)
{
    threads[running].state = state;
    fiber_yield();
}

static void thread_body(void)
{
    for (;;) {
        launch->thread(launch->arguments);
        pause_as(DONE);
    }
}

void emulator_barrier(const char *file, int line)
{
    const char *skipped = getenv("EMULATOR_SKIP_BARRIER");
    if (skipped) {
        char place[256];
        snprintf(place, sizeof place, "%s:%d", strrchr(file, '/') + 1, line);
        if (strcmp(place, skipped) == 0)
            return;
    }
    threads[running].barrier_line = line;
    pause_as(AT_BARRIER);
}

unsigned emulator_lane(void)
{
    return running % EMULATOR_WARP;
}

const WarpValues *emulator_exchange(const void *value, size_t size)
{
    WarpValues *values = &exchanges[exchange_count % 2];
    memcpy(values->lanes[emulator_lane()], value, size);
    pause_as(AT_EXCHANGE);
    return values;
}

/* A real copy lands at any time before it is awaited, so until then its target is neither old nor new. */
void emulator_copy_async(void *shared, const void *global)
{
    Thread *thread = &threads[running];
    if (((uintptr_t)shared | (uintptr_t)global) % COPY_BYTES != 0 || thread->copy_count == MAX_COPIES)
        emulator_abort("an asynchronous copy is misaligned, or too many are under way");
    memset(shared, 0xFF, COPY_BYTES);
    thread->copies[thread->copy_count].to = shared;
    thread->copies[thread->copy_count++].from = global;
}

void emulator_await_copies(void)
{
    Thread *thread = &threads[running];
    for (unsigned i = 0; i < thread->copy_count; i++)
        memcpy(thread->copies[i].to, thread->copies[i].from, COPY_BYTES);
    thread->copy_count = 0;
}

static void run_warp(unsigned first, unsigned lanes)
{
    unsigned order[EMULATOR_WARP];
    arrange(order, lanes);
    for (;; exchange_count++) {
        unsigned exchanging = 0;
        for (unsigned i = 0; i < lanes; i++) {
            running = first + order[i];
            threadIdx = coordinates(running, blockDim);
            fiber_resume(running, thread_body);
            exchanging += threads[running].state == AT_EXCHANGE;
        }
        if (exchanging == 0)
            return;
        if (exchanging != EMULATOR_WARP)
            emulator_abort("only some lanes of a warp reached a warp-wide instruction");
    }
}

static void run_block(void)
{
    unsigned count = volume(blockDim);
    unsigned warps = (count + EMULATOR_WARP - 1) / EMULATOR_WARP;
    do {
        unsigned order[FIBER_COUNT / EMULATOR_WARP];
        arrange(order, warps);
        for (unsigned i = 0; i < warps; i++) {
            unsigned first = order[i] * EMULATOR_WARP;
            run_warp(first, count - first < EMULATOR_WARP ? count - first : EMULATOR_WARP);
        }
        for (const Thread *thread = threads; thread < threads + count; thread++) {
            if (thread->state != threads->state ||
                (thread->state == AT_BARRIER && thread->barrier_line != threads->barrier_line))
                emulator_abort("only some threads of a block reached a barrier");
        }
    } while (threads->state != DONE);
}

static bool run_grid(void *data)
{
    launch = data;
    gridDim = launch->grid;
    blockDim = launch->block;
    unsigned blocks = volume(gridDim);
    unsigned *order = calloc(blocks, sizeof *order);
    arrange(order, blocks);
    for (unsigned i = 0; i < blocks; i++) {
        blockIdx = coordinates(order[i], gridDim);
        run_block();
    }
    free(order);
    return true;
}

void emulator_launch(uint3 grid, uint3 block, void (*thread)(void *arguments), const void *arguments,
                     size_t size)
{
    if (volume(grid) == 0 || grid.y > 65535 || grid.z > 65535 || volume(block) == 0 ||
        volume(block) > FIBER_COUNT) {
        emulator_fail(cudaErrorInvalidConfiguration);
        return;
    }
    if (size > MAX_ARGUMENT_BYTES)
        emulator_abort("a kernel's arguments are too large");
    Launch queued = {.grid = grid, .block = block, .thread = thread};
    memcpy(queued.arguments, arguments, size);
    emulator_enqueue(volume(grid) * volume(block) == 1 ? "one thread" : "kernel", run_grid, &queued,
                     sizeof queued);
}
