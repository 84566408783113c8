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

static bool apply_proposals(const Call *call, const char *commit, const StoredConfig *base,
                            const Config *base_config, ChosenPolicy *chosen, Notes *notes, Error *error)
{
    Arena *arena = call->arena;
    const char *own_text = arguments_raw(&call->request->arguments, "config_text");
    Strings texts = {0};
    if (!project_configs_of_commit(&call->project, commit, &texts, error))
        return false;
    if (own_text && !strings_contain(&texts, own_text))
        strings_add(arena, &texts, own_text);

    for (size_t i = 0; i < texts.count; i++) {
        Config proposed;
        if (text_equal(texts.items[i], text_or(base->text, "")))
            continue;
        if (!config_parse(arena, CONFIG_FILE_NAME, texts.items[i], &proposed, error))
            return false;
        policy_tighten(arena, &chosen->policy, &proposed.policy, notes);
        if (base->text && !text_equal(proposed.reading_text, base_config->reading_text))
            notes_add(arena, notes,
                      "this commit changes `read` or `testbed` in " CONFIG_FILE_NAME
                      "; that applies once it is merged, unless its results cannot be read without it");
    }
    const char *newest = own_text || texts.count == 0 ? own_text : texts.items[texts.count - 1];
    return !newest || project_add_config(&call->project, newest, &chosen->proposed_config_id, error);
}

static bool apply_flags(const Call *call, bool base_has_config, ChosenPolicy *chosen, Notes *notes,
                        Error *error)
{
    Policy *policy = &chosen->policy;
    Policy asked = *policy;
    if (!apply_parameters(call, &asked, error))
        return false;
    if (asked.max_runs > policy->max_runs) {
        notes_add(call->arena, notes,
                  "--max-runs %d is ignored: the policy allows %d, and a flag can only tighten it",
                  asked.max_runs, policy->max_runs);
    } else if (arguments_text(&call->request->arguments, "max_runs")) {
        policy->max_runs = asked.max_runs;
        chosen->base_max_runs = base_has_config ? chosen->base_max_runs : asked.max_runs;
    }
    policy->against = text_or(arguments_text(&call->request->arguments, "against"), policy->against);
    chosen->base_against = base_has_config ? chosen->base_against : policy->against;
    return true;
}

bool policies_of_base(const Call *call, const Strings *ancestors, const char *commit, ChosenPolicy *chosen,
                      Notes *notes, Error *error)
{
    StoredConfig base;
    if (!project_nearest_config(&call->project, ancestors, &base, error))
        return false;
    *chosen = (ChosenPolicy){.source = "defaults"};
    if (!text_is_empty(base.text)) {
        chosen->source = text_format(call->arena, "%s at %s", CONFIG_FILE_NAME,
                                     commit_abbreviate(call->arena, base.commit));
        chosen->config_id = base.id;
    }
    Config config;
    if (!config_parse(call->arena, chosen->source, base.text, &config, error))
        return false;
    chosen->policy = config.policy;
    chosen->base_max_runs = config.policy.max_runs;
    chosen->base_against = config.policy.against;
    return apply_proposals(call, commit, &base, &config, chosen, notes, error) &&
           apply_flags(call, chosen->config_id != 0, chosen, notes, error);
}
