#include "app/ops/upload.h"

#include "app/ops/request_files.h"
#include "lib/core/json_writer.h"

/* A client with a checkout has read the file already. One with only curl gets the branch's stored config. */
static bool choose_read_options(const Call *call, const Origin *origin, ReadOptions *options, Error *error)
{
    const Request *request = call->request;
    const char *branch = origin->kind == RUN_BASE ? origin->branch : origin->base_branch;
    bool is_verbatim = arguments_switch(&request->arguments, "verbatim");
    StoredConfig stored = {.text = arguments_raw(&request->arguments, "config_text")};
    if (!stored.text && !is_verbatim && !project_newest_config(&call->project, branch, &stored, error))
        return false;

    /* Parsed even when it is not used: a config that is stored must be one that later checks can read. */
    Config config;
    if (!config_parse(call->arena, CONFIG_FILE_NAME, stored.text, &config, error))
        return false;
    *options = (ReadOptions){0};
    return is_verbatim || request_read_options(call->arena, request, &config, options, error);
}

/* A PR's file may name that PR's commit, at several times: those are its reruns. */
static bool check_own_commit(const Origin *origin, const char *commit, Error *error)
{
    if (origin->kind == RUN_BASE || text_equal(commit, origin->commit) ||
        text_equal(commit, origin->head_commit))
        return true;
    error_set(error, ERROR_INPUT,
              "the file holds results of the commit '%s', and a PR's run cannot add history", commit);
    return error_hint(error, "store a history with 'ingest --branch NAME' and no --pr");
}

static bool place_run(Arena *arena, Run *run, const Provenance *provenance, Error *error)
{
    Origin own = run->origin;
    Origin *origin = &run->origin;
    *origin = provenance->origin;
    if (own.commit && !check_own_commit(origin, own.commit, error))
        return false;
    if (own.commit && origin->kind == RUN_BASE && !text_equal(own.commit, origin->commit)) {
        origin->commit = own.commit;
        origin->head_commit = own.commit;
        origin->base_commit = NULL;
        origin->commit_time = 0;
    }
    if (own.time)
        origin->time = own.time;
    pairs_merge(arena, &run->context, &provenance->context);
    return request_origin_check_commit(arena, origin->commit, error);
}

bool upload_store(Call *call, const Provenance *provenance, Receipt *receipt, Error *error)
{
    const Request *request = call->request;
    const Origin *origin = &provenance->origin;
    Notes *warnings = &call->response->warnings;
    if (origin->kind == RUN_BASE &&
        !scope_require(call->session, SCOPE_WRITE, "add to a branch's history", error))
        return false;

    ReadOptions options;
    Reading reading;
    if (!choose_read_options(call, origin, &options, error) ||
        !request_read(call->arena, &request->files, &options, &reading, warnings, error))
        return false;
    for (size_t i = 0; i < reading.runs.count; i++) {
        if (!place_run(call->arena, &reading.runs.items[i], provenance, error))
            return false;
    }
    if (origin->kind == RUN_BASE && !origin->branch)
        notes_add(call->arena, warnings,
                  "no branch is known, so this may count as history of any; give --branch");

    Upload upload = {
        .runs = reading.runs,
        .is_history = reading.is_history && origin->kind == RUN_BASE,
        .key = arguments_text(&request->arguments, "run_key"),
        .config = arguments_raw(&request->arguments, "config_text"),
        .ancestry = provenance->ancestry,
    };
    return arguments_time(call->arena, &request->arguments, "default_time", &upload.default_time, error) &&
           runs_write(&call->project, &upload, receipt, warnings, error);
}

void upload_write_receipt(Buffer *out, const char *project, RunKind kind, const Receipt *receipt)
{
    JsonWriter json = json_writer_new(out, 1);
    json_begin_object(&json, NULL);
    json_write_string(&json, "project", project);
    json_write_string(&json, "kind", run_kind_name(kind));
    json_write_integer(&json, "runs", (int64_t)receipt->stored_runs);
    json_write_integer(&json, "results", (int64_t)receipt->stored_results);
    json_write_integer(&json, "already_stored", (int64_t)receipt->repeated_runs);
    json_write_integer(&json, "run_id", receipt->last_run_id);
    json_end_document(&json);
}
