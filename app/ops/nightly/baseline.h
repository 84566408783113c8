/* Makes a baseline of a branch's history, for a refresh and for a pin of an earlier commit. */
#pragma once

#include "app/ops/branch.h"
#include "store/nightly/baselines.h"

/* Sets the commit, the runs and the key. */
bool baseline_plan(const Call *call, const BranchHistory *branch, Baseline *baseline, Error *error);

/* Measures the levels of a planned one, for the series of the branch's `runs`, and stores it. Hold the
 * project's lock. */
bool baseline_make(const Call *call, const BranchHistory *branch, Baseline *baseline, SeriesLevels *levels,
                   Error *error);
