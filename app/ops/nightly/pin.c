#include <string.h>

#include "app/ops/nightly/baseline.h"
#include "app/ops/operations.h"
#include "lib/base/json_writer.h"
#include "regress/stats/params.h"

const Option PIN_OPTIONS[] = {
    {.group = BRANCH_OPTION, .offset = offsetof(PinOptions, branch)},
    {OPTION(PinOptions, name), "NAME", "the name to give it", OPTION_PARAMETER_ONLY},
    {OPTION(PinOptions, baseline), "NUMBER", "which one (default: the branch's newest)"},
    {OPTION(PinOptions, commit), "COMMIT",
     "in place of that, the history up to this commit, tag, pin or date", OPTION_NO_VARIABLE},
    {OPTION(PinOptions, ancestry), "SHA,...", "what git makes of the commit, with its first parents",
     OPTION_PARAMETER_ONLY | OPTION_LONG_TEXT},
    {OPTION(PinOptions, move), NULL, "take the name from the baseline that has it"},
    {.size = sizeof(PinOptions)},
};

/* --against takes a name, a number or one of two words, and must never be in doubt. */
static bool check_name(Arena *arena, const char *name, Error *error)
{
    enum {
        LONGEST_NAME = 200
    };
    bool is_reserved =
        text_equal(name, "history") || text_equal(name, "latest") || !name[strspn(name, "0123456789")];
    if (!is_reserved && strlen(name) <= LONGEST_NAME && text_equal(name, text_printable(arena, name)))
        return true;
    error_set(error, ERROR_USAGE, "'%.60s' cannot name a baseline", name);
    return error_hint(error, "use a name such as v1.2: not a number, 'history' or 'latest'");
}

/* The baseline that a refresh would have made at that commit. It is stored unless there is one already. */
static bool find_past_baseline(const Call *call, const PinOptions *options, Baseline *baseline, Error *error)
{
    const Project *project = &call->project;
    BranchHistory branch;
    Baseline known;
    *baseline = (Baseline){.is_of_past = true};
    if (!project_lock(project, error) ||
        !branch_load_at(call, options->branch, options->commit, options->ancestry, &branch, error) ||
        !runs_recent(project, &branch.chain.commits, STATS_MOST_POINTS, &branch.runs, error) ||
        !baseline_plan(call, &branch, baseline, error) ||
        !baselines_find_same(project, baseline, options->move ? NULL : options->name, &known, error))
        return false;
    if (known.id != 0) {
        *baseline = known;
        return true;
    }
    SeriesLevels levels;
    return baseline_make(call, &branch, baseline, &levels, error);
}

static bool find_baseline(const Call *call, const PinOptions *options, Baseline *baseline, Error *error)
{
    if (options->baseline && options->commit) {
        error_set(error, ERROR_USAGE, "--baseline and --commit name two things to pin");
        return error_hint(error, "give one of them");
    }
    if (options->commit)
        return find_past_baseline(call, options, baseline, error);
    if (options->baseline)
        return baselines_find_named(&call->project, options->baseline, baseline, error);
    BranchHistory branch;
    if (!branch_load(call, options->branch, 0, &branch, error) ||
        !baselines_find_newest(&call->project, branch.chain.branch, baseline, error))
        return false;
    if (baseline->id != 0)
        return true;
    error_set(error, ERROR_NOT_FOUND, "there is no baseline to pin yet");
    return error_hint(error, "run 'benchgate baseline refresh' first");
}

static bool op_pin(Call *call, Error *error)
{
    const PinOptions *options = call->parameters;
    const char *name = text_or(options->name, "");
    Baseline baseline = {0};
    if (!check_name(call->arena, name, error) || !find_baseline(call, options, &baseline, error) ||
        !baselines_pin(&call->project, &baseline, name, options->move, error))
        return false;
    JsonWriter json = json_begin_document(&call->response->body, 0);
    json_write_string(&json, "name", name);
    json_write_integer(&json, "baseline", baseline.number);
    json_write_string(&json, "commit", baseline.commit);
    json_end_document(&json);
    return true;
}

const Operation OP_PIN = {
    .name = "pin",
    .scope = SCOPE_WRITE,
    .writes = true,
    .method = "POST",
    .resource = "pins",
    .parameters = PIN_OPTIONS,
    .run = op_pin,
    .summary = "Give a baseline a name.",
    .reply = "Pin",
};
