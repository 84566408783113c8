/* Which policy applies to a request. */
#pragma once

#include "app/config/config.h"
#include "app/ops/operation.h"

typedef struct {
    Policy policy;
    const char *source; /* for the verdict to name */
    int64_t config_id;
    int64_t proposed_config_id;

    /*
     * Fewer runs, or another baseline, are stricter on some PRs and more lenient on others. These are what
     * the base branch asks for, so that a check can also be made its way.
     */
    int base_max_runs;
    const char *base_against;
} ChosenPolicy;

/* Where no branch's policy is at stake: the request's own config, changed freely by its parameters. */
bool policies_of_request(const Call *call, const Config *config, ChosenPolicy *chosen, Error *error);

/*
 * For a check: that of the nearest of `ancestors` whose run came with a config, else the defaults. The
 * configs that came with this request, and with the commit's runs and earlier checks, can only tighten it;
 * `notes` say how they differ. Where the branch has no config, the request's parameters choose in its place.
 */
bool policies_of_base(const Call *call, const Strings *ancestors, const char *commit, ChosenPolicy *chosen,
                      Notes *notes, Error *error);
