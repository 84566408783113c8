#include "app/ops/basis.h"

#include <inttypes.h>

#include "regress/judge.h"
#include "store/baselines.h"

enum {
    STALE_DAYS = 7,
    FIRST_DEPTH = 320, /* a little more than the ancestry that a PR's run sends */
    DEPTH_FACTOR = 4,
};

static bool holds_merges(Arena *arena, const Line *line)
{
    NameIndex commits = {0};
    for (size_t i = 0; i < line->lineage.line.count; i++)
        name_index_add(arena, &commits, line->lineage.line.items[i]);
    const Pairs *merges = &line->start.claimed.merges;
    for (size_t i = 0; i < merges->count; i++) {
        if (!name_index_find(&commits, merges->items[i].key, NULL))
            return false;
    }
    return true;
}

/* Whether the commits before those on the line would change nothing. */
static bool reaches_far_enough(const Project *project, const Line *line, bool *is_enough, Error *error)
{
    const Strings *commits = &line->lineage.commits;
    *is_enough = false;
    if (commits->count == 0 || !holds_merges(project->arena, line))
        return true;

    StoredConfig config;
    bool may_lack_config = false;
    bool may_lack_runs = false;
    if (!project_nearest_config(project, commits, &config, error) ||
        (config.id == 0 && !runs_may_have_config(project, &may_lack_config, error)) ||
        (line->subject.runs.count > 0 &&
         !runs_may_lie_beyond(project, commits, &line->subject, JUDGE_HISTORY_POINTS, &may_lack_runs, error)))
        return false;
    *is_enough = !may_lack_config && !may_lack_runs;
    return true;
}

/* First parents give the start of the line. Only if they end too soon does it read all commits. */
static bool trace_line(const Project *project, Line *line, Error *error)
{
    const LineageStart *start = &line->start;
    Commits commits;
    bool has_more = start->commit != NULL;
    for (size_t depth = FIRST_DEPTH; has_more; depth *= DEPTH_FACTOR) {
        bool is_enough;
        if (!commits_list_ancestors(project, start->commit, &start->claimed, depth, &commits, error))
            return false;
        line->lineage = lineage_trace(project->arena, &commits, start);
        if (!reaches_far_enough(project, line, &is_enough, error))
            return false;
        if (is_enough)
            return true;
        has_more = line->lineage.line.count > depth;
    }
    if (!commits_list(project, &commits, error))
        return false;
    line->lineage = lineage_trace(project->arena, &commits, start);
    return true;
}

bool basis_trace(const Call *call, const Provenance *provenance, const RunIds *candidate, Line *line,
                 Error *error)
{
    const Origin *origin = &provenance->origin;
    *line = (Line){0};
    line->start = (LineageStart){
        .commit = origin->base_commit,
        .latest_time = provenance->ancestry.time ? provenance->ancestry.time : origin->commit_time,
        .branch = origin->base_branch,
        .claimed = provenance->ancestry,
    };
    if (origin->kind == RUN_BASE &&
        (!origin->base_commit || text_equal(origin->base_commit, origin->commit))) {
        line->start.commit = origin->commit;
        line->start.excludes_commit = true;
    }
    return (candidate->count == 0 || runs_find_subject(&call->project, candidate, &line->subject, error)) &&
           trace_line(&call->project, line, error);
}

bool basis_config(const Call *call, const Provenance *provenance, StoredConfig *config, Error *error)
{
    /* A branch's own run is read as that branch's earlier ones were, this commit's included. */
    Provenance before = *provenance;
    if (before.origin.kind == RUN_BASE) {
        before.origin.kind = RUN_PR;
        before.origin.base_commit = before.origin.commit;
        before.origin.base_branch = before.origin.branch;
    }
    Line line;
    return basis_trace(call, &before, &(RunIds){0}, &line, error) &&
           project_nearest_config(&call->project, &line.lineage.commits, config, error);
}

