/* What the engine says of a candidate, and all that the reports need to explain it. */
#pragma once

#include "lib/core/error.h"
#include "lib/core/series.h"

/* Strongest first. */
typedef enum {
    OUTCOME_SKIPPED,
    OUTCOME_FAIL,
    OUTCOME_PENDING,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_NO_BASELINE,
    OUTCOME_PASS,
} Outcome;

typedef enum {
    STATUS_REGRESSED,
    STATUS_FAILED,
    STATUS_SUSPECT,
    STATUS_MISSING,
    STATUS_ACCEPTED,
    STATUS_IMPROVED,
    STATUS_NEW,
    STATUS_UNCHANGED,
    STATUS_IGNORED,
} SeriesStatus;

/* Numbers are in base units, and NaN where there is none. */
typedef struct {
    Series series;
    SeriesStatus status;
    double baseline;
    double value;
    double change;     /* signed, as a fraction of the baseline */
    double detectable; /* the smallest change that would have been caught, as a fraction */
    size_t points;     /* of history */
    const char *reason;
} SeriesVerdict;

typedef struct {
    Outcome outcome;
    int exit_code; /* 0, 1 or 3, after the policy's on_inconclusive and on_no_baseline */
    int runs;      /* the most that any series had */
    int max_runs;
    Notes notes;
    SeriesVerdict *series; /* worst first */
    size_t series_count;

    /* What was judged, and by what. The caller of the engine fills these in; each may be NULL or 0. */
    const char *project;
    const char *commit;
    const char *base_commit;
    const char *base_branch;
    const char *history_commit; /* the newest in the history used */
    const char *policy_source;  /* "defaults", or "benchgate.yml at 1a2b3c4" */
    int64_t pr;
    int64_t check_id;
} Verdict;

const char *outcome_name(Outcome outcome);
bool outcome_parse(const char *name, Outcome *outcome);
const char *series_status_name(SeriesStatus status);
bool series_status_parse(const char *name, SeriesStatus *status);
