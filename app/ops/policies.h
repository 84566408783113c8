/* Which policy applies to a request. */
#pragma once

#include "app/config/config.h"
#include "app/ops/operation.h"
#include "store/runs_read.h"

typedef struct {
    Policy policy;
    const char *source; /* for the verdict to name */
    int64_t config_id;
    int64_t proposed_config_id;
} ChosenPolicy;

/* Where no branch's policy is at stake: the request's own config, changed freely by its parameters. */
bool policies_of_request(const Call *call, const Config *config, ChosenPolicy *chosen, Error *error);

/*
 * For a check: that of the nearest of `ancestors` whose run came with a config, else the defaults. The config
 * of the request or of `candidate`, and the request's parameters, can only tighten it; `notes` say how they
 * differ.
 */
bool policies_of_base(const Call *call, const Strings *ancestors, const RunIds *candidate,
                      ChosenPolicy *chosen, Notes *notes, Error *error);
