/*
 * Absence is counted in rounds. A round is all the runs of one suite on one testbed that measure a commit at
 * about the same time, so shards and separate jobs count once. A series that has always skipped rounds, as a
 * weekly benchmark does, may go on skipping twice as many.
 */
#include "regress/nightly/outages.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/number.h"
#include "lib/model/units.h"
#include "regress/context.h"

enum {
    FEWEST_ROUNDS = 5, /* a series that was in fewer may have been an experiment */
    HABIT_VALUES = 30, /* how far back its usual gaps are taken from */
    ROUND_HOURS = 12,
};

/* One suite on one testbed. */
typedef struct {
    size_t *round_of; /* for each run of the timeline, the round that was under way, from 1 */
    size_t *starts;   /* for each round, its first run */
    size_t count;
} Rounds;

typedef struct {
    const ReviewState *review;
    NameIndex testbeds;
    bool **has_testbed; /* for each testbed, which runs have a result on it */
    NameIndex lanes;    /* each a testbed's number and a suite */
    Rounds *rounds;     /* for each lane */
} OutageSearch;

/* All that one series has reported. It has values, failures, or both. */
typedef struct {
    int64_t series_id;
    const Series *series;
    const SeriesHistory *history;
    size_t value_count; /* without the impossible times at its end */
    FailedResults failures;
} SeriesReports;

static bool *runs_on_testbed(OutageSearch *search, const char *testbed)
{
    Arena *arena = search->review->arena;
    size_t known = search->testbeds.count;
    size_t number = name_index_add(arena, &search->testbeds, testbed);
    if (number == known)
        ARRAY_APPEND(arena, search->has_testbed, known,
                     arena_array(arena, search->review->input->timeline->runs.count, sizeof(bool)));
    return search->has_testbed[number];
}

static Rounds list_rounds(Arena *arena, const Runs *runs, const bool *has_testbed, const char *suite)
{
    Rounds rounds = {.round_of = arena_array(arena, runs->count, sizeof(size_t))};
    const Origin *start = NULL;
    for (size_t i = 0; i < runs->count; i++) {
        const Run *run = &runs->items[i];
        const bool is_whole = has_testbed[i] && text_equal(text_or(run->origin.suite, ""), suite) &&
                              run->origin.rerun == 0 && !context_has_flag(run, CONTEXT_PARTIAL);
        if (is_whole && (!start || !text_equal(start->commit, run->origin.commit) ||
                         run->origin.time - start->time > ROUND_HOURS * TIMESTAMP_HOUR)) {
            start = &run->origin;
            ARRAY_APPEND(arena, rounds.starts, rounds.count, i);
        }
        rounds.round_of[i] = rounds.count;
    }
    return rounds;
}

/* Where one run holds several testbeds, as a sweep's file does, the suite goes on as long as any of them
 * does. */
static const bool *runs_of_companions(const OutageSearch *search, size_t testbed)
{
    const size_t count = search->review->input->timeline->runs.count;
    size_t newest = count - 1;
    while (!search->has_testbed[testbed][newest])
        newest--;
    bool *runs = arena_copy(search->review->arena, search->has_testbed[testbed], count, sizeof(bool));
    for (size_t other = 0; other < search->testbeds.count; other++) {
        for (size_t i = 0; search->has_testbed[other][newest] && i < count; i++)
            runs[i] |= search->has_testbed[other][i];
    }
    return runs;
}

static Rounds find_rounds(OutageSearch *search, const char *testbed, size_t run)
{
    Arena *arena = search->review->arena;
    const Runs *runs = &search->review->input->timeline->runs;
    const char *suite = text_or(runs->items[run].origin.suite, "");
    size_t known = search->lanes.count;
    size_t testbed_number = name_index_add(arena, &search->testbeds, testbed);
    size_t lane = name_index_add(arena, &search->lanes, text_format(arena, "%zu %s", testbed_number, suite));
    if (lane == known)
        ARRAY_APPEND(arena, search->rounds, known,
                     list_rounds(arena, runs, runs_of_companions(search, testbed_number), suite));
    return search->rounds[lane];
}

