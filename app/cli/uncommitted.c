#include "app/cli/uncommitted.h"

#include "app/workflows/console.h"
#include "lib/core/name_index.h"
#include "lib/sys/file.h"
#include "lib/sys/git.h"

/* Result files may be tracked, and differ after every run. */
static Strings result_paths(const Invocation *invocation)
{
    const Strings *operands = &invocation->line.operands;
    Strings paths = {0};
    for (size_t i = 0; i < operands->count; i++) {
        const char *path = file_relative_path(invocation->arena, operands->items[i], ".");
        if (!text_is_empty(path) && path[0] != '/' && !text_starts_with(path, "..") && !text_equal(path, "."))
            strings_add(invocation->arena, &paths, path);
    }
    return paths;
}

static const char *find_changes(const Shipment *shipment)
{
    static const char *const deciding_flags[] = {"commit", "head_commit", "pr", "branch"};
    const Invocation *invocation = shipment->invocation;
    if (invocation->surroundings.ci || !invocation->surroundings.checkout ||
        !shipment->provenance.origin.commit)
        return NULL;
    for (size_t i = 0; i < sizeof deciding_flags / sizeof *deciding_flags; i++) {
        if (invocation_text(invocation, deciding_flags[i]))
            return NULL;
    }
    Strings results = result_paths(invocation);
    return git_uncommitted_changes(invocation->arena, &results);
}

void uncommitted_set_apart(Shipment *shipment)
{
    const char *changes = invocation_switch(shipment->invocation, "comment") ? NULL : find_changes(shipment);
    if (!changes)
        return;
    Arena *arena = shipment->invocation->arena;
    Origin *origin = &shipment->provenance.origin;
    if (origin->kind == RUN_BASE) {
        origin->kind = RUN_PR;
        origin->base_commit = origin->commit;
        origin->base_branch = origin->branch;
    }
    origin->commit = origin->head_commit = text_format(
        arena, "%s-dirty-%08x", commit_abbreviate(arena, origin->commit), (unsigned)name_index_hash(changes));
    console_progress(
        "the work tree has uncommitted changes, so it is judged on its own and enters no history; "
        "--commit HEAD overrides that");
}

void uncommitted_warn_if_stored(const Shipment *shipment)
{
    const Origin *origin = &shipment->provenance.origin;
    if (origin->kind == RUN_BASE && shipment->receipt.stored_runs == 1 && find_changes(shipment))
        console_progress(
            "warning: the work tree has uncommitted changes, but the run counts as one of %s; if they "
            "bear on it: benchgate run withdraw %jd",
            commit_abbreviate(shipment->invocation->arena, origin->commit),
            (intmax_t)shipment->receipt.last_run_id);
}
