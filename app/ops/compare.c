#include "app/ops/handlers.h"
#include "app/ops/policies.h"
#include "app/ops/request_files.h"
#include "regress/judge.h"
#include "reports/report.h"

/* The Nth paired run goes with the Nth run of the candidate. */
static bool add_candidate_runs(Call *call, const InputFiles *files, const ReadOptions *options, RunKind kind,
                               Runs *candidate, Error *error)
{
    size_t first = candidate->count;
    if (!request_read_each(call->arena, files, options, candidate, &call->response->warnings, error))
        return false;
    for (size_t i = first; i < candidate->count; i++) {
        candidate->items[i].origin.kind = kind;
        candidate->items[i].origin.rerun = (int)(i - first);
    }
    return true;
}

bool op_compare(Call *call, Error *error)
{
    Arena *arena = call->arena;
    const Request *request = call->request;
    Config config;
    ReadOptions options;
    ChosenPolicy chosen;
    if (!request_config(arena, request, &config, error) ||
        !request_read_options(arena, request, &config, &options, error) ||
        !policies_of_request(call, &config, &chosen, error))
        return false;

    /* The outputs to digest are the candidate's. */
    ReadOptions base_options = options;
    base_options.digests = (InputFiles){0};

    Evidence evidence = {.policy = &chosen.policy};
    Strings golden = arguments_all(arena, &request->arguments, "golden_text");
    if (!request_read_each(arena, &request->files, &base_options, &evidence.history,
                           &call->response->warnings, error) ||
        !add_candidate_runs(call, &request->candidates, &options, RUN_PR, &evidence.candidate, error) ||
        !add_candidate_runs(call, &request->paired, &base_options, RUN_PAIRED, &evidence.candidate, error) ||
        !request_read_golden(arena, &golden, &evidence.golden, error))
        return false;

    Verdict verdict;
    judge(arena, &evidence, &verdict);
    verdict.policy_source = chosen.source;
    report_json(&call->response->body, &verdict);
    return true;
}
