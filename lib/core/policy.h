/* The `policy` section of benchgate.yml: what counts as a regression, and what to do when unsure. */
#pragma once

#include "lib/core/error.h"
#include "lib/core/series.h"

typedef struct {
    double false_alarms; /* the share of innocent PRs that may fail */
    int max_runs;
    const char *against;    /* "history", "latest" or a pinned baseline's name */
    const char *skip_label; /* the PR label that bypasses the check */
} Policy;

Policy policy_default(void);

/*
 * Applies a PR's own policy on top of its base branch's: what is stricter counts now, and the rest waits for
 * the merge. Adds a note for each difference, saying which.
 */
void policy_tighten(Arena *arena, Policy *policy, const Policy *proposed, Notes *notes);
