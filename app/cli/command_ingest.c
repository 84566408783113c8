#include "app/cli/shipment.h"
#include "app/ops/upload.h"
#include "app/workflows/console.h"

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void write_sentence(Buffer *out, const Shipment *shipment)
{
    Arena *arena = out->arena;
    const Receipt *receipt = &shipment->receipt;
    const Origin *origin = &shipment->provenance.origin;
    const char *place = text_format(arena, "the history of %s", text_or(origin->branch, "no branch"));
    if (origin->kind != RUN_BASE)
        place = origin->pr ? text_format(arena, "PR %jd", (intmax_t)origin->pr) : "a PR";

    Buffer line = buffer_new(arena);
    buffer_format(&line, "stored %zu run%s (%zu result%s) for %s in the project '%s'", receipt->stored_runs,
                  plural(receipt->stored_runs), receipt->stored_results, plural(receipt->stored_results),
                  place, shipment->invocation->project);
    if (receipt->repeated_runs > 0)
        buffer_format(&line, "; %zu %s already stored", receipt->repeated_runs,
                      receipt->repeated_runs == 1 ? "was" : "were");
    buffer_format(out, "%s\n", text_printable(arena, line.data));
}

bool command_ingest(Invocation *invocation, Error *error)
{
    if (invocation->line.operands.count == 0 && !invocation_text(invocation, "digest"))
        return invocation_lacks(invocation, "a result file", error);
    Shipment shipment;
    if (!shipment_begin(invocation, false, &shipment, error) ||
        !shipment_send_operands(&shipment, invocation->line.operands, error))
        return false;

    Buffer out = buffer_new(invocation->arena);
    if (invocation_switch(invocation, "json"))
        upload_write_receipt(&out, invocation->project, shipment.provenance.origin.kind, &shipment.receipt);
    else
        write_sentence(&out, &shipment);
    console_print(buffer_bytes(&out));
    return true;
}
