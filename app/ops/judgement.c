#include "app/ops/judgement.h"

#include "app/ops/lineage.h"
#include "app/ops/policies.h"
#include "app/ops/request_files.h"
#include "app/ops/server_host.h"
#include "app/ops/waivers.h"
#include "reports/report.h"
#include "store/checks.h"

/* One check, as it is put together. */
typedef struct {
    const Call *call;
    Provenance provenance;
    Evidence evidence;
    CheckGrounds grounds;
    Lineage lineage;
    ChosenPolicy chosen;
    const Waivers *waivers;
    Notes notes;
    bool awaits_first_run;
} Judgement;

/* A closing job, or one that a comment started, knows less of the PR than its runs did. */
static bool gather_candidate(Judgement *judgement, Error *error)
{
    const Project *project = &judgement->call->project;
    Origin *origin = &judgement->provenance.origin;
    Runs *runs = &judgement->evidence.candidate;
    if (!runs_of_commit(project, origin->head_commit, origin->kind == RUN_BASE, &judgement->grounds.runs,
                        error) ||
        !runs_load(project, &judgement->grounds.runs, SIZE_MAX, runs, error))
        return false;

    for (size_t i = runs->count; i-- > 0;) {
        const Run *run = &runs->items[i];
        origin->base_branch = text_or(origin->base_branch, run->origin.base_branch);
        origin->pr = origin->pr ? origin->pr : run->origin.pr;
        origin->commit_time = origin->commit_time ? origin->commit_time : run->origin.commit_time;
        if (origin->base_commit || !run->origin.base_commit)
            continue;
        origin->base_commit = run->origin.base_commit;
        if (!commits_find_claim(project, run->id, &judgement->provenance.ancestry, error))
            return false;
    }
    return true;
}

/* What one check of a commit was told to expect binds the later ones, or leaving a flag out would turn it
 * green. */
static bool gather_expectations(Judgement *judgement, Error *error)
{
    const Call *call = judgement->call;
    const Arguments *arguments = &call->request->arguments;
    const char *commit = judgement->provenance.origin.head_commit;
    CheckGrounds *grounds = &judgement->grounds;
    Evidence *evidence = &judgement->evidence;
    Expectations expected;
    Findings standing;
    if (!checks_expectations(&call->project, commit, grounds->is_of_base_runs, &expected, error) ||
        !checks_standing_failures(&call->project, commit, grounds->is_of_base_runs, &standing, error))
        return false;

    Strings lists = arguments_all(call->arena, arguments, "expect");
    Strings suites = text_split(call->arena, strings_join(call->arena, &lists, ","), ',');
    for (size_t i = 0; i < suites.count; i++) {
        const char *suite = text_trim(call->arena, suites.items[i]);
        if (*suite && !strings_contain(&expected.suites, suite))
            strings_add(call->arena, &expected.suites, suite);
    }
    grounds->golden = arguments_text(arguments, "golden_text");
    if (grounds->golden)
        strings_add(call->arena, &expected.golden, grounds->golden);
    grounds->expected_suites = expected.suites;
    grounds->is_final = expected.is_final || arguments_switch(arguments, "final");

    evidence->expected_suites = grounds->expected_suites;
    evidence->is_final = grounds->is_final;
    evidence->standing = standing.items;
    evidence->standing_count = standing.count;
    return request_read_golden(call->arena, &expected.golden, &evidence->golden, error);
}

static LineageStart choose_start(const Provenance *provenance)
{
    const Origin *origin = &provenance->origin;
    LineageStart start = {
        .commit = origin->base_commit,
        .latest_time = provenance->ancestry.time ? provenance->ancestry.time : origin->commit_time,
        .branch = origin->base_branch,
        .claimed = provenance->ancestry,
    };
    if (origin->kind == RUN_BASE && (!start.commit || text_equal(start.commit, origin->commit))) {
        start.commit = origin->commit;
        start.excludes_commit = true;
    }
    return start;
}

/* Says what was assumed in choosing the history, whenever ancestry alone did not settle it. */
static void explain_history(Judgement *judgement, const LineageStart *start)
{
    Arena *arena = judgement->call->arena;
    const Lineage *lineage = &judgement->lineage;
    const Runs *history = &judgement->evidence.history;
    if (history->count == 0)
        return;
    const char *branch = text_or(lineage->branch, "the branch");
    const char *newest = history->items[history->count - 1].origin.commit;
    const char *shown = commit_abbreviate(arena, newest);
    Strings ancestors = {lineage->commits.items, lineage->by_ancestry};

    if (!start->commit) {
        notes_add(arena, &judgement->notes,
                  "no base commit is known, so the history is that of %s up to %s, its newest by commit time",
                  branch, shown);
        return;
    }
    if (!start->excludes_commit && !text_equal(newest, start->commit))
        notes_add(arena, &judgement->notes,
                  "the base commit %s has no run to compare with; the history ends at %s",
                  commit_abbreviate(arena, start->commit), shown);
    if (!strings_contain(&ancestors, history->items[0].origin.commit))
        notes_add(arena, &judgement->notes,
                  "commits of %s whose ancestry is unknown were ordered by commit time", branch);
}

