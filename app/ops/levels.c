#include "app/ops/levels.h"

#include "regress/judge.h"

/* The engine is asked about a PR that repeats each series' last value, so the two cannot disagree. */
Levels levels_measure(Arena *arena, const Runs *history, const Timeline *timeline, const Policy *policy)
{
    Run unchanged = {.origin.kind = RUN_PR};
    SeriesIndex index = series_index_new(arena);
    for (const Trace *trace = timeline->traces; trace < timeline->traces + timeline->trace_count; trace++) {
        series_index_add(&index, &trace->series);
        run_add_result(arena, &unchanged,
                       &(Result){.series = trace->series, .value = trace->values[trace->count - 1]});
    }
    Verdict verdict;
    judge(arena, &(Evidence){.policy = policy, .history = *history, .candidate = {&unchanged, 1}}, &verdict);

    Level *by_trace = arena_array(arena, timeline->trace_count, sizeof *by_trace);
    for (size_t i = 0, number; i < verdict.series_count; i++) {
        const SeriesVerdict *row = &verdict.series[i];
        if (series_index_find(&index, &row->series, &number))
            by_trace[number] = (Level){timeline->traces[number].series_id, row->baseline, row->noise,
                                       row->detectable, row->points};
    }
    Levels levels = {.items = by_trace};
    for (size_t i = 0; i < timeline->trace_count; i++) {
        if (by_trace[i].points > 0)
            levels.items[levels.count++] = by_trace[i];
    }
    return levels;
}
