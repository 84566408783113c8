/* What earlier checks and people have said of this commit: failures that stand, and those accepted. */
#pragma once

#include "regress/track.h"

/* Restores each earlier failure that the present runs no longer show. */
void acceptance_keep_standing(Arena *arena, const Evidence *evidence, Tracks *tracks);

/* Marks as accepted what is no worse than the acceptance, give or take the series' noise. */
void acceptance_apply(Arena *arena, const Evidence *evidence, Tracks *tracks, Notes *notes);
