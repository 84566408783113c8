#include "app/ops/basis.h"

#include <inttypes.h>

#include "regress/judge.h"
#include "store/baselines.h"

enum {
    STALE_DAYS = 7
};

bool basis_trace(const Call *call, const Provenance *provenance, Line *line, Error *error)
{
    const Origin *origin = &provenance->origin;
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
    Commits commits;
    if (!commits_list(&call->project, &commits, error))
        return false;
    line->lineage = lineage_trace(call->arena, &commits, &line->start);
    return true;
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
    return basis_trace(call, &before, &line, error) &&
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

bool basis_load(const Call *call, const Line *line, const char *against, const RunIds *candidate,
                Basis *basis, Error *error)
{
    const Project *project = &call->project;
    bool is_live = text_equal(against, "history");
    *basis = (Basis){0};
    RunIds offered;
    bool ok = is_live ? runs_recent(project, &line->lineage.commits, JUDGE_HISTORY_POINTS, &offered, error)
                      : offer_baseline(call, line, against, &offered, basis, error);
    if (!ok || !runs_that_bear(project, &offered, candidate, &basis->ids, error) ||
        !runs_load(project, &basis->ids, JUDGE_POINTS_WITHOUT_SAMPLES, &basis->runs, error))
        return false;
    if (basis->runs.count == 0)
        return true;

    if (is_live)
        explain_history(call->arena, line, basis);
    int64_t age = days_since(basis->runs.items[basis->runs.count - 1].origin.time);
    if (age >= STALE_DAYS)
        notes_add(call->arena, &basis->notes,
                  "the newest run that this is compared with is %" PRId64 " days old", age);
    return true;
}
