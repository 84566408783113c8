/* Counts the memory of requests that run side by side, and says when one of them has had its share. */
#pragma once

#include <stdatomic.h>

#include "lib/base/error.h"

/* What all the requests share. Safe from any thread. */
typedef struct {
    size_t limit;   /* for all of them; one may take half */
    size_t assured; /* so much is never refused for the sake of others */
    atomic_size_t used;
    atomic_size_t used_by_minor; /* those together get half, so that the others always have room */
} MemoryPool;

/* One request's. It must outlast the arenas that are charged to it. */
typedef struct {
    MemoryPool *pool;
    size_t used;
    bool is_minor;
    bool is_exhausted; /* arena_try() has had to abandon its work */
} MemoryBudget;

/* For a request that can wait, and so must not crowd out those that cannot. */
void memory_budget_make_minor(MemoryBudget *budget);

/* Fails with ERROR_LIMIT if the request could never have so many more bytes, or else ERROR_UNAVAILABLE. */
bool memory_budget_permit(const MemoryBudget *budget, size_t bytes, Error *error);

void memory_budget_charge(MemoryBudget *budget, size_t bytes);
void memory_budget_refund(MemoryBudget *budget, size_t bytes);

/* The error for when others, or the system, have left too little. Returns false. */
bool memory_budget_shortage(Error *error);