typedef struct {
    size_t rounds;      /* that it reported in, of late */
    size_t longest_gap; /* between those */
} Habit;

static Habit find_habit(const SeriesReports *reports, const Rounds *rounds)
{
    double seen[2 * HABIT_VALUES];
    size_t count = 0;
    for (size_t i = reports->history ? reports->history->count : 0; i > 0 && count < HABIT_VALUES; i--)
        seen[count++] = (double)rounds->round_of[reports->history->runs[i - 1]];
    for (size_t i = reports->failures.count; i > 0 && count < ARRAY_COUNT(seen); i--)
        seen[count++] = (double)rounds->round_of[reports->failures.items[i - 1].run];
    number_sort(seen, count);

    Habit habit = {.rounds = 1};
    for (size_t i = 1; i < count; i++) {
        const size_t distance = (size_t)(seen[i] - seen[i - 1]);
        habit.rounds += distance > 0;
        if (distance > habit.longest_gap + 1)
            habit.longest_gap = distance - 1;
    }
    return habit;
}

static size_t last_run(const SeriesReports *reports)
{
    const size_t value = reports->history ? reports->history->runs[reports->history->count - 1] : 0;
    const size_t failure =
        reports->failures.count > 0 ? reports->failures.items[reports->failures.count - 1].run : 0;
    return value > failure ? value : failure;
}

/* The failures since its last good value, which begin at `first`. */
static bool find_failing(const ReviewState *review, const SeriesReports *reports, size_t *first,
                         const char **error)
{
    const SeriesHistory *history = reports->history;
    *first = SIZE_MAX;
    if (history && reports->value_count < history->count) {
        *first = history->runs[reports->value_count];
        *error = text_format(review->arena, "a time of %s is not a measurement",
                             unit_format(review->arena, history->values[history->count - 1], "s"));
    }
    for (size_t i = 0; i < reports->failures.count; i++) {
        const FailedResult *failure = &reports->failures.items[i];
        if (history && failure->run <= history->runs[reports->value_count - 1])
            continue;
        *first = failure->run < *first ? failure->run : *first;
        *error = failure->error;
    }
    return *first != SIZE_MAX;
}

static bool find_outage(OutageSearch *search, const SeriesReports *reports, Outage *outage)
{
    const ReviewState *review = search->review;
    const Run *runs = review->input->timeline->runs.items;
    const SeriesHistory *history = reports->history;
    const size_t last = last_run(reports);
    const Rounds rounds = find_rounds(search, reports->series->testbed, last);
    const size_t missed = rounds.count - rounds.round_of[last];
    const Habit habit = missed > 0 ? find_habit(reports, &rounds) : (Habit){0};
    *outage = (Outage){
        .series = reports->series,
        .member = {reports->series_id, history ? history->values[reports->value_count - 1] : NAN, NAN, NAN},
    };
    if (missed > 2 * habit.longest_gap) {
        outage->kind = ALERT_MISSING;
        outage->first = &runs[rounds.starts[rounds.round_of[last]]].origin;
        outage->last_ok = &runs[last].origin;
        outage->is_confirmed = missed > 2 * habit.longest_gap + 1;
        outage->is_past = review_is_past(review, reports->series_id, outage->first);
        return history && habit.rounds >= FEWEST_ROUNDS;
    }

    size_t first;
    if (!find_failing(review, reports, &first, &outage->member.error))
        return false;
    outage->kind = ALERT_FAILING;
    outage->first = &runs[first].origin;
    outage->last_ok = history ? &runs[history->runs[reports->value_count - 1]].origin : NULL;
    outage->is_confirmed = rounds.round_of[last] > rounds.round_of[first];
    outage->is_past = review_is_past(review, reports->series_id, &runs[last].origin);
    return true;
}

