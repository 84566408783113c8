/* The nightly job: a new baseline, the branch's changes, and its alerts, in one transaction. */
#include <math.h>

#include "app/ops/nightly/baseline.h"
#include "app/ops/nightly/descriptions.h"
#include "app/ops/nightly/digest.h"
#include "app/ops/operations.h"
#include "app/ops/profiles.h"
#include "lib/model/alert.h"
#include "lib/model/policy.h"
#include "lib/model/run_file.h"
#include "lib/model/timeline.h"
#include "regress/nightly/review.h"
#include "store/checks/checks.h"
#include "store/nightly/alerts.h"
#include "store/nightly/baselines.h"
#include "store/nightly/digest.h"
#include "store/results/runs_read.h"

enum {
    MOST_COMMITS = 1000,
    RECENT_RUNS = 40,
};

static const double SMALLEST_MOVE = 0.01;

const Option REFRESH_OPTIONS[] = {
    {.group = BRANCH_OPTION, .offset = offsetof(RefreshOptions, branch)},
    {OPTION(RefreshOptions, drift_from), "NAME",
     "the baseline to measure drift from (default: the newest pin, else the oldest of 90 days)"},
    {OPTION(RefreshOptions, silent_after), "SPAN",
     "when a testbed counts as silent (default: 3 of its usual gaps, at least 3d)", OPTION_SPAN},
    {OPTION(RefreshOptions, recent), "RUNS",
     "a step back to a level held in this many runs before it raises no alert (default 40; 0 for none)",
     .highest = MOST_COMMITS, .initial = RECENT_RUNS},
    {.size = sizeof(RefreshOptions)},
};

typedef struct {
    const Call *call;
    const RefreshOptions *options;
    BranchHistory branch;
    const Config *config;
    Timeline timeline;
    Baseline previous;
    Baseline baseline;
    SeriesLevels previous_levels;
    SeriesLevels levels;
    Alerts alerts;
    size_t known_alerts;
} Refresh;

static bool renew_baseline(Refresh *refresh, Error *error)
{
    const Call *call = refresh->call;
    if (!baselines_find_newest(&call->project, refresh->branch.chain.branch, &refresh->previous, error) ||
        !baselines_levels(&call->project, &refresh->previous, &refresh->previous_levels, error) ||
        !baseline_plan(call, &refresh->branch, &refresh->baseline, error))
        return false;
    if (!text_equal(refresh->baseline.key, refresh->previous.key))
        return baseline_make(call, &refresh->branch, &refresh->baseline, &refresh->levels, error);
    refresh->baseline = refresh->previous;
    refresh->levels = refresh->previous_levels;
    return true;
}

static bool find_changes(const Refresh *refresh, AlertReview *review, Error *error)
{
    Arena *arena = refresh->call->arena;
    const Timeline *timeline = &refresh->timeline;
    Steps *steps = arena_array(arena, timeline->series_count, sizeof *steps);
    StoredChange *changes = arena_array(arena, 0, sizeof *changes);
    size_t count = 0;
    for (size_t i = 0; i < timeline->series_count; i++) {
        const SeriesHistory *history = &timeline->histories[i];
        steps[i] = steps_find(arena, history->values, history->count);
        for (size_t j = 0; j < steps[i].count; j++) {
            const Step *step = &steps[i].items[j];
            const StoredChange change = {
                .series_id = history->series.id,
                .run_id = timeline_run(timeline, history, step->index)->id,
                .previous_run_id = timeline_run(timeline, history, step->index - 1)->id,
                .before = step->before,
                .after = step->after,
            };
            ARRAY_APPEND(arena, changes, count, change);
        }
    }
    review->steps = steps;
    return baselines_replace_changes(&refresh->call->project, refresh->branch.chain.branch, changes, count,
                                     error);
}

