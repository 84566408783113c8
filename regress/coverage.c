#include "regress/coverage.h"

#include "regress/context.h"

enum {
    MOST_SHARDS_NAMED = 50
};

static const char *suite_of(const Run *run)
{
    return text_or(run->origin.suite, "");
}

/* The parts of one job matrix: the same suite, on the same testbed. */
static bool are_siblings(const Run *a, const Run *b)
{
    const bool same_testbed =
        a->result_count == 0 || b->result_count == 0 || text_equal(context_testbed(a), context_testbed(b));
    return a->origin.kind != RUN_PAIRED && b->origin.kind != RUN_PAIRED && same_testbed &&
           text_equal(suite_of(a), suite_of(b)) && a->origin.shard_count == b->origin.shard_count;
}

/* The first absent shard after `shard`, or 0. */
static int next_absent_shard(const Runs *candidate, const Run *run, int shard)
{
    while (shard++ < run->origin.shard_count) {
        bool has_come = false;
        for (size_t i = 0; i < candidate->count && !has_come; i++)
            has_come = candidate->items[i].origin.shard == shard && are_siblings(&candidate->items[i], run);
        if (!has_come)
            return shard;
    }
    return 0;
}

static bool is_first_sibling(const Runs *candidate, size_t number)
{
    for (size_t i = 0; i < number; i++) {
        if (are_siblings(&candidate->items[i], &candidate->items[number]))
            return false;
    }
    return candidate->items[number].origin.kind != RUN_PAIRED;
}

static void add_absent_shards(Arena *arena, const Runs *candidate, const Run *run, Strings *awaited)
{
    const char *testbed = text_or(context_testbed(run), DEFAULT_TESTBED);
    const char *suite = *suite_of(run) ? text_format(arena, " of suite '%s'", suite_of(run)) : "";
    const char *where = text_equal(testbed, DEFAULT_TESTBED) ? "" : text_format(arena, " on %s", testbed);
    int shard = next_absent_shard(candidate, run, 0);
    for (int named = 0; shard != 0 && named < MOST_SHARDS_NAMED; named++) {
        strings_add(arena, awaited,
                    text_format(arena, "shard %d/%d%s%s", shard, run->origin.shard_count, suite, where));
        shard = next_absent_shard(candidate, run, shard);
    }
    if (shard != 0)
        strings_add(arena, awaited, text_format(arena, "further shards%s%s", suite, where));
}

static void add_absent_suites(Arena *arena, const Runs *candidate, const Strings *expected, Strings *awaited)
{
    for (size_t k = 0; k < expected->count; k++) {
        bool has_come = false;
        for (size_t i = 0; i < candidate->count && !has_come; i++) {
            const Run *run = &candidate->items[i];
            has_come = run->origin.kind != RUN_PAIRED &&
                       text_equal(text_or(suite_of(run), "default"), expected->items[k]);
        }
        const char *words = text_format(arena, "suite '%s'", expected->items[k]);
        if (!has_come && !strings_contain(awaited, words))
            strings_add(arena, awaited, words);
    }
}

Strings coverage_awaited(Arena *arena, const Evidence *evidence)
{
    const Runs *candidate = &evidence->candidate;
    Strings awaited = {0};
    add_absent_suites(arena, candidate, &evidence->expected_suites, &awaited);
    add_absent_suites(arena, candidate, &evidence->policy->expect, &awaited);
    for (size_t i = 0; i < candidate->count; i++) {
        if (candidate->items[i].origin.shard_count > 1 && is_first_sibling(candidate, i))
            add_absent_shards(arena, candidate, &candidate->items[i], &awaited);
    }
    return awaited;
}

static bool has_testbed(const Run *run, const char *testbed)
{
    for (size_t i = 0; i < run->result_count; i++) {
        if (text_equal(run->results[i].series.testbed, testbed))
            return true;
    }
    return false;
}

static void add_absent_results(Arena *arena, const Evidence *evidence, Tracks *tracks, const Run *base,
                               const char *testbed)
{
    for (size_t i = 0; i < base->result_count; i++) {
        const Result *result = &base->results[i];
        if (result->error || !text_equal(result->series.testbed, testbed) ||
            tracks_find(tracks, &result->series))
            continue;
        Track *track = tracks_add(arena, tracks, evidence->policy, &result->series);
        track->is_settled = true;
        track->verdict.baseline = result->value;
        if (track->policy.limits.ignore == POLICY_YES)
            track_conclude(track, STATUS_IGNORED, "ignored by the policy, and not measured");
        else
            track_conclude(track, STATUS_MISSING, "the base measured it, but this commit did not");
    }
}

/* Files that name no commit are parts of one measurement for as long as no series comes twice. */
static bool repeats_a_series(SeriesIndex *seen, const Run *run)
{
    const size_t known = seen->names.count;
    for (size_t i = 0; i < run->result_count; i++)
        series_index_add(seen, &run->results[i].series);
    return seen->names.count - known < run->result_count;
}

static void add_missing_of_suite(Arena *arena, const Evidence *evidence, Tracks *tracks, const char *suite,
                                 const char *testbed)
{
    SeriesIndex seen = series_index_new(arena);
    const Run *newest = NULL;
    for (size_t i = evidence->history.count; i-- > 0;) {
        const Run *base = &evidence->history.items[i];
        if (newest && !text_equal(base->origin.commit, newest->origin.commit))
            continue;
        if (!text_equal(suite_of(base), suite) || !has_testbed(base, testbed))
            continue;
        if (!base->origin.commit && repeats_a_series(&seen, base))
            return;
        newest = newest ? newest : base;
        add_absent_results(arena, evidence, tracks, base, testbed);
    }
}

static bool speaks_for_whole_suite(const Runs *candidate, size_t number)
{
    const Run *run = &candidate->items[number];
    return run->origin.shard_count <= 1 ||
           (is_first_sibling(candidate, number) && next_absent_shard(candidate, run, 0) == 0);
}

void coverage_add_missing(Arena *arena, const Evidence *evidence, Tracks *tracks)
{
    NameIndex done = {0};
    for (size_t i = 0; i < evidence->candidate.count; i++) {
        const Run *run = &evidence->candidate.items[i];
        if (run->origin.kind == RUN_PAIRED || !speaks_for_whole_suite(&evidence->candidate, i))
            continue;
        for (size_t k = 0; k < run->result_count; k++) {
            const char *testbed = run->results[k].series.testbed;
            if (k > 0 && text_equal(testbed, run->results[k - 1].series.testbed))
                continue;
            const size_t known = done.count;
            if (name_index_add(arena, &done, text_format(arena, "%s\n%s", suite_of(run), testbed)) == known)
                add_missing_of_suite(arena, evidence, tracks, suite_of(run), testbed);
        }
    }
}
