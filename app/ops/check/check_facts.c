#include "app/ops/check/check_facts.h"

#include "app/api/reading.h"
#include "app/ops/check/acceptances.h"
#include "gate/builds.h"
#include "gate/coverage/coverage.h"
#include "gate/gate.h"
#include "regress/stats/params.h"
#include "store/results/runs_load.h"

/* How many PRs show which testbeds are usual. */
enum {
    RECENT_PRS = 10
};

/* What is stored of the commit itself. */
typedef struct {
    CheckExpectations expected;
    Strings config_texts;
    Ancestry ancestry;
    Runs origins;
} StoredCommit;

static bool load_commit(const Call *call, const char *commit, LoadedCheck *check, StoredCommit *stored,
                        Error *error)
{
    const Project *project = &call->project;
    const bool of_base_runs = check->inputs.is_of_base_runs;
    Batch batch = project_batch(project);
    checks_ask_lock_commit(project, &batch, commit);
    runs_ask_origins_of_commit(project, &batch, commit, of_base_runs, &stored->origins);
    if (!of_base_runs)
        commits_ask_pr_ancestry(project, &batch, commit, &stored->ancestry);
    checks_ask_expectations(project, &batch, commit, of_base_runs, &stored->expected);
    checks_ask_standing_failures(project, &batch, commit, of_base_runs, &check->facts.standing);
    project_ask_configs_of_commit(project, &batch, commit, &stored->config_texts);
    if (!batch_run(&batch, error))
        return false;

    RunIds *ids = &check->inputs.runs;
    for (size_t i = 0; i < stored->origins.count; i++)
        ARRAY_APPEND(call->arena, ids->items, ids->count, stored->origins.items[i].id);
    return true;
}

/* Runs are judged against the base of the newest, whatever a job that measured nothing says. */
static void complete_origin(ReportedOrigin *reported, const Runs *runs, const Ancestry *ancestry)
{
    Origin *origin = &reported->origin;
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
        reported->ancestry = *ancestry;
    }
}

/* What a commit's check was told to expect binds later ones, or dropping a flag would turn it green. */
static bool apply_expectations(const Call *call, const CheckOptions *options, CheckExpectations expected,
                               LoadedCheck *check, Error *error)
{
    CheckFacts *facts = &check->facts;
    CheckInputs *inputs = &check->inputs;
    Strings suites = text_split(call->arena, strings_join(call->arena, &options->expect, ","), ',');
    for (size_t i = 0; i < suites.count; i++) {
        const char *suite = text_trim(call->arena, suites.items[i]);
        if (*suite && !strings_contain(&expected.suites, suite))
            strings_add(call->arena, &expected.suites, suite);
    }
    inputs->golden = options->judging.golden_text;
    if (inputs->golden)
        strings_add(call->arena, &expected.golden, inputs->golden);
    facts->was_checked = expected.was_checked;
    facts->expected_suites = inputs->expected_suites = expected.suites;
    facts->is_final = options->final;
    facts->was_final = expected.is_final;
    facts->final_run_id = expected.final_run_id;
    inputs->is_final = builds_are_final(call->arena, facts);
    return reading_golden(call->arena, &expected.golden, &facts->golden, error);
}

static bool parse_proposals(ConfigCache *configs, const Strings *texts, const Config *base,
                            PolicyFacts *facts, Error *error)
{
    ProposedPolicy *proposed = arena_array(configs->arena, texts->count, sizeof *proposed);
    facts->proposed = proposed;
    for (size_t i = 0; i < texts->count; i++) {
        const Config *config;
        if (text_equal(texts->items[i], text_or(base->text, "")))
            continue;
        if (!config_parse(configs, CONFIG_FILE_NAME, texts->items[i], &config, error))
            return false;
        bool changes_reading = base->text && !text_equal(config->reading_text, base->reading_text);
        proposed[facts->proposed_count++] = (ProposedPolicy){config->policy, changes_reading};
    }
    return true;
}

/* The base's policy, and those that came with this request and with the commit's runs and earlier checks. */
static bool parse_policies(const Call *call, const CheckRequest *request, Strings texts, LoadedCheck *check,
                           Error *error)
{
    Arena *arena = call->arena;
    const StoredConfig stored = check->search.config;
    const char *own_text = request->config_text;
    if (own_text && !strings_contain(&texts, own_text))
        strings_add(arena, &texts, own_text);
    check->inputs.proposed_config = own_text || texts.count == 0 ? own_text : texts.items[texts.count - 1];

    PolicyFacts *facts = &check->facts.policy;
    *facts = (PolicyFacts){
        .source = "defaults",
        .is_binding = !text_is_empty(stored.text),
        .max_runs = (int)request->options.judging.policy.max_runs,
        .against = request->options.against,
    };
    if (facts->is_binding) {
        check->inputs.config_id = stored.id;
        facts->source =
            text_format(arena, "%s at %s", CONFIG_FILE_NAME, commit_abbreviate(arena, stored.commit));
    }
    const Config *base;
    if (!config_parse(call->session.configs, facts->source, stored.text, &base, error))
        return false;
    facts->base = base->policy;
    return parse_proposals(call->session.configs, &texts, base, facts, error);
}

