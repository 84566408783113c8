#include "app/cli/output/verdict_output.h"
#include "app/cli/upload/job.h"
#include "app/ops/publish.h"
#include "lib/sys/process.h"

typedef struct {
    AcceptorOptions acceptor;
    SubjectOptions subject;
    ReportOptions report;
    HostOptions host;
} AcceptOptions;

static const Option ACCEPT_OPTIONS[] = {
    {.group = ACCEPTOR_OPTIONS, .offset = offsetof(AcceptOptions, acceptor)},
    {.group = SUBJECT_OPTIONS, .offset = offsetof(AcceptOptions, subject)},
    {.group = REPORT_OPTIONS, .offset = offsetof(AcceptOptions, report)},
    {.group = PUBLISH_OPTIONS, .offset = offsetof(AcceptOptions, host)},
    {.size = sizeof(AcceptOptions)},
};

/* With no flag to say whose regression is meant, it is that of the PR or the commit at hand. */
static bool detect_subject(Invocation *invocation, const AcceptOptions *options, SubjectOptions *subject,
                           bool *comment, Error *error)
{
    if (subject->pr != OPTION_NOT_GIVEN || subject->commit || subject->head_commit)
        return true;
    const RunOptions run = {.subject = *subject};
    Job job;
    verdict_note_outputs(invocation, &options->report);
    if (!job_detect(invocation, &run, &options->host, true, &job, error))
        return false;
    job_set_apart_if_edited(&job);
    origin_to_options(invocation->arena, &job.reported, subject, &(OriginOptions){0});
    *comment = job.comment;
    return true;
}

static bool command_accept(Invocation *invocation, Error *error)
{
    Arena *arena = invocation->arena;
    const AcceptOptions *options = invocation->options;
    AcceptParameters parameters = {.acceptor = options->acceptor, .subject = options->subject};
    parameters.acceptor.by = text_or(options->acceptor.by, process_user_name(arena));
    if (invocation->line.operands.count > 0)
        parameters.acceptor.reason = text_or(strings_join(arena, &invocation->line.operands, " "), NULL);

    bool comment = options->host.comment;
    PostingPlan posting;
    if (!detect_subject(invocation, options, &parameters.subject, &comment, error) ||
        !verdict_plan_posting(invocation, &options->host, comment, &posting, error))
        return false;
    parameters.comment = posting.server_posts;

    Verdict verdict;
    if (!client_accept(&invocation->client, &parameters, &verdict, error))
        return false;
    publish_link_page(arena, posting.dashboard, &verdict);
    bool was_shown = verdict_output(invocation, &options->report, &verdict, error);
    verdict_post(invocation, &posting, &verdict, NULL);
    invocation->exit_code = 0;
    return was_shown;
}

const Command COMMAND_ACCEPT = {
    .name = "accept",
    .operands = "[REASON]",
    .options = ACCEPT_OPTIONS,
    .data = DATA_ANYWHERE,
    .run = command_accept,
    .summary = "accept a PR's regressions, up to the size that they have now",
    .details = "Covers what the newest check found, on this commit and the PR's later ones.\n"
               "\n"
               "  benchgate accept --pr 42 --reason 'the fix for NaN costs 4%' --comment\n",
};
