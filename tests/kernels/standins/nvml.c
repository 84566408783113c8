/*
 * NVML for the emulated cards. Each draws 300 W, and its energy counter moves in steps, as a real one does.
 * With OLD_DRIVER it has only the older names of the functions that were renamed.
 *
 *     NVML_STANDIN_INIT         the code with which starting it fails
 *     NVML_STANDIN_REASONS      the bits of why the clocks are down
 *     NVML_STANDIN_PROCESSES    on the card (default 1)
 *     NVML_STANDIN_ECC          how many errors are corrected between one reading and the next
 *     NVML_STANDIN_DELAY        microseconds that reading the energy takes
 *     NVML_STANDIN_UNSUPPORTED  if 1, the card answers no question
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/kernels/emulator/emulator.h"

enum {
    SUCCESS = 0,
    NOT_SUPPORTED = 3,
    INSUFFICIENT_SIZE = 7,
    VERSION_MISMATCH = 25,
    CLOCK_SM = 1,
    ECC_CORRECTED = 0
};

static char cards[256];

static int answer(void)
{
    return emulator_setting("NVML_STANDIN_UNSUPPORTED", 0) ? NOT_SUPPORTED : SUCCESS;
}

int nvmlInit_v2(void)
{
    return (int)emulator_setting("NVML_STANDIN_INIT", SUCCESS);
}

int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    snprintf(text, size, "580.1.2");
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, char **card)
{
    *card = &cards[strtol(bus_id + sizeof "0000", NULL, 16)];
    return SUCCESS;
}

int nvmlDeviceGetUUID(const char *card, char *text, unsigned size)
{
    snprintf(text, size, "GPU-%td", card - cards);
    return answer();
}

int nvmlDeviceGetClockInfo(void *card, int which, unsigned *megahertz)
{
    *megahertz = which == CLOCK_SM ? 1755 : 2619;
    return answer();
}

int nvmlDeviceGetMaxClockInfo(void *card, int which, unsigned *megahertz)
{
    *megahertz = which == CLOCK_SM ? 1980 : 2619;
    return answer();
}

int nvmlDeviceGetEnforcedPowerLimit(void *card, unsigned *milliwatts)
{
    *milliwatts = 700000;
    return answer();
}

int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *millijoules)
{
    usleep((useconds_t)emulator_setting("NVML_STANDIN_DELAY", 0));
    *millijoules = (unsigned long long)floor(emulator_now() * 50) * 6000;
    return answer();
}

int nvmlDeviceGetTotalEccErrors(void *card, int kind, int counter, unsigned long long *count)
{
    static unsigned long long corrected = 1000;
    *count = kind == ECC_CORRECTED ? corrected += emulator_setting("NVML_STANDIN_ECC", 0) : 7;
    return answer();
}

#ifdef OLD_DRIVER
#define nvmlDeviceGetCurrentClocksEventReasons nvmlDeviceGetCurrentClocksThrottleReasons
#define nvmlDeviceGetComputeRunningProcesses_v3 nvmlDeviceGetComputeRunningProcesses_v2

int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *degrees)
{
    *degrees = 61;
    return answer();
}
#else
int nvmlDeviceGetTemperatureV(void *card, uint32_t version_sensor_degrees[3])
{
    version_sensor_degrees[2] = 61;
    return version_sensor_degrees[0] == 0x0100000C ? answer() : VERSION_MISMATCH;
}
#endif

int nvmlDeviceGetCurrentClocksEventReasons(void *card, unsigned long long *reasons)
{
    *reasons = (unsigned long long)emulator_setting("NVML_STANDIN_REASONS", 0);
    return answer();
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *card, unsigned *count, uint64_t (*processes)[3])
{
    unsigned room = *count;
    *count = (unsigned)emulator_setting("NVML_STANDIN_PROCESSES", 1);
    if (*count > room)
        return INSUFFICIENT_SIZE;
    for (unsigned i = 0; i < *count; i++)
        processes[i][0] = processes[i][1] = processes[i][2] = 1 + i;
    return answer();
}
