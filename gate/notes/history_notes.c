/* Notes on what a commit was compared with: what was assumed in choosing it, its age, and what it lacks. */
#include "gate/notes/notes.h"

#include <inttypes.h>

#include "regress/context.h"

enum {
    STALE_DAYS = 7,
    MOST_TESTBEDS_NAMED = 5,
};

static int64_t days_since(const CheckState *check, Timestamp time)
{
    return (check->facts->now - time) / TIMESTAMP_SECOND / (24 * 3600);
}

/* Says what was assumed in choosing the history, whenever ancestry alone did not settle it. */
static void note_order(const CheckState *check)
{
    Arena *arena = check->arena;
    const Runs *runs = &check->base->runs;
    const CommitChain *chain = &check->facts->chain;
    const ChainStart *start = check->facts->start;
    const char *branch = text_or(chain->branch, "the branch");
    const char *newest = runs->items[runs->count - 1].origin.commit;
    const char *shown = commit_abbreviate(arena, newest);
    Strings ancestors = {chain->commits.items, chain->by_ancestry};

    if (!start->commit) {
        check_add_note(
            check,
            "no base commit is known, so the history is that of %s up to %s, its newest by commit time",
            branch, shown);
        return;
    }
    if (!start->excludes_commit && !text_equal(newest, start->commit))
        check_add_note(check, "the base commit %s has no run to compare with; the history ends at %s",
                       commit_abbreviate(arena, start->commit), shown);
    if (!strings_contain(&ancestors, runs->items[0].origin.commit))
        check_add_note(check, "commits of %s whose ancestry is unknown were ordered by commit time", branch);
}

static void note_baseline(const CheckState *check)
{
    const BaseRuns *base = check->base;
    if (base->baseline_id == 0)
        check_add_note(check, "there is no baseline yet; 'benchgate baseline refresh' makes one");
    else
        check_add_note(check, "judged against baseline %" PRId64 " (%s), made %" PRId64 " days ago at %s",
                       base->baseline_number, base->against, days_since(check, base->baseline_time),
                       commit_abbreviate(check->arena, base->baseline_commit));
}

static Strings list_base_testbeds(const CheckState *check)
{
    const BaseRuns *base = check->base;
    Strings testbeds = {0};
    for (size_t i = 0; i < base->other_testbeds.count && testbeds.count < MOST_TESTBEDS_NAMED; i++)
        strings_add(check->arena, &testbeds, base->other_testbeds.items[i]);
    for (size_t i = base->runs.count; i-- > 0 && testbeds.count < MOST_TESTBEDS_NAMED;) {
        const char *testbed = context_testbed(&base->runs.items[i]);
        if (testbed && !strings_contain(&testbeds, testbed))
            strings_add(check->arena, &testbeds, testbed);
    }
    return testbeds;
}

/* The usual cause of a missing baseline is a testbed that is spelled another way. */
static void note_no_history(const CheckState *check, const Verdict *verdict)
{
    Arena *arena = check->arena;
    Strings unknown = {0};
    for (size_t i = 0; i < check->states.count && unknown.count < MOST_TESTBEDS_NAMED; i++) {
        const SeriesState *state = &check->states.items[i];
        if (state->verdict.code == REASON_NEW_TESTBED && !strings_contain(&unknown, state->series.testbed))
            strings_add(arena, &unknown, state->series.testbed);
    }
    if (unknown.count == 0 &&
        (series_states_any_judged(&check->states) || verdict_count(verdict, STATUS_NEW) == 0))
        return;

    const Strings testbeds = list_base_testbeds(check);
    if (testbeds.count == 0)
        check_add_note(check, "there is no base run to compare with");
    else if (unknown.count == 0)
        check_add_note(check, "the base runs have none of these series");
    else
        check_add_note(
            check,
            "no base run is of testbed '%s'; the base has runs on '%s'; if that is the same hardware, "
            "give it as --testbed",
            strings_join(arena, &unknown, "', '"), strings_join(arena, &testbeds, "', '"));
}

void history_notes_add(const CheckState *check, const Verdict *verdict)
{
    const CheckFacts *facts = check->facts;
    const Runs *runs = &check->base->runs;
    note_no_history(check, verdict);
    if (!facts->start)
        return;

    if (!text_equal(check->base->against, "history"))
        note_baseline(check);
    else if (runs->count > 0)
        note_order(check);
    const int64_t age = runs->count > 0 ? days_since(check, runs->items[runs->count - 1].origin.time) : 0;
    if (age >= STALE_DAYS)
        check_add_note(check, "the newest run that this is compared with is %" PRId64 " days old", age);
    if (!facts->chain.has_other_runs)
        check_add_note(check, "the project '%s' has no history %s", facts->project,
                       facts->origin.kind == RUN_BASE ? "before this commit" : "yet");
}
