#include "app/ops/judgement.h"

#include "app/ops/basis.h"
#include "app/ops/policies.h"
#include "app/ops/request_files.h"
#include "app/ops/server_host.h"
#include "app/ops/waivers.h"
#include "reports/report.h"
#include "reports/summary.h"
#include "store/checks.h"

/* One check, as it is put together. */
typedef struct {
    const Call *call;
    Provenance provenance;
    Evidence evidence;
    CheckGrounds grounds;
    Line line;
    ChosenPolicy chosen;
    Waivers waivers;
    Notes notes;
    bool awaits_first_run;
} Judgement;

typedef struct {
    Basis basis;
    Verdict verdict;
} Opinion;

/* Runs are judged against the base of the newest, whatever a job that measured nothing says. */
static bool gather_candidate(Judgement *judgement, Error *error)
{
    const Project *project = &judgement->call->project;
    Origin *origin = &judgement->provenance.origin;
    Runs *runs = &judgement->evidence.candidate;
    if (!runs_of_commit(project, origin->head_commit, origin->kind == RUN_BASE, &judgement->grounds.runs,
                        error) ||
        !runs_load(project, &judgement->grounds.runs, SIZE_MAX, runs, error))
        return false;

    bool has_base = false;
    for (size_t i = runs->count; i-- > 0;) {
        const Run *run = &runs->items[i];
        origin->base_branch = text_or(origin->base_branch, run->origin.base_branch);
        origin->pr = origin->pr ? origin->pr : run->origin.pr;
        origin->commit_time = origin->commit_time ? origin->commit_time : run->origin.commit_time;
        if (has_base || !run->origin.base_commit)
            continue;
        has_base = true;
        origin->base_commit = run->origin.base_commit;
        origin->base_branch = text_or(run->origin.base_branch, origin->base_branch);
        if (!commits_find_claim(project, run->id, &judgement->provenance.ancestry, error))
            return false;
    }
    return true;
}

/* What a commit's check was told to expect binds later ones, or dropping a flag would turn it green. */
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

static bool require_something_to_judge(Judgement *judgement, Error *error)
{
    Evidence *evidence = &judgement->evidence;
    const char *commit = judgement->provenance.origin.head_commit;
    if (evidence->candidate.count > 0 || evidence->expected_suites.count > 0 ||
        judgement->chosen.policy.expect.count > 0 || directives_find_skip(&judgement->waivers))
        return true;

    /* An earlier check without runs was a skip. An error now would leave its green status standing. */
    CheckSummary earlier;
    if (!checks_find_newest(&judgement->call->project, 0, commit, 0, &earlier, error))
        return false;
    bool was_checked = earlier.id != 0 && earlier.is_of_base_runs == judgement->grounds.is_of_base_runs;
    judgement->awaits_first_run = was_checked && !evidence->is_final;
    if (was_checked)
        return true;
    error_set(error, ERROR_NOT_FOUND, "there are no results of the commit '%s' in the project '%s'", commit,
              judgement->call->project.name);
    return error_hint(error, "give its result files, or check --commit, --pr and --project");
}

/* A commit that was checked as a branch's, before its PR was opened, belongs to the first PR that has it. */
static int64_t first_pr_of(const Judgement *judgement)
{
    const Runs *runs = &judgement->evidence.candidate;
    if (!judgement->waivers.is_of_commit)
        return runs->count > 0 ? runs->items[0].origin.pr : 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->items[i].origin.pr != 0)
            return runs->items[i].origin.pr;
    }
    return judgement->provenance.origin.pr;
}

/* A failure is waived on the PR that it was found in. Naming another PR must not borrow its waivers. */
static void keep_to_own_pr(Judgement *judgement, Provenance *provenance)
{
    const Evidence *evidence = &judgement->evidence;
    int64_t first_pr = first_pr_of(judgement);
    if (evidence->standing_count == 0 || first_pr == provenance->origin.pr)
        return;
    provenance->origin.pr = first_pr;
    judgement->waivers.directives = (Directives){0};
    notes_add(judgement->call->arena, &judgement->notes,
              "this commit first failed outside this PR; accept it with 'benchgate accept --commit', or push "
              "again");
}

static bool judge_on(Judgement *judgement, const Policy *policy, const Run *golden, Opinion *opinion,
                     Error *error)
{
    const Call *call = judgement->call;
    Evidence evidence = judgement->evidence;
    Provenance provenance = judgement->provenance;
    keep_to_own_pr(judgement, &provenance);
    if (!basis_load(call, &judgement->line, policy->against, &opinion->basis, error))
        return false;
    evidence.history = opinion->basis.runs;
    evidence.policy = policy;
    evidence.golden = golden;
    evidence.is_first_use = !judgement->line.lineage.has_other_runs;
    if (!waivers_apply(call, &provenance, &judgement->line.lineage, &judgement->waivers, &evidence,
                       &judgement->notes, error))
        return false;
    judge(call->arena, &evidence, &opinion->verdict);
    return true;
}

