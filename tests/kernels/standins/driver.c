/* libcuda's list of the emulated cards. */
#include <stdio.h>

#include "tests/kernels/emulator/emulator.h"

int cuInit(unsigned flags)
{
    int count;
    return cudaGetDeviceCount(&count);
}

int cuDeviceGetCount(int *count)
{
    return cudaGetDeviceCount(count);
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return cudaSuccess;
}

int cuDeviceGetName(char *text, int size, int device)
{
    struct cudaDeviceProp properties;
    cudaError_t code = cudaGetDeviceProperties(&properties, device);
    snprintf(text, (size_t)size, "%s", properties.name);
    return code;
}

int cuDeviceGetPCIBusId(char *text, int size, int device)
{
    return cudaDeviceGetPCIBusId(text, size, device);
}
