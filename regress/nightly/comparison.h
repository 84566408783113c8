/* Each series' level at the end of one history against its level at the end of another. Pure. */
#pragma once

#include "lib/model/alert.h"
#include "lib/model/policy.h"
#include "lib/model/timeline.h"

/* The histories are sorted by id. Ignored series are left out, as are those that had ended in both. */
ComparedSeriesList comparison_of_timelines(Arena *arena, const Timeline *from, const Timeline *to,
                                           const Policy *policy);