/* A harness that failed to time something reports zero, which would read as a speed-up. */
static size_t count_possible_values(const SeriesHistory *history)
{
    size_t count = 0;
    if (!text_equal(history->series.unit, "s") || history->series.better != BETTER_LOWER)
        return history->count;
    for (count = history->count; count > 0 && history->values[count - 1] <= 0;)
        count--;
    for (size_t i = count > FEWEST_ROUNDS ? count - FEWEST_ROUNDS : 0; i < count; i++) {
        if (history->values[i] <= 0)
            return history->count;
    }
    return count > 0 ? count : history->count;
}

static int compare_reports(const void *left, const void *right)
{
    const SeriesReports *a = left;
    const SeriesReports *b = right;
    return (a->series_id > b->series_id) - (a->series_id < b->series_id);
}

/* One for each series that has a value or a failure, sorted by series_id. */
static SeriesReports *list_reports(const ReviewState *review, size_t *count)
{
    const Timeline *timeline = review->input->timeline;
    const FailedResults *failures = &review->input->failures;
    SeriesReports *list = arena_array(review->arena, timeline->series_count + failures->count, sizeof *list);
    *count = 0;
    for (; *count < timeline->series_count; (*count)++) {
        const SeriesHistory *history = &timeline->histories[*count];
        list[*count] = (SeriesReports){
            history->series.id, &history->series, history, count_possible_values(history), {0}};
    }
    for (size_t first = 0, end = 0; first < failures->count; first = end) {
        FailedResult *failure = &failures->items[first];
        while (end < failures->count && failures->items[end].series_id == failure->series_id)
            end++;
        const FailedResults own = {failure, end - first};
        const SeriesHistory *history = review_find_history(review, failure->series_id);
        if (history)
            list[history - timeline->histories].failures = own;
        else
            list[(*count)++] = (SeriesReports){failure->series_id, &failure->series, .failures = own};
    }
    qsort(list, *count, sizeof *list, compare_reports);
    return list;
}

static const char *benchmark_name(Arena *arena, const Series *series)
{
    Series benchmark = *series;
    benchmark.metric = "";
    return series_name(arena, &benchmark);
}

/* A benchmark that crashes may report its error under one metric. The others are not missing as well. */
static void drop_missing_metrics_of_failing(Arena *arena, Outages *outages)
{
    NameIndex failing = {0};
    for (size_t i = 0; i < outages->count; i++) {
        if (outages->items[i].kind == ALERT_FAILING)
            name_index_add(arena, &failing, benchmark_name(arena, outages->items[i].series));
    }
    size_t kept = 0;
    for (size_t i = 0; i < outages->count; i++) {
        const Outage *outage = &outages->items[i];
        if (outage->kind == ALERT_FAILING ||
            !name_index_find(&failing, benchmark_name(arena, outage->series), NULL))
            outages->items[kept++] = *outage;
    }
    outages->count = kept;
}

Outages outages_find(const ReviewState *review)
{
    OutageSearch search = {.review = review};
    size_t count;
    const SeriesReports *list = list_reports(review, &count);
    for (const SeriesReports *reports = list; reports < list + count; reports++) {
        bool *has_testbed = runs_on_testbed(&search, reports->series->testbed);
        for (size_t i = 0; reports->history && i < reports->history->count; i++)
            has_testbed[reports->history->runs[i]] = true;
        for (size_t i = 0; i < reports->failures.count; i++)
            has_testbed[reports->failures.items[i].run] = true;
    }

    Outages outages = {.items = arena_array(review->arena, 0, sizeof(Outage))};
    for (const SeriesReports *reports = list; reports < list + count; reports++) {
        Outage outage;
        if (find_outage(&search, reports, &outage))
            ARRAY_APPEND(review->arena, outages.items, outages.count, outage);
    }
    drop_missing_metrics_of_failing(review->arena, &outages);
    return outages;
}
