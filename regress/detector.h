/* The statistical test: is a series worse than its history allows, run after run? */
#pragma once

#include "regress/model.h"

/* Concludes each series that has a direction and that no rule ignores or takes over. */
void detector_judge(Arena *arena, const Evidence *evidence, const Models *models);