static bool gather_history(Judgement *judgement, Error *error)
{
    const Project *project = &judgement->call->project;
    CheckGrounds *grounds = &judgement->grounds;
    Commits commits;
    if (!commits_list(project, &commits, error))
        return false;
    LineageStart start = choose_start(&judgement->provenance);
    judgement->lineage = lineage_trace(project->arena, &commits, &start);
    judgement->evidence.is_first_use = !judgement->lineage.has_any_run;

    if (!runs_of_history(project, &judgement->lineage.commits, &grounds->runs, JUDGE_HISTORY_POINTS,
                         &grounds->history, error) ||
        !runs_load(project, &grounds->history, JUDGE_POINTS_WITHOUT_SAMPLES, &judgement->evidence.history,
                   error))
        return false;
    explain_history(judgement, &start);
    return true;
}

static bool require_something_to_judge(Judgement *judgement, Error *error)
{
    Evidence *evidence = &judgement->evidence;
    const char *commit = judgement->provenance.origin.head_commit;
    if (evidence->candidate.count > 0 || evidence->expected_suites.count > 0 ||
        judgement->chosen.policy.expect.count > 0 || directives_find_skip(judgement->waivers))
        return true;

    /* An earlier check without runs was a skip. An error now would leave its green status standing. */
    CheckSummary earlier;
    if (!checks_find_newest(&judgement->call->project, 0, commit, 0, &earlier, error))
        return false;
    judgement->awaits_first_run = earlier.id != 0 && !evidence->is_final;
    if (earlier.id != 0)
        return true;
    error_set(error, ERROR_NOT_FOUND, "there are no results of the commit '%s' in the project '%s'", commit,
              judgement->call->project.name);
    return error_hint(error, "give its result files, or check --commit and --project");
}

static void describe(const Judgement *judgement, Verdict *verdict)
{
    const Origin *origin = &judgement->provenance.origin;
    const Runs *history = &judgement->evidence.history;
    verdict->project = judgement->call->project.name;
    verdict->commit = origin->head_commit;
    verdict->base_commit = origin->base_commit;
    verdict->base_branch = text_or(origin->base_branch, judgement->lineage.branch);
    verdict->history_commit = history->count > 0 ? history->items[history->count - 1].origin.commit : NULL;
    verdict->policy_source = judgement->chosen.source;
    verdict->pr = origin->pr;
    notes_add_all(judgement->call->arena, &verdict->notes, &judgement->notes);
    notes_add_all(judgement->call->arena, &verdict->notes, &judgement->waivers->notes);
}

static void apply_skip(Judgement *judgement, Verdict *verdict)
{
    Arena *arena = judgement->call->arena;
    const Directive *skip = directives_find_skip(judgement->waivers);
    if (!skip)
        return;
    Notes notes = {0};
    notes_add(arena, &notes, "skipped by %s: %s", skip->by, skip->reason);
    notes_add_all(arena, &notes, &verdict->notes);
    verdict->notes = notes;
    verdict->outcome = OUTCOME_SKIPPED;
    verdict->exit_code = 0;
    judgement->grounds.skipped_by = skip->by;
    judgement->grounds.skip_reason = skip->reason;
}

bool judgement_give(const Call *call, const Provenance *provenance, const Waivers *waivers, Error *error)
{
    Judgement judgement = {.call = call, .provenance = *provenance, .waivers = waivers};
    const Origin *origin = &judgement.provenance.origin;
    CheckGrounds *grounds = &judgement.grounds;
    grounds->is_of_base_runs = origin->kind == RUN_BASE;
    grounds->engine_version = JUDGE_ENGINE_VERSION;

    if (!checks_lock_commit(&call->project, origin->head_commit, error) ||
        !gather_candidate(&judgement, error) || !gather_expectations(&judgement, error) ||
        !gather_history(&judgement, error) ||
        !policies_of_base(call, &judgement.lineage.commits, &grounds->runs, &judgement.chosen,
                          &judgement.notes, error) ||
        !require_something_to_judge(&judgement, error) ||
        !waivers_apply(call, &judgement.provenance, &judgement.lineage, waivers, &judgement.evidence,
                       &judgement.notes, error))
        return false;

    judgement.evidence.policy = &judgement.chosen.policy;
    grounds->config_id = judgement.chosen.config_id;
    grounds->proposed_config_id = judgement.chosen.proposed_config_id;
    Verdict verdict;
    judge(call->arena, &judgement.evidence, &verdict);
    describe(&judgement, &verdict);
    if (judgement.awaits_first_run) {
        verdict.outcome = OUTCOME_PENDING;
        verdict.exit_code = 0;
        strings_add(call->arena, &verdict.awaited, "this commit's first run");
    }
    apply_skip(&judgement, &verdict);
    if (!checks_add(&call->project, &verdict, grounds, error))
        return false;
    report_json(&call->response->body, &verdict);
    return server_host_queue(call, &verdict, origin->branch, error);
}
