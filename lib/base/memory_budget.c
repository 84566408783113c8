#include "lib/base/memory_budget.h"

bool memory_budget_shortage(Error *error)
{
    error_set(error, ERROR_UNAVAILABLE, "the server is short of memory");
    return error_hint(error, "try again in a moment");
}

void memory_budget_make_minor(MemoryBudget *budget)
{
    budget->is_minor = true;
    budget->pool->used_by_minor += budget->used;
}

bool memory_budget_permit(const MemoryBudget *budget, size_t bytes, Error *error)
{
    const MemoryPool *pool = budget->pool;
    if (budget->used + bytes > pool->limit / 2) {
        error_set(error, ERROR_LIMIT, "the request needs more than its %zu MiB of the server's memory",
                  pool->limit / 2 >> 20);
        return error_hint(error, "send or ask for less at a time, or have the server's --memory raised");
    }
    const bool has_room = pool->used + bytes <= pool->limit &&
                          (!budget->is_minor || pool->used_by_minor + bytes <= pool->limit / 2);
    return has_room || budget->used + bytes <= pool->assured || memory_budget_shortage(error);
}

void memory_budget_charge(MemoryBudget *budget, size_t bytes)
{
    budget->used += bytes;
    budget->pool->used += bytes;
    if (budget->is_minor)
        budget->pool->used_by_minor += bytes;
}

void memory_budget_refund(MemoryBudget *budget, size_t bytes)
{
    budget->used -= bytes;
    budget->pool->used -= bytes;
    if (budget->is_minor)
        budget->pool->used_by_minor -= bytes;
}
