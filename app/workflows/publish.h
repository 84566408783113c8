/* The one function that tells a code host a verdict. */
#pragma once

#include "hosts/host.h"
#include "lib/core/verdict.h"

/* Sets the commit's status and, for a PR, writes the comment. `branch` and `link` may be NULL. */
bool publish_verdict(Arena *arena, const HostAddress *address, const Verdict *verdict, const char *branch,
                     const char *link, Notes *notes, Error *error);