static bool find_accepted(const Refresh *refresh, AlertReview *review, Error *error)
{
    const Project *project = &refresh->call->project;
    StoredAcceptances list;
    Batch batch = project_batch(project);
    acceptances_ask_list(project, &batch, 0, NULL, &(Strings){0}, 1, &list);
    if (!batch_run(&batch, error))
        return false;
    AcceptedStep *accepted = NULL;
    for (size_t i = 0; i < list.count; i++) {
        const StoredAcceptance *stored = &list.items[i];
        SeriesVerdicts findings;
        if (!checks_findings(project, stored->check_id, &findings, error))
            return false;
        for (const SeriesVerdict *finding = findings.items; finding < findings.items + findings.count;
             finding++)
            ARRAY_APPEND(project->arena, accepted, review->accepted_count,
                         (AcceptedStep){finding->series, finding->baseline, finding->value,
                                        stored->checked_at, stored->by, stored->reason});
    }
    review->accepted = accepted;
    return true;
}

static bool find_reference(const Refresh *refresh, AlertReview *review, Error *error)
{
    const Project *project = &refresh->call->project;
    const char *name = refresh->options->drift_from;
    Baseline reference;
    bool ok = name ? baselines_find_named(project, name, &reference, error)
                   : baselines_find_reference(project, refresh->branch.chain.branch, review->now, &reference,
                                              error);
    if (!ok)
        return false;
    review->reference_commit = reference.commit;
    review->reference_time = reference.created_at;
    review->reference_name = baselines_describe(project->arena, &reference);
    return baselines_levels(project, &reference, &review->reference, error);
}

static bool find_arrivals(const Refresh *refresh, AlertReview *review, Error *error)
{
    const Project *project = &refresh->call->project;
    const RunIds *seen = &refresh->previous.runs;
    for (size_t i = 0; i < seen->count; i++)
        review->last_seen_run_id =
            seen->items[i] > review->last_seen_run_id ? seen->items[i] : review->last_seen_run_id;
    return watches_load(project, refresh->branch.chain.branch, &review->watches, error) &&
           digest_load_moves(project, refresh->branch.chain.branch, &review->told_moves, error) &&
           runs_times_received(project, &refresh->branch.runs, &review->received, error) &&
           runs_failures(project, &refresh->branch.runs, &refresh->baseline.runs, &review->failures, error);
}

static bool save_moves(const Refresh *refresh, const AlertReview *review, ReviewFindings *findings,
                       Error *error)
{
    const Project *project = &refresh->call->project;
    return refresh->baseline.id == refresh->previous.id ||
           (describe_gains(project, review, &findings->gains, error) &&
            describe_alerts(project, review, &findings->returns, error) &&
            digest_add_moves(project, refresh->baseline.id, "gain", &findings->gains, error) &&
            digest_add_moves(project, refresh->baseline.id, "return", &findings->returns, error));
}

static bool review_branch(Refresh *refresh, Error *error)
{
    const Call *call = refresh->call;
    const Project *project = &call->project;
    const char *branch = refresh->branch.chain.branch;
    AlertReview review = {
        .timeline = &refresh->timeline,
        .line = refresh->branch.chain.line,
        .policy = &refresh->config->policy,
        .now = timestamp_now(),
        .silent_after = refresh->options->silent_after,
        .recent_runs = (size_t)refresh->options->recent,
    };
    if (!find_changes(refresh, &review, error) || !find_accepted(refresh, &review, error) ||
        !find_reference(refresh, &review, error) || !find_arrivals(refresh, &review, error) ||
        !alerts_load(project, branch, &refresh->alerts, error))
        return false;
    refresh->known_alerts = refresh->alerts.count;
    ReviewFindings findings = review_alerts(call->arena, &review, &refresh->alerts);
    return describe_alerts(project, &review, &refresh->alerts, error) &&
           alerts_save(project, branch, &refresh->alerts, error) &&
           watches_add(project, branch, &findings.new_watches, error) &&
           save_moves(refresh, &review, &findings, error);
}

