#include "app/ops/branch.h"

bool branch_load(const Call *call, int commits, Branch *branch, Error *error)
{
    const Project *project = &call->project;
    Commits stored;
    if (!commits_list(project, &stored, error))
        return false;
    LineageStart start = {.branch = arguments_text(&call->request->arguments, "branch")};
    branch->lineage = lineage_trace(call->arena, &stored, &start);
    if (branch->lineage.commits.count == 0) {
        error_set(error, ERROR_NOT_FOUND, "the project '%s' has no history on '%s'", project->name,
                  text_or(branch->lineage.branch, "any branch"));
        return error_hint(error, "check --project and --branch; 'benchgate ingest' adds to a history");
    }
    return project_nearest_config(project, &branch->lineage.commits, &branch->stored, error) &&
           runs_on_commits(project, &branch->lineage.commits, commits, &branch->runs, error);
}
