#include "kernels/symbols.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const char *symbols_load(const char *file, const Symbol *symbols, size_t count, void *functions)
{
    void *library = dlopen(file, RTLD_NOW);
    if (!library)
        return dlerror();
    const char *missing = NULL;
    for (const Symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *function = dlsym(library, symbol->name);
        if (function)
            memcpy((char *)functions + symbol->field, &function, sizeof function);
        else
            missing = symbol->name;
    }
    if (!missing)
        return NULL;
    static char problem[256];
    snprintf(problem, sizeof problem, "%s has no %s", file, missing);
    return problem;
}
