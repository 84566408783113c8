#include "app/cli/verdict_output.h"

#include "app/ops/verdict_read.h"
#include "app/workflows/console.h"
#include "lib/sys/file.h"
#include "reports/report.h"

/* GitHub takes 65,536 characters in a comment, and drops a step's summary that is over 1 MiB. */
enum {
    MARKDOWN_FILE_BYTES = 65000,
    JOB_SUMMARY_BYTES = 256 * 1024
};

bool verdict_fetch(Invocation *invocation, const char *operation, const Request *request, Verdict *verdict,
                   Error *error)
{
    Response response;
    return client_call(&invocation->client, operation, request, &response, error) &&
           verdict_read(invocation->arena, buffer_bytes(&response.body), verdict, error);
}

static void add_job_summary(const Invocation *invocation, const Verdict *verdict)
{
    if (!invocation->surroundings.summary_file)
        return;
    Buffer markdown = buffer_new(invocation->arena);
    report_markdown(&markdown, verdict, JOB_SUMMARY_BYTES);
    buffer_add_char(&markdown, '\n');
    Error error;
    if (!file_append(invocation->surroundings.summary_file, buffer_bytes(&markdown), &error))
        console_error_as_warning(&error);
}

static bool write_report_files(const Invocation *invocation, const Verdict *verdict, Error *error)
{
    Arena *arena = invocation->arena;
    const char *markdown_path = invocation_text(invocation, "markdown");
    const char *junit_path = invocation_text(invocation, "junit");
    Buffer markdown = buffer_new(arena);
    Buffer junit = buffer_new(arena);
    if (markdown_path)
        report_markdown(&markdown, verdict, MARKDOWN_FILE_BYTES);
    if (junit_path)
        report_junit(&junit, verdict);
    return (!markdown_path || file_write(arena, markdown_path, buffer_bytes(&markdown), error)) &&
           (!junit_path || file_write(arena, junit_path, buffer_bytes(&junit), error));
}

bool verdict_output(Invocation *invocation, const Verdict *verdict, Error *error)
{
    Buffer out = buffer_new(invocation->arena);
    TerminalStyle style = {.colour = console_has_colour(), .all_rows = invocation_switch(invocation, "all")};
    if (invocation_switch(invocation, "json")) {
        report_json(&out, verdict);
        buffer_add_char(&out, '\n');
    } else {
        report_terminal(&out, verdict, style);
    }
    console_print(buffer_bytes(&out));
    invocation->exit_code = verdict->exit_code;

    add_job_summary(invocation, verdict);
    return console_flush(error) && write_report_files(invocation, verdict, error);
}
