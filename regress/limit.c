#include "regress/limit.h"

#include <math.h>

/*
 * Real noise has tails far too heavy for any textbook distribution, so these are measured: docs/verdicts.md
 * has the histories and the method. They give 1 false alarm in 100 PRs of 50 series, or 5 with a single run.
 */
static const double THRESHOLD_THREE_RUNS = 1.65;
static const double THRESHOLD_TWO_RUNS = 4.0;
static const double THRESHOLD_ONE_RUN = 4.0;
static const double MEASURED_FALSE_ALARMS = 0.01;
static const double MEASURED_SERIES = 50;
static const double ONE_RUN_OVERSPEND = 5;

/* The threshold grows as these powers of the number of series and of one over the budget. */
static const double SERIES_POWER = 0.2;
static const double BUDGET_POWER = 0.5;

/* Unrelated commits move even the quietest timing this much, through code layout and the like. */
static const double SLACK = 0.005;

/* A tenth of the machine's share may be wrong. */
static const double SHARE_DOUBT = 0.1;

/* The uncorrected test stands behind the corrected one, for regressions that take their peers with them. */
static const double UNCORRECTED_HANDICAP = 0.5;

/* With a single run, only the series' past spikes tell a spike from a regression. */
static const double SPIKE_WEIGHT = 0.5;

/* A pair lacks the guard of the worst recent point, which is worth about this much. */
static const double PAIR_HANDICAP = 0.5;

/* A run is decisive at 1.8 times the worst recent point, if that is far beyond the series' spikes. */
static const double DECISIVE_STEP = 0.5878;
static const double DECISIVE_SPIKES = 5;
static const double DECISIVE_NOISE = 10;
enum {
    DECISIVE_POINTS = 5
};

/* An improvement seen in fewer runs than a regression would need must be this many times as clear. */
static const double UNCONFIRMED_IMPROVEMENT = 3;

/* Less than any real step in a size or a count, and more than rounding. */
static const double EXACT = 1e-12;

Strictness limit_strictness(const Policy *policy, size_t series)
{
    double threshold = THRESHOLD_THREE_RUNS;
    if (policy->max_runs < 3)
        threshold = policy->max_runs == 2 ? THRESHOLD_TWO_RUNS : THRESHOLD_ONE_RUN;
    threshold *= pow(fmax((double)series, 1) / MEASURED_SERIES, SERIES_POWER);
    threshold *= pow(MEASURED_FALSE_ALARMS / policy->false_alarms, BUDGET_POWER);
    return (Strictness){threshold, policy->max_runs};
}

double limit_false_alarms(const Policy *policy)
{
    return fmin(1, policy->false_alarms * (policy->max_runs == 1 ? ONE_RUN_OVERSPEND : 1));
}

static double scale_of(const Profile *profile, Strictness strictness)
{
    if (strictness.max_runs > 1)
        return profile->doubt;
    return hypot(profile->doubt, SPIKE_WEIGHT * profile->second_spike);
}

static double worse_than_history(const Model *model, double share, Strictness strictness)
{
    const double raw_scale = scale_of(&model->raw, strictness);
    const double raw = model->raw.worst_recent + SLACK + strictness.threshold * raw_scale;
    if (isnan(share))
        return raw;
    const double handicapped = raw + UNCORRECTED_HANDICAP * raw_scale;

    /* Peers faster than the machine has ever made them were made faster by the PR. */
    if (share < model->fastest_share - model->raw.doubt)
        return handicapped;
    const double scale = hypot(scale_of(&model->corrected, strictness), SHARE_DOUBT * share);
    return fmin(handicapped, model->corrected.worst_recent + share + SLACK + strictness.threshold * scale);
}

static double decisive_step(const Model *model, const Result *base)
{
    if (model->track->history_count < DECISIVE_POINTS && !profile_has_samples(base))
        return INFINITY;
    return fmax(DECISIVE_STEP,
                fmax(DECISIVE_SPIKES * model->raw.second_spike, DECISIVE_NOISE * model->raw.doubt));
}

static Limits against_history(const Model *model, size_t run, Strictness strictness)
{
    const Profile *raw = &model->raw;
    const double share = model->shares[run];
    const double gap = strictness.threshold * scale_of(raw, strictness);
    const double unconfirmed = strictness.max_runs >= 3 ? UNCONFIRMED_IMPROVEMENT : 1;
    return (Limits){
        .reference = raw->level,
        .worse = worse_than_history(model, share, strictness),
        .decisive = raw->worst_recent + decisive_step(model, track_newest_point(model->track)),
        .better = raw->best_recent - SLACK - gap,
        .clearly_better = raw->best_recent - SLACK - unconfirmed * gap,
        .detectable = worse_than_history(model, isnan(share) ? NAN : 0, strictness),
    };
}

/* The machine is the same for both halves of a pair, so the least noise known for the series applies. */
static Limits against_pair(Arena *scratch, const Model *model, const Result *base, Strictness strictness)
{
    const Track *track = model->track;
    double noise = sqrt(2) * fmin(scale_of(&model->raw, strictness), scale_of(&model->corrected, strictness));
    if (track->is_history_paired)
        noise = profile_prior(scratch, base, &model->axis);
    else if (profile_has_samples(base))
        noise = fmin(noise, sqrt(2) * profile_prior(scratch, base, &model->axis));

    const double reference = axis_position(&model->axis, base->value);
    const double gap = (strictness.threshold + PAIR_HANDICAP) * noise;
    return (Limits){
        .reference = reference,
        .worse = reference + SLACK + gap,
        .decisive = reference + decisive_step(model, base),
        .better = reference - SLACK - gap,
        .clearly_better = reference - SLACK - UNCONFIRMED_IMPROVEMENT * gap,
        .detectable = reference + SLACK + gap,
    };
}

static Limits against_constant(double reference)
{
    const double worse = reference + EXACT;
    const double better = reference - EXACT;
    return (Limits){reference, worse, worse, better, better, reference};
}

static void apply_min_effect(const Model *model, Limits *limits)
{
    const double min_effect = model->track->policy.limits.min_effect;
    if (isnan(min_effect))
        return;
    const Axis *axis = &model->axis;
    const double baseline = axis_value(axis, limits->reference);
    const double step = axis->sign * min_effect * fabs(baseline);
    const double worse = axis_position(axis, baseline + step) - EXACT;
    const double better = axis_position(axis, baseline - step) + EXACT;
    limits->worse = fmax(limits->worse, worse);
    limits->detectable = fmax(limits->detectable, worse);
    limits->better = fmin(limits->better, better);
    limits->clearly_better = fmin(limits->clearly_better, better);
}

Limits limit_for_run(Arena *scratch, const Model *model, size_t run, Strictness strictness)
{
    const Result *base = model->track->runs[run].paired;
    Limits limits;
    if (model->is_constant)
        limits = against_constant(base ? axis_position(&model->axis, base->value) : model->raw.level);
    else if (base)
        limits = against_pair(scratch, model, base, strictness);
    else
        limits = against_history(model, run, strictness);
    apply_min_effect(model, &limits);
    return limits;
}