static int64_t days_since(Timestamp time)
{
    return (timestamp_now() - time) / TIMESTAMP_SECOND / (24 * 3600);
}

/* Says what was assumed in choosing the history, whenever ancestry alone did not settle it. */
static void explain_history(Arena *arena, const Line *line, Basis *basis)
{
    const Lineage *lineage = &line->lineage;
    const LineageStart *start = &line->start;
    const char *branch = text_or(lineage->branch, "the branch");
    const char *newest = basis->runs.items[basis->runs.count - 1].origin.commit;
    const char *shown = commit_abbreviate(arena, newest);
    Strings ancestors = {lineage->commits.items, lineage->by_ancestry};

    if (!start->commit) {
        notes_add(arena, &basis->notes,
                  "no base commit is known, so the history is that of %s up to %s, its newest by commit time",
                  branch, shown);
        return;
    }
    if (!start->excludes_commit && !text_equal(newest, start->commit))
        notes_add(arena, &basis->notes,
                  "the base commit %s has no run to compare with; the history ends at %s",
                  commit_abbreviate(arena, start->commit), shown);
    if (!strings_contain(&ancestors, basis->runs.items[0].origin.commit))
        notes_add(arena, &basis->notes, "commits of %s whose ancestry is unknown were ordered by commit time",
                  branch);
}

static bool offer_baseline(const Call *call, const Line *line, const char *name, RunIds *offered,
                           Basis *basis, Error *error)
{
    Baseline baseline;
    bool is_latest = text_equal(name, "latest");
    bool ok = is_latest ? baselines_find_newest(&call->project, line->lineage.branch, &baseline, error)
                        : baselines_find_named(&call->project, name, &baseline, error);
    if (!ok)
        return false;
    *offered = baseline.runs;
    basis->baseline_id = baseline.id;
    if (baseline.id == 0)
        notes_add(call->arena, &basis->notes,
                  "there is no baseline yet; 'benchgate baseline refresh' makes one");
    else
        notes_add(call->arena, &basis->notes,
                  "judged against baseline %" PRId64 " (%s), made %" PRId64 " days ago at %s",
                  baseline.number, name, days_since(baseline.created_at),
                  commit_abbreviate(call->arena, baseline.commit));
    return true;
}

/* The usual cause of an empty history is a testbed that is spelled another way. */
static bool explain_no_history(const Call *call, const RunIds *offered, const RunIds *candidate, Basis *basis,
                               Error *error)
{
    Strings testbeds;
    if (offered->count == 0 || candidate->count == 0)
        return true;
    if (!runs_other_testbeds(&call->project, offered, candidate, &testbeds, error))
        return false;
    if (testbeds.count > 0)
        notes_add(call->arena, &basis->notes,
                  "the base has runs on '%s'; if that is the same hardware, give it as --testbed",
                  strings_join(call->arena, &testbeds, "', '"));
    return true;
}

bool basis_load(const Call *call, const Line *line, const char *against, Basis *basis, Error *error)
{
    const Project *project = &call->project;
    bool is_live = text_equal(against, "history");
    *basis = (Basis){0};
    RunIds offered;
    bool ok = is_live ? runs_recent(project, &line->lineage.commits, JUDGE_HISTORY_POINTS, &offered, error)
                      : offer_baseline(call, line, against, &offered, basis, error);
    if (!ok || !runs_that_bear(project, &offered, &line->subject, &basis->ids, error) ||
        !runs_load(project, &basis->ids, JUDGE_POINTS_WITHOUT_SAMPLES, &basis->runs, error))
        return false;
    if (basis->runs.count == 0)
        return explain_no_history(call, &offered, &line->subject.runs, basis, error);

    if (is_live)
        explain_history(call->arena, line, basis);
    int64_t age = days_since(basis->runs.items[basis->runs.count - 1].origin.time);
    if (age >= STALE_DAYS)
        notes_add(call->arena, &basis->notes,
                  "the newest run that this is compared with is %" PRId64 " days old", age);
    return true;
}