static bool choose_bases(const Call *call, LoadedCheck *check, BaseChoice *choices, Error *error)
{
    CheckFacts *facts = &check->facts;
    if (check->inputs.is_final && !check->inputs.is_of_base_runs &&
        !checks_recent_pr_suites(&call->project, &facts->origin, RECENT_PRS, &facts->pr_suites, error))
        return false;

    const PrSuites absent = testbeds_absent(call->arena, facts);
    const PolicyChoice choice = policy_choose(call->arena, &facts->policy);
    facts->bases[0].against = choice.policy.against;
    facts->bases[1].against = choice.base_way.against;
    facts->base_count = text_equal(choice.policy.against, choice.base_way.against) ? 1 : 2;
    for (size_t i = 0; i < facts->base_count; i++) {
        if (!history_search_choose(call, &check->search, &absent, &facts->bases[i], &choices[i], error))
            return false;
    }
    return true;
}

static void ask_reference(const Call *call, Batch *batch, LoadedCheck *check)
{
    const Baseline *baseline = &check->search.reference;
    if (baseline->id == 0)
        return;
    SeriesLevels *levels = arena_alloc(call->arena, sizeof *levels);
    check->facts.reference = levels;
    check->facts.reference_name = baselines_describe(call->arena, baseline);
    baselines_ask_levels(&call->project, batch, baseline, &check->search.series, levels);
}

/* The bases' runs, the levels that drift is measured from, and the acceptances since those runs began. */
static bool load_past(const Call *call, const RunLoader *candidate, LoadedCheck *check, Error *error)
{
    const Project *project = &call->project;
    CheckFacts *facts = &check->facts;
    BaseChoice choices[ARRAY_COUNT(facts->bases)];
    if (!choose_bases(call, check, choices, error))
        return false;

    Timestamp start = 0;
    const size_t count = facts->base_count;
    for (const BaseChoice *choice = choices; choice < choices + count; choice++) {
        if (choice->start != 0 && (start == 0 || choice->start < start))
            start = choice->start;
    }

    /* The values come last. While it is still sending, libpq holds all that arrives a second time. */
    Batch batch = project_batch(project);
    StoredAcceptances acceptances;
    acceptances_ask(call, &batch, facts, start, &acceptances);
    ask_reference(call, &batch, check);
    RunLoader *loaders[ARRAY_COUNT(facts->bases)];
    for (size_t i = 0; i < count; i++) {
        const BaseChoice *choice = &choices[i];
        if (choice->runs.count < choice->offered.count)
            runs_ask_other_testbeds(project, &batch, &choice->offered, &choice->runs,
                                    &facts->bases[i].other_testbeds);
        loaders[i] = runs_ask_history(project, &batch, &choice->runs, STATS_FEW_POINTS, candidate);
    }
    if (!batch_run(&batch, error))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (!runs_finish(loaders[i], &facts->bases[i].runs, error))
            return false;
    }
    return acceptances_load(call, &acceptances, facts, error);
}

bool check_facts_load(const Call *call, const CheckRequest *request, const PrRequests *requests,
                      LoadedCheck *check, Error *error)
{
    ReportedOrigin reported = request->reported;
    *check = (LoadedCheck){.inputs.is_of_base_runs = reported.origin.kind == RUN_BASE};
    CheckFacts *facts = &check->facts;
    StoredCommit stored = {0};
    if (!load_commit(call, reported.origin.head_commit, check, &stored, error))
        return false;
    complete_origin(&reported, &stored.origins, &stored.ancestry);

    Batch batch = project_batch(&call->project);
    RunLoader *candidate = runs_ask_whole(&call->project, &batch, &check->inputs.runs);
    runs_ask_candidate_series(&call->project, &batch, &check->inputs.runs, runs_series(candidate),
                              &check->search.series);
    if (!history_search_run(call, &batch, &reported, &check->search, error) ||
        !runs_finish(candidate, &facts->candidate, error))
        return false;

    facts->project = call->project.name;
    facts->origin = reported.origin;
    facts->will_rerun = request->options.judging.will_rerun;
    facts->start = &check->search.start;
    facts->chain = check->search.chain;
    facts->merges = reported.ancestry.merges;
    facts->requests = *requests;
    facts->now = timestamp_now();
    return apply_expectations(call, &request->options, stored.expected, check, error) &&
           parse_policies(call, request, stored.config_texts, check, error) &&
           load_past(call, candidate, check, error);
}
