#include "app/ops/waivers.h"

#include <inttypes.h>

#include "app/ops/shifts.h"
#include "store/acceptances.h"
#include "store/checks.h"

/* What its author saw: the head commit's last check, since a slow job of an older one leaves no comment. */
static bool find_check_seen(const Call *call, const Origin *origin, const Directive *directive,
                            CheckSummary *seen, Error *error)
{
    /* Hosts round a comment's time down to the second. */
    Timestamp before = directive->time + TIMESTAMP_SECOND;
    return checks_find_newest(&call->project, origin->pr, origin->head_commit, before, seen, error) &&
           (seen->id != 0 || checks_find_newest(&call->project, origin->pr, NULL, before, seen, error));
}

static bool take_directive(const Call *call, const Origin *origin, const Directive *directive,
                           bool is_verified, StoredAcceptances *list, Notes *notes, Error *error)
{
    bool is_known;
    if (!acceptances_know_directive(&call->project, directive->id, &is_known, error))
        return false;
    if (is_known)
        return true;

    CheckSummary seen;
    if (!find_check_seen(call, origin, directive, &seen, error))
        return false;
    StoredAcceptance acceptance = {
        .check_id = seen.id,
        .by = directive->by,
        .reason = directive->reason,
        .is_own = true,
    };
    if (seen.id == 0) {
        notes_add(call->arena, notes,
                  "%s asked to accept before there was any verdict; ask again to accept this one",
                  directive->by);
    } else {
        list->items = arena_grow(call->arena, list->items, list->count + 1, sizeof *list->items);
        list->items[list->count++] = acceptance;
    }
    return !is_verified || acceptances_add(&call->project, &acceptance, directive->id, error);
}

static bool take_directives(const Call *call, const Origin *origin, const Waivers *waivers,
                            StoredAcceptances *list, Notes *notes, Error *error)
{
    for (size_t i = 0; i < waivers->directives.count && origin->pr > 0; i++) {
        const Directive *directive = &waivers->directives.items[i];
        if (directive->kind == DIRECTIVE_ACCEPT &&
            !take_directive(call, origin, directive, waivers->is_verified, list, notes, error))
            return false;
    }
    return true;
}

/* The commits of the line from the one that merged this PR on; none if it is not known to be merged. */
static Strings commits_since_merge(Arena *arena, int64_t pr, const Pairs *merges, const Strings *line)
{
    const char *number = query_integer_text(arena, pr);
    for (size_t i = 0; i < merges->count; i++) {
        if (!text_equal(merges->items[i].value, number))
            continue;
        for (size_t length = 1; length <= line->count; length++) {
            if (text_equal(line->items[length - 1], merges->items[i].key))
                return (Strings){line->items, length};
        }
    }
    return (Strings){0};
}

/* The findings whose series has no result in the history's runs on these commits, which are its newest. */
static Findings not_measured_on(Arena *arena, const Findings *findings, const Runs *history,
                                const Strings *commits)
{
    SeriesIndex index = series_index_new(arena);
    for (size_t i = 0; i < findings->count; i++)
        series_index_add(&index, &findings->items[i].series);
    bool *is_measured = arena_array(arena, findings->count, sizeof *is_measured);
    size_t left = findings->count;
    for (size_t age = history->count; age-- > 0 && left > 0;) {
        const Run *run = &history->items[age];
        if (!strings_contain(commits, run->origin.commit))
            break;
        for (size_t i = 0, number; i < run->result_count; i++) {
            if (series_index_find(&index, &run->results[i].series, &number) && !is_measured[number]) {
                is_measured[number] = true;
                left--;
            }
        }
    }

    Findings rest = {.items = arena_array(arena, left, sizeof(SeriesVerdict))};
    for (size_t i = 0; i < findings->count; i++) {
        if (!is_measured[i])
            rest.items[rest.count++] = findings->items[i];
    }
    return rest;
}

typedef struct {
    Arena *arena;
    Acceptance *granted;
    size_t granted_count;
    AcceptedFinding *elsewhere;
    size_t elsewhere_count;
} Tally;

static void grant(Tally *tally, const Findings *findings, const char *by, const char *reason)
{
    size_t count = tally->granted_count + findings->count;
    tally->granted = arena_grow(tally->arena, tally->granted, count, sizeof *tally->granted);
    for (const SeriesVerdict *finding = findings->items; tally->granted_count < count; finding++) {
        tally->granted[tally->granted_count++] = (Acceptance){
            .series = finding->series,
            .status = finding->status,
            .change = finding->change,
            .by = by,
            .reason = reason,
        };
    }
}

static void note_elsewhere(Tally *tally, const Findings *findings, Timestamp checked_at)
{
    size_t count = tally->elsewhere_count + findings->count;
    tally->elsewhere = arena_grow(tally->arena, tally->elsewhere, count, sizeof *tally->elsewhere);
    for (size_t i = 0; i < findings->count; i++)
        tally->elsewhere[tally->elsewhere_count++] = (AcceptedFinding){findings->items[i], checked_at};
}

static bool spell_out(const Call *call, const StoredAcceptances *list, const Pairs *merges,
                      const Lineage *lineage, Evidence *evidence, Error *error)
{
    Arena *arena = call->arena;
    Tally tally = {.arena = arena};
    for (size_t i = 0; i < list->count; i++) {
        const StoredAcceptance *stored = &list->items[i];
        Findings findings;
        if (!checks_findings(&call->project, stored->check_id, &findings, error))
            return false;
        if (stored->is_own) {
            grant(&tally, &findings, stored->by, stored->reason);
            continue;
        }
        note_elsewhere(&tally, &findings, stored->checked_at);
        Strings since = commits_since_merge(arena, stored->pr, merges, &lineage->line);
        /* Merges are the caller's word, which is not enough to lift a failure that stands. */
        if (since.count > 0 && evidence->standing_count == 0) {
            Findings unmeasured = not_measured_on(arena, &findings, &evidence->history, &since);
            grant(&tally, &unmeasured, stored->by,
                  text_format(arena, "%s (in PR %" PRId64 ", which is merged)", stored->reason, stored->pr));
        }
    }
    evidence->acceptances = tally.granted;
    evidence->acceptance_count = tally.granted_count;
    shifts_find(arena, tally.elsewhere, tally.elsewhere_count, evidence);
    return true;
}

bool waivers_apply(const Call *call, const Provenance *provenance, const Lineage *lineage,
                   const Waivers *waivers, Evidence *evidence, Notes *notes, Error *error)
{
    const Origin *origin = &provenance->origin;
    const Pairs *merges = &provenance->ancestry.merges;
    Strings merged_prs = {0};
    for (size_t i = 0; i < merges->count; i++)
        strings_add(call->arena, &merged_prs, merges->items[i].value);
    Timestamp history_start = evidence->history.count > 0 ? evidence->history.items[0].origin.time : 0;

    StoredAcceptances list;
    if (!acceptances_list(&call->project, origin->pr, origin->head_commit, &merged_prs, history_start, &list,
                          error))
        return false;
    return take_directives(call, origin, waivers, &list, notes, error) &&
           spell_out(call, &list, merges, lineage, evidence, error);
}

bool waivers_confirm(const Call *call, const Origin *origin, const Waivers *waivers, size_t *count,
                     Error *error)
{
    StoredAcceptances added = {0};
    Notes unread = {0};
    bool ok = take_directives(call, origin, waivers, &added, &unread, error);
    *count = added.count;
    return ok;
}
