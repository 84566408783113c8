/* Judges a commit from what is stored, and stores the check: the part that `check` and `accept` share. */
#pragma once

#include "app/ops/operation.h"
#include "app/ops/request_origin.h"
#include "lib/core/verdict.h"

/* What `provenance` lacks of the base and the PR is taken from the commit's runs. */
bool judgement_give(const Call *call, const Provenance *provenance, Verdict *verdict, Error *error);
