#include "app/ops/shifts.h"

#include <math.h>

typedef struct {
    const AcceptedFinding *accepted;
    const char *commit; /* the oldest so far at the accepted level */
    bool has_ended;
} Trail;

static bool is_at_accepted_level(const AcceptedFinding *accepted, const Run *run, double value)
{
    return run->origin.time >= accepted->checked_at &&
           fabs(value - accepted->finding.value) < fabs(value - accepted->finding.baseline);
}

void shifts_find(Arena *arena, const AcceptedFinding *accepted, size_t count, Evidence *evidence)
{
    SeriesIndex index = series_index_new(arena);
    Trail *trails = arena_array(arena, count, sizeof *trails);
    for (size_t i = 0; i < count; i++)
        trails[series_index_add(&index, &accepted[i].finding.series)].accepted = &accepted[i];

    size_t open_trails = index.names.count;
    for (size_t age = evidence->history.count; age-- > 0 && open_trails > 0;) {
        const Run *run = &evidence->history.items[age];
        for (size_t i = 0, number; i < run->result_count; i++) {
            const Result *result = &run->results[i];
            if (isnan(result->value) || !series_index_find(&index, &result->series, &number) ||
                trails[number].has_ended)
                continue;
            if (is_at_accepted_level(trails[number].accepted, run, result->value)) {
                trails[number].commit = run->origin.commit;
            } else {
                trails[number].has_ended = true;
                open_trails--;
            }
        }
    }

    struct AcceptedShift *shifts = arena_array(arena, count, sizeof *shifts);
    evidence->shifts = shifts;
    evidence->shift_count = 0;
    for (const Trail *trail = trails; trail < trails + index.names.count; trail++) {
        if (trail->commit)
            shifts[evidence->shift_count++] =
                (struct AcceptedShift){trail->accepted->finding.series, trail->commit};
    }
}
