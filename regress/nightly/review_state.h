/* What the parts of a review share: the timeline by commit and by series, and the alerts so far. */
#pragma once

#include "lib/model/alert.h"
#include "lib/model/policy.h"
#include "lib/model/timeline.h"
#include "regress/changepoint/steps.h"

/* What happened within this time is still news, and no testbed counts as silent sooner. */
#define REVIEW_LONG_WEEKEND (72 * TIMESTAMP_HOUR)

/* A regression that was accepted on a PR. The step that it makes when merged raises no alert. */
typedef struct {
    Series series;
    double baseline;
    double value;
    Timestamp checked_at;
    const char *by;
    const char *reason;
} AcceptedStep;

typedef struct {
    const Timeline *timeline;  /* its histories sorted by id */
    const Steps *steps;        /* for each history */
    Strings line;              /* the branch's commits, newest first, measured or not */
    const Timestamp *received; /* for each run, when it was stored */
    FailedResults failures;    /* in the newest runs */
    SeriesWatches watches;     /* sorted by id */
    int64_t last_seen_run_id;  /* the highest that the previous baseline has, or 0 */
    Alerts told_moves;         /* of the last digests; each has only its commit and its count of series */
    const Policy *policy;
    const AcceptedStep *accepted;
    size_t accepted_count;

    /* The earlier baseline that drift is measured from. Its levels are empty if there is none. */
    SeriesLevels reference;
    const char *reference_commit;
    const char *reference_name;
    Timestamp reference_time;

    Timestamp now;
    Timestamp silent_after; /* a duration; 0 to go by each testbed's own schedule */
    size_t recent_runs;     /* a step back to a level held in this many runs before it raises no alert */
} AlertReview;

/* One alert that holds a series, in the list of all that do. */
typedef struct AlertSeriesLink {
    struct AlertSeriesLink *next;
    size_t alert; /* its place in the list, which grows */
    AlertSeries series;
} AlertSeriesLink;

typedef struct {
    Arena *arena;
    const AlertReview *input;
    Alerts *alerts;
    NameIndex line;
    size_t *run_ages;        /* for each run, its commit's place in the line: 0 is the newest */
    AlertSeriesLink **links; /* for each history */
} ReviewState;

ReviewState review_state_new(Arena *arena, const AlertReview *input, Alerts *alerts);

/* Makes `links` anew, after series were taken out of alerts. */
void review_link_alerts(ReviewState *review);

const SeriesWatch *review_find_watch(const ReviewState *review, int64_t series_id); /* NULL if it is new */

/* Whether this run of the series is of its imported past. */
bool review_is_past(const ReviewState *review, int64_t series_id, const Origin *origin);

bool review_is_ignored(const ReviewState *review, const Series *series);

/* Ends an open alert whose cause is gone: it is fixed, or a blip if it was never confirmed. */
void review_close(const ReviewState *review, Alert *alert);

/* False for a commit that is not on the line, such as one that was force-pushed away. */
bool review_find_age(const ReviewState *review, const char *commit, size_t *age);

/* NULL if the series has no values. */
const SeriesHistory *review_find_history(const ReviewState *review, int64_t series_id);

void review_add_series(ReviewState *review, size_t alert, const SeriesHistory *history, AlertSeries series);

/* A series with the step that it made. */
AlertSeries review_series_at(const ReviewState *review, const SeriesHistory *history, const Step *step);

/* Whether going from `before` to `after` is something that the policy would hold against a PR. */
bool review_is_worse(const ReviewState *review, const SeriesHistory *history, double before, double after);

/* Whether the step is 2% or more, or reaches the policy's `min_effect` where that is set. */
bool review_is_large(const ReviewState *review, const SeriesHistory *history, const Step *step);

/* Whether its step is so far beyond its noise that any few runs show which side they are on. */
bool review_is_clear_step(const AlertSeries *series);

/* The spread of a series' values, in their unit. */
double review_noise(const SeriesHistory *history);

/* The median of the newest few values. */
double review_current_level(const ReviewState *review, const SeriesHistory *history);

/* Whether the series has come most of the way back, now or at any step after `index`. */
bool review_has_recovered(const ReviewState *review, const SeriesHistory *history, size_t index,
                          double before, double after);

/* The first of a history's values whose commit is newer than `age`; its count if there is none. */
size_t review_first_newer(const ReviewState *review, const SeriesHistory *history, size_t age);

const Steps *review_steps(const ReviewState *review, const SeriesHistory *history);
const AlertSeriesLink *review_links(const ReviewState *review, const SeriesHistory *history);
