/* The verdict's notes: what a reader should know about the evidence as a whole. */
#pragma once

#include "regress/track.h"

/* Needs the verdict's outcome and its awaited suites. */
void remarks_add(Arena *arena, const Evidence *evidence, const Tracks *tracks, Verdict *verdict);
