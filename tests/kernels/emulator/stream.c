/* Errors, events, and the one queue that all streams share. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/kernels/emulator/emulator.h"

typedef struct Operation {
    struct Operation *next;
    const char *name;
    bool (*step)(void *data);
    max_align_t data[];
} Operation;

struct CUevent_st {
    bool is_pending;
    double time;
};

static Operation *head;
static Operation **tail = &head;
static cudaError_t last_error, fatal_error;

void emulator_abort(const char *why)
{
    fprintf(stderr, "emulator: %s\n", why);
    abort();
}

double emulator_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

long emulator_setting(const char *variable, long fallback)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 0) : fallback;
}

cudaError_t emulator_fail(cudaError_t code)
{
    if (code == cudaErrorLaunchFailure)
        fatal_error = code;
    return last_error = code;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t code = last_error;
    last_error = fatal_error;
    return code;
}

const char *cudaGetErrorString(cudaError_t code)
{
    switch (code) {
    case cudaErrorInvalidConfiguration:
        return "invalid configuration argument";
    case cudaErrorInsufficientDriver:
        return "CUDA driver version is insufficient for CUDA runtime version";
    case cudaErrorLaunchFailure:
        return "unspecified launch failure";
    default:
        return "another emulated error";
    }
}

void emulator_enqueue(const char *name, bool (*step)(void *data), const void *data, size_t size)
{
    Operation *operation = malloc(sizeof *operation + size);
    *operation = (Operation){.name = name, .step = step};
    memcpy(operation->data, data, size);
    *tail = operation;
    tail = &operation->next;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    (void)stream;
    emulator_expose_memory(true);
    while (head && head->step(head->data)) {
        Operation *done = head;
        if (getenv("EMULATOR_TRACE"))
            fprintf(stderr, "ran %s\n", done->name);
        head = done->next;
        free(done);
    }
    emulator_expose_memory(false);
    if (head) {
        usleep(100); /* it waits for another process, which may need this core */
        return emulator_fail(cudaErrorNotReady);
    }
    tail = &head;
    return fatal_error;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    cudaError_t before = last_error;
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        last_error = before;
    return fatal_error;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return cudaStreamSynchronize(NULL);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    *stream = malloc(1);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = calloc(1, sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    free(event);
    return cudaSuccess;
}

static bool stamp(void *data)
{
    **(cudaEvent_t *)data = (struct CUevent_st){.time = emulator_now()};
    return true;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    (void)stream;
    event->is_pending = true;
    emulator_enqueue("event", stamp, &event, sizeof event);
    return fatal_error;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    if (start->is_pending || stop->is_pending)
        return emulator_fail(cudaErrorNotReady);
    *milliseconds = (float)(1e3 * (stop->time - start->time));
    return fatal_error;
}
