#include "app/ops/handlers.h"
#include "lib/core/json_writer.h"

bool op_config(Call *call, Error *error)
{
    const char *branch = text_or(arguments_text(&call->request->arguments, "branch"), "main");
    StoredConfig config;
    if (!project_newest_config(&call->project, branch, &config, error))
        return false;
    JsonWriter json = json_writer_new(&call->response->body, 1);
    json_begin_object(&json, NULL);
    json_write_string(&json, "commit", config.commit);
    json_write_string(&json, "text", config.text);
    json_end_document(&json);
    return true;
}
