#include "hosts/status.h"

#include <string.h>

#include "hosts/dialect.h"
#include "lib/core/json_writer.h"
#include "lib/sys/http.h"

enum {
    NAME_BYTES = 255
};

/* GitHub refuses characters of four bytes in a status. */
static const char *fit(Arena *arena, const char *text, size_t limit)
{
    Buffer kept = buffer_new(arena);
    const char *at = text_printable(arena, text);
    for (size_t left = strlen(at); left > 0;) {
        uint32_t character;
        size_t size = text_decode_utf8(at, left, &character);
        if (size < 4)
            buffer_add_bytes(&kept, at, size);
        at += size;
        left -= size;
    }
    if (kept.size > limit) {
        buffer_truncate(&kept, text_fit(kept.data, limit - strlen("...")));
        buffer_add(&kept, "...");
    }
    return kept.data;
}

static const char *write_status(const Api *api, const Publication *publication, const PullRequest *pull)
{
    const Dialect *dialect = api->dialect;
    const char *name = text_format(api->arena, "benchgate/%s", publication->project);
    Buffer out = buffer_new(api->arena);
    JsonWriter json = json_writer_new(&out, 0);
    json_begin_object(&json, NULL);
    json_write_string(&json, "state", dialect->states[publication->state]);
    json_write_string(&json, dialect->status_name_key, fit(api->arena, name, NAME_BYTES));
    json_write_string(&json, "description",
                      fit(api->arena, publication->headline, dialect->description_limit));
    if (http_origin(api->arena, publication->link) && strlen(publication->link) <= dialect->link_limit)
        json_write_string(&json, "target_url", publication->link);

    const char *branch = text_or(pull->branch, publication->branch);
    if (dialect->files_status_by_pipeline && pull->pipeline)
        json_write_integer(&json, "pipeline_id", pull->pipeline);
    else if (dialect->files_status_by_pipeline && branch && strlen(branch) <= NAME_BYTES)
        json_write_string(&json, "ref", branch);
    json_end_object(&json);
    return out.data;
}

bool status_set(Api *api, const Publication *publication, const PullRequest *pull, Error *error)
{
    /* The host's spelling is never abbreviated. */
    const char *commit = text_or(pull->head_commit, publication->commit);
    ApiRequest request = {
        .method = "POST",
        .url = api_url(api, "/statuses/%s", http_escape(api->arena, commit)),
        .body = write_status(api, publication, pull),
        .access = ACCESS_WRITE_STATUSES,
        .purpose = text_format(api->arena, "set the status of commit %.12s", commit),
    };
    if (api_call(api, &request, NULL, error))
        return true;
    const char *repeated = api->dialect->repeated_status;
    if (api->status == 400 && repeated && strstr(error->message, repeated))
        return true;
    if (api->status == 422 || api->status == 500)
        error_hint(error, "check that the commit was pushed; --head-commit names the one to report on");
    return false;
}
