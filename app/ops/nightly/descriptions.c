#include "app/ops/nightly/descriptions.h"

#include <math.h>
#include <stdlib.h>

#include "regress/context.h"
#include "reports/groups/groups.h"
#include "reports/summary.h"
#include "store/nightly/digest.h"
#include "store/results/key.h"

enum {
    MOST_ERRORS = 3,
    ERROR_BYTES = 200,
    NIGHT_HOURS = 12, /* the runs of one night are no further apart */
};

/* Begins with the id, for key_compare_ids(). */
typedef struct {
    int64_t series_id;
    const AlertSeries *series;
} HeldSeries;

typedef struct {
    const AlertReview *review;
    GroupKind kind;
    HeldSeries *held; /* the alert's, sorted */
    size_t held_count;
    GroupMembers members;
} MemberList;

static const AlertSeries *find_held(const MemberList *list, int64_t series_id)
{
    const HeldSeries *found =
        bsearch(&series_id, list->held, list->held_count, sizeof(HeldSeries), key_compare_ids);
    return found ? found->series : NULL;
}

static Timestamp last_measured(const Timeline *timeline, const SeriesHistory *history)
{
    return timeline_run(timeline, history, history->count - 1)->origin.time;
}

/* A series that had stopped before the alert's own did could not have been in it. */
static Timestamp earliest_to_count(const MemberList *list, const Alert *alert)
{
    const Timeline *timeline = list->review->timeline;
    Timestamp earliest = alert->shifted_at;
    for (size_t i = 0; i < timeline->series_count; i++) {
        const SeriesHistory *history = &timeline->histories[i];
        if (find_held(list, history->series.id) && last_measured(timeline, history) < earliest)
            earliest = last_measured(timeline, history);
    }
    return earliest - NIGHT_HOURS * TIMESTAMP_HOUR;
}

static bool could_have_moved(const MemberList *list, const Series *series)
{
    const bool needs_direction = list->kind == GROUP_WORSE || list->kind == GROUP_BETTER;
    return !(needs_direction && series->better == BETTER_NONE) &&
           policy_for_series(list->review->policy, series).limits.ignore != POLICY_YES;
}

static void add_member(Arena *arena, MemberList *list, const Series *series, const AlertSeries *held)
{
    const double ratio = held ? group_ratio(series, held->before, held->after) : NAN;
    ARRAY_APPEND(arena, list->members.items, list->members.count, (GroupMember){series, held != NULL, ratio});
}

static GroupMembers list_members(Arena *arena, const AlertReview *review, const Alert *alert, GroupKind kind)
{
    MemberList list = {
        review, kind, arena_array(arena, alert->series_count, sizeof(HeldSeries)), alert->series_count, {0}};
    for (size_t i = 0; i < alert->series_count; i++)
        list.held[i] = (HeldSeries){alert->series[i].series_id, &alert->series[i]};
    qsort(list.held, list.held_count, sizeof *list.held, key_compare_ids);

    const Timeline *timeline = review->timeline;
    const Timestamp earliest = earliest_to_count(&list, alert);
    for (size_t i = 0; i < timeline->series_count; i++) {
        const SeriesHistory *history = &timeline->histories[i];
        const AlertSeries *held = find_held(&list, history->series.id);
        if (held ||
            (last_measured(timeline, history) >= earliest && could_have_moved(&list, &history->series)))
            add_member(arena, &list, &history->series, held);
    }

    /* A series that has only ever failed has no history. */
    for (size_t i = 0; i < review->failures.count; i++) {
        const FailedResult *failure = &review->failures.items[i];
        const AlertSeries *held = find_held(&list, failure->series_id);
        if (held && isnan(held->before) && (i == 0 || failure[-1].series_id != failure->series_id))
            add_member(arena, &list, &failure->series, held);
    }
    return list.members;
}

static Notes list_errors(Arena *arena, const Alert *alert)
{
    Notes errors = {0};
    for (size_t i = 0; i < alert->series_count && errors.count < MOST_ERRORS; i++) {
        const char *line = text_until(arena, text_trim(arena, text_or(alert->series[i].error, "")), "\r\n");
        if (*line)
            notes_add(arena, &errors, "%s", summary_shorten(arena, line, ERROR_BYTES));
    }
    return errors;
}

/* A sweep's results each name their own image, which the timeline leaves out. */
static bool note_software(const Project *project, Alert *alert, Error *error)
{
    ContextChange *changes;
    size_t count;
    if (!runs_context_changes(project, alert, &changes, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        context_note_result(project->arena, &(Result){.context = changes[i].before},
                            &(Result){.context = changes[i].after}, &alert->notes);
    return true;
}

static bool describe(const Project *project, const AlertReview *review, Alert *alert, GroupKind kind,
                     Error *error)
{
    Arena *scratch = arena_new();
    const GroupMembers members = list_members(scratch, review, alert, kind);
    Groups groups = {0};
    groups_add(scratch, &groups, kind, &members);
    alert->groups = text_copy(project->arena, groups_as_json(scratch, &groups));
    alert->summary =
        text_copy(project->arena, text_or(groups_summarise(scratch, &groups, kind, &members), NULL));
    arena_free(scratch);

    alert->has_changed_series = true;
    if (alert->kind == ALERT_DRIFT && alert->summary)
        alert->summary = text_format(project->arena, "drift of %s", alert->summary);
    if (alert->kind == ALERT_FAILING)
        alert->notes = list_errors(project->arena, alert);
    return alert->kind != ALERT_SHIFT || note_software(project, alert, error);
}

static GroupKind kind_of_group(AlertKind kind)
{
    if (kind == ALERT_FAILING)
        return GROUP_FAILING;
    return kind == ALERT_MISSING ? GROUP_MISSING : GROUP_WORSE;
}

bool describe_alerts(const Project *project, const AlertReview *review, Alerts *alerts, Error *error)
{
    for (Alert *alert = alerts->items; alert < alerts->items + alerts->count; alert++) {
        const bool is_stale = alert->has_changed_series || (!alert->summary && alert->state == ALERT_OPEN);
        if (alert->kind != ALERT_SILENCE && is_stale &&
            !describe(project, review, alert, kind_of_group(alert->kind), error))
            return false;
    }
    return true;
}

bool describe_gains(const Project *project, const AlertReview *review, Alerts *gains, Error *error)
{
    for (size_t i = 0; i < gains->count; i++) {
        if (!describe(project, review, &gains->items[i], GROUP_BETTER, error))
            return false;
    }
    return true;
}
