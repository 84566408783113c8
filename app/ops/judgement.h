/* Judges a commit from what is stored: the part that `check` and `accept` share. */
#pragma once

#include "app/ops/directives.h"
#include "app/ops/request_origin.h"

/*
 * Stores the check, and answers the call with its verdict. What `provenance` lacks of the base and the PR is
 * taken from the commit's runs. Hold checks_lock_commit(), taken before any other lock.
 */
bool judgement_give(const Call *call, const Provenance *provenance, const Waivers *waivers, Error *error);
