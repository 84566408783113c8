/* swapcontext() makes a system call at every switch and confuses AddressSanitizer, so a context only starts a
 * fiber, and the compiler's own setjmp does the switching. */
#include "tests/kernels/emulator/fiber.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/kernels/emulator/emulator.h"

#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

#define UNWATCHED __attribute__((noinline, no_sanitize("address", "undefined")))

enum {
    STACK_BYTES = 128 << 10
};

typedef struct {
    void *registers[5];
    const void *stack;
    size_t stack_size;
} Fiber;

static Fiber fibers[FIBER_COUNT];
static Fiber scheduler;
static Fiber *current;
static void (*first_body)(void);

static UNWATCHED void jump(Fiber *to)
{
    __builtin_longjmp(to->registers, 1);
}

static UNWATCHED void switch_fiber(Fiber *from, Fiber *to, const ucontext_t *start)
{
    void *fake_stack = NULL;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_size);
    if (__builtin_setjmp(from->registers) == 0) {
        if (start)
            setcontext(start);
        jump(to);
    }
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
}

static UNWATCHED void enter(void)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &scheduler.stack, &scheduler.stack_size);
    first_body();
}

static const ucontext_t *make_start(Fiber *fiber)
{
    static ucontext_t start;
    void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED || getcontext(&start) != 0)
        emulator_abort("cannot make a fiber");
    *fiber = (Fiber){.stack = stack, .stack_size = STACK_BYTES};
    start.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&start, enter, 0);
    return &start;
}

void fiber_resume(unsigned number, void (*body)(void))
{
    current = &fibers[number];
    first_body = body;
    switch_fiber(&scheduler, current, current->stack ? NULL : make_start(current));
}

void fiber_yield(void)
{
    switch_fiber(current, &scheduler, NULL);
}
