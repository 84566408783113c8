/* The context keys that the verdict understands. Any other key is stored and shown, but not interpreted. */
#pragma once

/* Of a run. A change between the history and the PR is named in the verdict. */
#define CONTEXT_DRIVER "driver"
#define CONTEXT_IMAGE "image"
#define CONTEXT_CLOCK "clock"
#define CONTEXT_POWER_LIMIT "power_limit"

/* Of a run: the machine that measured. Runs without one count as independent of each other. */
#define CONTEXT_RUNNER "runner"

/* Of a run or of one result. Either marks the measurement as disturbed. */
#define CONTEXT_THROTTLED "throttled"             /* the reasons; absent when there were none */
#define CONTEXT_OTHER_PROCESSES "other_processes" /* how many shared the card; absent when unknown */
