/* Functions that take turns on one thread, each with its own stack. */
#pragma once

enum {
    FIBER_COUNT = 1024
};

/* Runs a fiber until it yields. On its first turn it calls `body`, which must never return. */
void fiber_resume(unsigned number, void (*body)(void));
void fiber_yield(void);