static void write_moves(JsonWriter *json, const Refresh *refresh)
{
    const Timeline *timeline = &refresh->timeline;
    json_begin_array(json, "moved");
    for (const SeriesHistory *history = timeline->histories;
         history < timeline->histories + timeline->series_count; history++) {
        const SeriesLevel *before = levels_find(&refresh->previous_levels, history->series.id);
        const SeriesLevel *after = levels_find(&refresh->levels, history->series.id);
        double change = before && after ? relative_change(before->level, after->level) : NAN;
        if (!before || !after || !(fabs(change) > fmax(SMALLEST_MOVE, before->detectable)))
            continue;
        json_begin_object(json, NULL);
        run_file_write_series(json, &history->series);
        json_write_number(json, "before", before->level);
        json_write_number(json, "after", after->level);
        json_write_number(json, "change", change);
        json_end_object(json);
    }
    json_end_array(json);
}

/* The list of the reply that an alert belongs in, or NULL. */
static const char *list_of(const Alert *alert, bool is_new)
{
    const bool has_moved = is_new || alert->state != alert->stored_state;
    if (alert->state == ALERT_OPEN && !has_moved)
        return alert->is_confirmed && !alert->was_confirmed ? "confirmed" : "still_open";
    if (alert->state == ALERT_OPEN)
        return "opened";
    if (has_moved && alert->state == ALERT_BLIP)
        return "blips";
    return has_moved && alert->state == ALERT_FIXED ? "fixed" : NULL;
}

static bool write_alerts(JsonWriter *json, const Refresh *refresh, Error *error)
{
    static const char *const lists[] = {"opened", "confirmed", "fixed", "blips", "still_open"};
    const Alerts *alerts = &refresh->alerts;
    int64_t *ids = arena_array(refresh->call->arena, alerts->count, sizeof *ids);
    for (size_t list = 0; list < ARRAY_COUNT(lists); list++) {
        size_t count = 0;
        for (size_t i = 0; i < alerts->count; i++) {
            const char *own = list_of(&alerts->items[i], i >= refresh->known_alerts);
            if (text_equal(own, lists[list]) ||
                (text_equal(own, "confirmed") && text_equal(lists[list], "still_open")))
                ids[count++] = alerts->items[i].id;
        }
        Strings objects;
        if (!alerts_show(&refresh->call->project, ids, count, &objects, error))
            return false;
        json_write_raw_items(json, lists[list], &objects);
    }
    return true;
}

static bool op_refresh(Call *call, Error *error)
{
    Refresh refresh = {.call = call, .options = call->parameters};
    if (!project_lock(&call->project, error) ||
        !branch_load(call, refresh.options->branch, MOST_COMMITS, &refresh.branch, error) ||
        !config_parse(call->session.configs, CONFIG_FILE_NAME, refresh.branch.stored.text, &refresh.config,
                      error) ||
        !renew_baseline(&refresh, error) ||
        !timeline_load(&call->project, &refresh.branch.runs, &refresh.timeline, error) ||
        !review_branch(&refresh, error) || !profiles_explain_alerts(call, error))
        return false;

    call->response->has_created = refresh.baseline.id != refresh.previous.id;
    JsonWriter json = json_begin_document(&call->response->body, 2);
    json_write_integer(&json, "baseline", refresh.baseline.number);
    json_write_bool(&json, "is_new", call->response->has_created);
    json_write_string(&json, "branch", refresh.branch.chain.branch);
    json_write_string(&json, "commit", refresh.baseline.commit);
    json_write_count(&json, "series", refresh.levels.count);
    write_moves(&json, &refresh);
    if (!write_alerts(&json, &refresh, error) ||
        !digest_write(&json, &call->project, refresh.branch.chain.branch, error))
        return false;
    json_end_document(&json);
    return true;
}

const Operation OP_REFRESH = {
    .name = "refresh",
    .scope = SCOPE_WRITE,
    .writes = true,
    .is_repeatable = true,
    .method = "POST",
    .resource = "baselines",
    .parameters = REFRESH_OPTIONS,
    .run = op_refresh,
    .progress = "refreshing the baseline",
    .summary = "Write a baseline if any run has come, and review the alerts.",
    .reply = "Refresh",
};