/* A golden file, fewer runs or another baseline must not pass what the base's policy would stop. */
static bool form_opinion(Judgement *judgement, Opinion *opinion, Error *error)
{
    const ChosenPolicy *chosen = &judgement->chosen;
    const Run *golden = judgement->evidence.golden;
    if (!judge_on(judgement, &chosen->policy, golden, opinion, error))
        return false;
    Policy base = chosen->policy;
    base.max_runs = chosen->base_max_runs;
    base.against = chosen->base_against;
    if (opinion->verdict.outcome == OUTCOME_FAIL || (!golden && policy_equal(&base, &chosen->policy)))
        return true;

    Opinion second;
    if (!judge_on(judgement, &base, NULL, &second, error))
        return false;
    const Verdict *stricter = &second.verdict;
    bool objects = verdict_count(stricter, STATUS_REGRESSED) + verdict_count(stricter, STATUS_SUSPECT) > 0;
    if (objects && stricter->outcome < opinion->verdict.outcome) {
        *opinion = second;
        notes_add(judgement->call->arena, &judgement->notes,
                  "this is the verdict by the base branch's policy; --golden, --against and fewer runs "
                  "cannot loosen it");
    }
    return true;
}

static void describe(const Judgement *judgement, Opinion *opinion)
{
    Arena *arena = judgement->call->arena;
    const Origin *origin = &judgement->provenance.origin;
    const Runs *history = &opinion->basis.runs;
    Verdict *verdict = &opinion->verdict;
    verdict->project = judgement->call->project.name;
    verdict->commit = origin->head_commit;
    verdict->base_commit = origin->base_commit;
    verdict->base_branch = text_or(origin->base_branch, judgement->line.lineage.branch);
    bool has_live_history = history->count > 0 && opinion->basis.baseline_id == 0;
    verdict->history_commit = has_live_history ? history->items[history->count - 1].origin.commit : NULL;
    verdict->policy_source = judgement->chosen.source;
    verdict->pr = origin->pr;
    notes_add_all(arena, &verdict->notes, &opinion->basis.notes);
    notes_add_all(arena, &verdict->notes, &judgement->notes);
    notes_add_all(arena, &verdict->notes, &judgement->waivers.notes);
    if (!judgement->line.lineage.has_other_runs)
        notes_add(arena, &verdict->notes, "the project '%s' has no history yet", verdict->project);
    if (judgement->awaits_first_run) {
        verdict->outcome = OUTCOME_PENDING;
        verdict->exit_code = 0;
        strings_add(arena, &verdict->awaited, "this commit's first run");
    }
}

static void apply_skip(Judgement *judgement, Verdict *verdict)
{
    Arena *arena = judgement->call->arena;
    const Directive *skip = directives_find_skip(&judgement->waivers);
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
    Judgement judgement = {.call = call, .provenance = *provenance, .waivers = *waivers};
    const Origin *origin = &judgement.provenance.origin;
    CheckGrounds *grounds = &judgement.grounds;
    grounds->is_of_base_runs = origin->kind == RUN_BASE;
    grounds->engine_version = JUDGE_ENGINE_VERSION;

    Opinion opinion;
    if (!gather_candidate(&judgement, error) || !gather_expectations(&judgement, error) ||
        !basis_trace(call, &judgement.provenance, &grounds->runs, &judgement.line, error) ||
        !policies_of_base(call, &judgement.line.lineage.commits, origin->head_commit, &judgement.chosen,
                          &judgement.notes, error) ||
        !require_something_to_judge(&judgement, error) || !form_opinion(&judgement, &opinion, error))
        return false;

    grounds->history = opinion.basis.ids;
    grounds->baseline_id = opinion.basis.baseline_id;
    grounds->config_id = judgement.chosen.config_id;
    grounds->proposed_config_id = judgement.chosen.proposed_config_id;
    describe(&judgement, &opinion);
    apply_skip(&judgement, &opinion.verdict);
    grounds->summary = report_headline(call->arena, &opinion.verdict);
    grounds->next_step = summary_next_step(call->arena, &opinion.verdict, origin->pr != 0);
    if (!checks_add(&call->project, &opinion.verdict, grounds, error))
        return false;
    report_json(&call->response->body, &opinion.verdict);
    return server_host_queue(call, &opinion.verdict, origin->branch, error);
}
