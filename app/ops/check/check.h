/* Judges a commit from what is stored. */
#pragma once

#include "app/api/check_request.h"
#include "app/ops/operation.h"
#include "gate/facts.h"

/* `check`, for a commit whose runs have been stored: a TypedCall from a CheckRequest to a Verdict. */
bool check_typed(Call *call, Error *error);

/* `accept` likewise, from AcceptParameters. */
bool accept_typed(Call *call, Error *error);

/* What `accept` shares: load, decide, save. Hold checks_lock_commit(), taken before any other lock. */
bool check_commit(const Call *call, const CheckRequest *request, const PrRequests *requests, Verdict *verdict,
                  Error *error);
