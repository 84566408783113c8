#include "app/ops/handlers.h"
#include "app/ops/request_files.h"
#include "lib/core/run_file.h"

bool op_parse(Call *call, Error *error)
{
    const Request *request = call->request;
    Response *response = call->response;
    Config config;
    ReadOptions options;
    if (!request_config(call->arena, request, &config, error) ||
        !request_read_options(call->arena, request, &config, &options, error))
        return false;

    const char *emit = arguments_text(&request->arguments, "emit");
    if (emit)
        return ingest_emit(call->arena, emit, &request->files, &options, &response->body, error);

    Reading reading;
    if (!request_read(call->arena, &request->files, &options, &reading, &response->warnings, error))
        return false;
    if (reading.is_history)
        run_file_write_history(&response->body, &reading.runs);
    else
        run_file_write(&response->body, reading.runs.items);
    return true;
}
