/* All that a verdict rests on. `check` loads it from the store, and `compare` and `backtest` from files. */
#pragma once

#include "gate/history/commit_chain.h"
#include "lib/model/alert.h"
#include "lib/model/directive.h"
#include "lib/model/policy.h"
#include "lib/model/run.h"
#include "lib/model/verdict.h"

/* A benchgate.yml that came with the commit, and differs from the base's. */
typedef struct {
    Policy policy;
    bool changes_reading;
} ProposedPolicy;

typedef struct {
    Policy base;        /* the base branch's, else the defaults */
    const char *source; /* of that, for the verdict to name */
    bool is_binding;    /* a branch has chosen it, so that flags can only tighten it */
    bool is_own;        /* no branch is at stake, so that flags change it freely */
    const ProposedPolicy *proposed;
    size_t proposed_count;
    int max_runs;        /* --max-runs, or 0 */
    const char *against; /* --against, or NULL */
} PolicyFacts;

/* Base runs to compare with: the live history, or a baseline. */
typedef struct {
    const char *against;    /* the policy's name for it; NULL if it is the only one there is */
    Runs runs;              /* oldest first */
    Strings other_testbeds; /* those that have base runs which were not loaded, the latest used first */

    /* All 0 for the live history, and where there is no baseline yet. */
    int64_t baseline_id;
    int64_t baseline_number;
    const char *baseline_commit;
    Timestamp baseline_time;
} BaseRuns;

/* Someone with write access accepted what a check found, each series up to the size that it had there. */
typedef struct {
    SeriesVerdicts findings;
    const char *by;
    const char *reason;
    int64_t check_id; /* 0 for a comment that came before any check, which accepts nothing */
    int64_t pr;
    bool is_of_commit; /* that check was of the commit at hand */
    Timestamp checked_at;
    int64_t last_run_id;   /* the newest run that the check had */
    const char *directive; /* the id of the comment that asks for it, if it is not stored yet */
} Acceptance;

typedef struct {
    Acceptance *items; /* oldest first */
    size_t count;
} Acceptances;

/* What was asked for on the PR. */
typedef struct {
    Directives directives;
    bool is_verified;  /* read by the server itself, or sent by a caller who may accept anyway */
    bool is_of_commit; /* the PR is known to be the commit's */
    Notes notes;       /* on requests that were left out, for their authors to see */
} PrRequests;

typedef struct {
    /* The commit. */
    const char *project;
    Origin origin;
    Runs candidate; /* all its runs, in the order in which they came */
    bool will_rerun;

    /* What it is held to. */
    PolicyFacts policy;
    const Run *golden;
    Strings expected_suites;
    bool is_final;
    int64_t final_run_id; /* if an earlier check was final, the newest run that it had */
    bool was_final;

    /* What it is compared with. */
    const ChainStart *start; /* NULL where the base runs are files */
    CommitChain chain;
    BaseRuns bases[2]; /* one for each `against` that the policy and the flags name */
    size_t base_count;
    const SeriesLevels *reference; /* levels to measure drift from, or NULL */
    const char *reference_name;
    PrSuites pr_suites; /* needed only if the check is final */

    /* What earlier checks and people have said. */
    bool was_checked;
    SeriesVerdicts standing; /* the regressed and failed series of this commit's earlier checks */
    Acceptances acceptances;
    Pairs merges; /* of the base's ancestors that merged a PR, its number */
    PrRequests requests;

    Timestamp now;
} CheckFacts;
