#include "app/ops/policies.h"

static bool apply_parameters(const Call *call, Policy *policy, Error *error)
{
    int64_t max_runs = policy->max_runs;
    if (!arguments_integer(call->arena, &call->request->arguments, "max_runs", 1, POLICY_MOST_RUNS, &max_runs,
                           error))
        return false;
    policy->max_runs = (int)max_runs;
    return true;
}

bool policies_of_request(const Call *call, const Config *config, ChosenPolicy *chosen, Error *error)
{
    bool has_config = arguments_text(&call->request->arguments, "config_text") != NULL;
    *chosen = (ChosenPolicy){.policy = config->policy, .source = has_config ? CONFIG_FILE_NAME : "defaults"};
    return apply_parameters(call, &chosen->policy, error);
}

/* A closing job may have no checkout, and then the runs' config stands in for the request's. */
static bool find_proposal(const Call *call, const RunIds *candidate, StoredConfig *proposal, Error *error)
{
    *proposal = (StoredConfig){.text = arguments_raw(&call->request->arguments, "config_text")};
    if (proposal->text)
        return project_add_config(&call->project, proposal->text, &proposal->id, error);
    return project_config_of_runs(&call->project, candidate->items, candidate->count, proposal, error);
}

static bool require_history(const Call *call, const Policy *policy, Error *error)
{
    const char *against = text_or(arguments_text(&call->request->arguments, "against"), policy->against);
    if (text_equal(against, "history"))
        return true;
    error_set(error, ERROR_NOT_FOUND, "there is no baseline named '%s'", against);
    return error_hint(error, "this version judges only against 'history'");
}

bool policies_of_base(const Call *call, const Strings *ancestors, const RunIds *candidate,
                      ChosenPolicy *chosen, Notes *notes, Error *error)
{
    Arena *arena = call->arena;
    StoredConfig base;
    StoredConfig proposal;
    if (!project_nearest_config(&call->project, ancestors, &base, error) ||
        !find_proposal(call, candidate, &proposal, error))
        return false;

    *chosen = (ChosenPolicy){.source = "defaults", .proposed_config_id = proposal.id};
    if (!text_is_empty(base.text)) {
        chosen->source =
            text_format(arena, "%s at %s", CONFIG_FILE_NAME, commit_abbreviate(arena, base.commit));
        chosen->config_id = base.id;
    }
    Config config;
    if (!config_parse(arena, chosen->source, base.text, &config, error))
        return false;
    chosen->policy = config.policy;

    if (proposal.text && !text_equal(proposal.text, text_or(base.text, ""))) {
        if (!config_parse(arena, CONFIG_FILE_NAME, proposal.text, &config, error))
            return false;
        policy_tighten(arena, &chosen->policy, &config.policy, notes);
    }

    Policy asked = chosen->policy;
    if (!apply_parameters(call, &asked, error))
        return false;
    if (asked.max_runs > chosen->policy.max_runs)
        notes_add(arena, notes,
                  "--max-runs %d is ignored: the policy allows %d, and a flag can only tighten it",
                  asked.max_runs, chosen->policy.max_runs);
    else
        chosen->policy.max_runs = asked.max_runs;
    return require_history(call, &chosen->policy, error);
}
