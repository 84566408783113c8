#include "app/ops/handlers.h"
#include "app/ops/judgement.h"
#include "app/ops/upload.h"
#include "store/checks.h"

bool op_check(Call *call, Error *error)
{
    Provenance provenance;
    if (!request_origin_resolve(call, true, &provenance, error) ||
        !request_origin_check_commit(call->arena, provenance.origin.head_commit, error))
        return false;
    if (provenance.origin.kind == RUN_BASE &&
        !scope_require(call->session, SCOPE_WRITE, "check a branch's own commit", error))
        return false;

    Waivers waivers;
    Receipt receipt;
    return directives_gather(call, &provenance.origin, &waivers, error) &&
           checks_lock_commit(&call->project, provenance.origin.head_commit, error) &&
           (call->request->files.count == 0 || upload_store(call, &provenance, &receipt, error)) &&
           judgement_give(call, &provenance, &waivers, error);
}
