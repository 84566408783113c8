#include <inttypes.h>

#include "app/ops/check/acceptances.h"
#include "app/ops/check/check.h"
#include "app/ops/check/server_host.h"
#include "app/ops/operations.h"
#include "lib/base/json_writer.h"
#include "reports/report.h"
#include "store/checks/checks.h"

static const Option ACCEPT_PARAMETERS[] = {
    {.group = ACCEPTOR_OPTIONS, .offset = offsetof(AcceptParameters, acceptor)},
    {.group = SUBJECT_OPTIONS, .offset = offsetof(AcceptParameters, subject)},
    {.group = COMMENT_OPTION, .offset = offsetof(AcceptParameters, comment)},
    {.size = sizeof(AcceptParameters)},
};

static const Option CONFIRM_PARAMETERS[] = {
    {.group = SUBJECT_OPTIONS, .offset = offsetof(ConfirmParameters, subject)},
    {.group = DIRECTIVES_OPTION, .offset = offsetof(ConfirmParameters, directives)},
    {.size = sizeof(ConfirmParameters)},
};

static bool resolve_subject(const Call *call, const SubjectOptions *options, ReportedOrigin *subject,
                            Error *error)
{
    return origin_from_options(call->arena, options, &(OriginOptions){0}, true, subject, error) &&
           call_resolve_origin(call, subject, error);
}

static bool find_check(const Call *call, const SubjectOptions *options, CheckSummary *check, Error *error)
{
    ReportedOrigin subject;
    if (!resolve_subject(call, options, &subject, error))
        return false;
    int64_t pr = subject.origin.pr;
    const char *commit = subject.origin.head_commit;
    if (pr == 0 && !commit) {
        error_set(error, ERROR_USAGE, "cannot tell whose regression to accept");
        return error_hint(error, "give --pr or --commit");
    }
    if (!checks_find_newest(&call->project, pr, commit, 0, check, error))
        return false;
    if (check->id != 0)
        return true;
    const char *name = commit ? text_format(call->arena, "the commit '%s'", commit)
                              : text_format(call->arena, "PR %" PRId64, pr);
    error_set(error, ERROR_NOT_FOUND, "%s has no check in the project '%s'", name, call->project.name);
    return error_hint(error,
                      "only what a check has found can be accepted; look at --pr, --commit and --project");
}

static bool require_findings(const Call *call, const CheckSummary *check, Error *error)
{
    SeriesVerdicts findings;
    if (!checks_findings(&call->project, check->id, &findings, error))
        return false;
    if (findings.count > 0)
        return true;
    error_set(error, ERROR_CONFLICT, "the newest check of '%s' says '%s', and has no series to accept",
              commit_abbreviate(call->arena, check->commit), check->verdict);
    return error_hint(error, "regressed, suspect, failed and missing series can be accepted, and a new "
                             "testbed; --commit names another commit");
}

static bool accept_and_check(const Call *call, const AcceptParameters *parameters, Verdict *verdict,
                             Error *error)
{
    StoredAcceptance acceptance = {.reason = parameters->acceptor.reason};
    CheckSummary check = {0};
    if (!call_acceptor(call, &parameters->acceptor, &acceptance.by, error) ||
        !find_check(call, &parameters->subject, &check, error) || !require_findings(call, &check, error))
        return false;

    acceptance.check_id = check.id;
    CheckRequest again = {.comment = parameters->comment};
    again.reported.origin = (Origin){
        .kind = check.is_of_base_runs ? RUN_BASE : RUN_PR,
        .commit = check.commit,
        .head_commit = check.commit,
        .pr = check.pr,
    };
    return checks_lock_commit(&call->project, check.commit, error) &&
           acceptances_add(&call->project, &acceptance, NULL, error) &&
           check_commit(call, &again, &(PrRequests){.is_of_commit = true}, verdict, error);
}

bool accept_typed(Call *call, Error *error)
{
    const TypedCall *typed = call->parameters;
    return options_check(call->arena, ACCEPT_PARAMETERS, typed->request, error) &&
           accept_and_check(call, typed->request, typed->reply, error);
}

static bool op_accept(Call *call, Error *error)
{
    Verdict verdict;
    if (!accept_and_check(call, call->parameters, &verdict, error))
        return false;
    call->response->has_created = true;
    report_json(&call->response->body, &verdict);
    return true;
}

const Operation OP_ACCEPT = {
    .name = "accept",
    .scope = SCOPE_WRITE,
    .writes = true,
    .method = "POST",
    .resource = "acceptances",
    .parameters = ACCEPT_PARAMETERS,
    .run = op_accept,
    .summary = "Accept what the newest check of a PR or commit found, and judge it again.",
    .reply = "Verdict",
};

static bool op_confirm(Call *call, Error *error)
{
    const ConfirmParameters *parameters = call->parameters;
    ReportedOrigin subject;
    const Directives *reported;
    PrRequests requests;
    Acceptances added = {0};
    if (!resolve_subject(call, &parameters->subject, &subject, error) ||
        !directives_decode(call->arena, parameters->directives, &reported, error) ||
        !directives_gather(call, &subject.origin, reported, &requests, error) ||
        !acceptances_load_requested(call, &subject.origin, &requests, &added, error) ||
        !acceptances_save(call, &added, error))
        return false;
    JsonWriter json = json_begin_document(&call->response->body, 0);
    json_write_count(&json, "confirmed", added.count);
    json_end_document(&json);
    return true;
}

const Operation OP_CONFIRM = {
    .name = "confirm",
    .scope = SCOPE_WRITE,
    .writes = true,
    .method = "POST",
    .resource = "directives",
    .parameters = CONFIRM_PARAMETERS,
    .run = op_confirm,
    .summary = "Store a PR's accept comments, which a job with the scope pr could apply but not store.",
    .reply = "Confirmed",
};
