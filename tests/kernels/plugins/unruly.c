/* CPU benchmarks that misbehave. UNRULY_REGISTERS spoils the registration itself: twice, or old-header. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/benchgate.h"

static const char *run_quietly(const BenchgateCall *call)
{
    (void)call;
    return NULL;
}

static const char *run_into_crash(const BenchgateCall *call)
{
    (void)call;
    raise(SIGABRT);
    return NULL;
}

static const char *run_for_ever(const BenchgateCall *call)
{
    fprintf(stderr, "%s is stuck in process %d\n", call->benchmark->name, (int)getpid());
    for (;;)
        pause();
    return NULL;
}

static const char *prepare_noisily(BenchgateCall *call)
{
    puts("chatter on standard output");
    snprintf(call->note, sizeof call->note, "chose \033[31mred");
    return NULL;
}

static const char *prepare_to_skip(BenchgateCall *call)
{
    return benchgate_skip(call, "needs a quantum unit");
}

void benchgate_register(BenchgateRegistry *registry)
{
    static const BenchgateBenchmark benchmarks[] = {
        {.name = "first", .device = BENCHGATE_CPU, .run = run_quietly, .prepare = prepare_noisily},
        {.name = "skips", .device = BENCHGATE_CPU, .run = run_quietly, .prepare = prepare_to_skip},
        {.name = "crashes", .device = BENCHGATE_CPU, .run = run_into_crash},
        {.name = "hangs", .device = BENCHGATE_CPU, .run = run_for_ever},
        {.name = "last", .device = BENCHGATE_CPU, .run = run_quietly},
    };
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++)
        benchgate_add(registry, &benchmarks[i]);

    const char *mistake = getenv("UNRULY_REGISTERS");
    if (mistake)
        registry->add(registry, strcmp(mistake, "twice") == 0 ? BENCHGATE_ABI : 0, benchmarks);
}
