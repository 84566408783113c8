#include "store/corrections.h"
#include "app/ops/handlers.h"
#include "lib/core/json_writer.h"

bool op_rename(Call *call, Error *error)
{
    const Arguments *arguments = &call->request->arguments;
    const char *part = text_or(arguments_text(arguments, "of"), "benchmark");
    const char *old_name = arguments_text(arguments, "old");
    const char *new_name = arguments_text(arguments, "new");
    if (!text_equal(part, "benchmark") && !text_equal(part, "testbed") && !text_equal(part, "metric")) {
        error_set(error, ERROR_USAGE, "cannot rename a '%s'", part);
        return error_hint(error, "give --of benchmark, testbed or metric");
    }
    if (!old_name || !new_name || text_equal(old_name, new_name)) {
        error_set(error, ERROR_USAGE, "a rename needs two different names");
        return error_hint(error, "give the old name, then the new one");
    }
    size_t count;
    if (!corrections_rename(&call->project, part, old_name, new_name, &count, error))
        return false;
    JsonWriter json = json_writer_new(&call->response->body, 0);
    json_begin_object(&json, NULL);
    json_write_integer(&json, "series", (int64_t)count);
    json_end_document(&json);
    return true;
}

static bool set_withdrawn(Call *call, bool is_withdrawn, Error *error)
{
    int64_t id = 0;
    const char *commit;
    if (!arguments_integer(call->arena, &call->request->arguments, "id", 1, INT64_MAX, &id, error) ||
        !corrections_withdraw(&call->project, id, is_withdrawn, &commit, error))
        return false;
    JsonWriter json = json_writer_new(&call->response->body, 0);
    json_begin_object(&json, NULL);
    json_write_integer(&json, "run_id", id);
    json_write_string(&json, "commit", commit);
    json_write_bool(&json, "is_withdrawn", is_withdrawn);
    json_end_document(&json);
    return true;
}

bool op_withdraw_run(Call *call, Error *error)
{
    return set_withdrawn(call, true, error);
}

bool op_restore_run(Call *call, Error *error)
{
    return set_withdrawn(call, false, error);
}
