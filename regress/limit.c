#include "regress/limit.h"

#include <math.h>

struct Tuning {
    double threshold;    /* in units of noise */
    double series_power; /* the threshold grows as the number of series to this power */
    double handicap;     /* added to it where a run is judged as measured although its peers are there */
    double spike_weight; /* with few runs, only a series' past spikes tell a spike from a regression */
    double extra_noise;  /* no series is trusted to be quieter than this */
    double overspend;    /* the false alarms that this gives, over the budget */
};

/*
 * Real noise has tails far too heavy for any textbook distribution, so these are measured: docs/verdicts.md
 * has the histories and the method.
 */
static const struct Tuning TUNINGS[] = {
    {3.0, 0.35, 3, 0.4, 0.006, 5}, /* one run decides */
    {2.6, 0.2, 1, 0.2, 0.003, 1},  /* two must agree */
    {1.64, 0.2, 1, 0, 0.003, 1},   /* three or more */
};
static const double TUNED_FALSE_ALARMS = 0.01;
static const double TUNED_SERIES = 50;
static const double BUDGET_POWER = 0.5; /* a quarter of the budget doubles the threshold */

/* Unrelated commits move even the quietest timing this much, through code layout and the like. */
static const double SLACK = 0.005;

/* The cautious reading is noisier and only has to concur, so it gets this part of the threshold. */
static const double CAUTIOUS_PART = 0.3;

/* A pair lacks the guard of the worst recent point, which is worth about this much. */
static const double PAIR_HANDICAP = 0.5;

/* A run is decisive at 1.8 times the worst recent point, if that is far beyond the series' spikes. */
static const double DECISIVE_STEP = 0.5878;
static const double DECISIVE_WORST_SPIKE = 2;
static const double DECISIVE_SECOND_SPIKE = 5;
static const double DECISIVE_NOISE = 20;
enum {
    DECISIVE_POINTS = 5
};

/* An improvement seen in fewer runs than a regression would need must be this many times as clear. */
static const double UNCONFIRMED_IMPROVEMENT = 3;

/* Less than any real step in a size or a count, and more than rounding. */
static const double EXACT = 1e-12;

static const struct Tuning *tuning_for(const Policy *policy)
{
    const int last = sizeof TUNINGS / sizeof *TUNINGS - 1;
    return &TUNINGS[policy->max_runs >= 1 && policy->max_runs <= last ? policy->max_runs - 1 : last];
}

Strictness limit_strictness(const Policy *policy, size_t series)
{
    const struct Tuning *tuning = tuning_for(policy);
    const double for_series = pow(fmax((double)series, 1) / TUNED_SERIES, tuning->series_power);
    const double for_budget = pow(TUNED_FALSE_ALARMS / policy->false_alarms, BUDGET_POWER);
    return (Strictness){tuning, tuning->threshold * for_series * for_budget, policy->max_runs};
}

double limit_false_alarms(const Policy *policy)
{
    return fmin(1, policy->false_alarms * tuning_for(policy)->overspend);
}

static double scale_of(const Profile *profile, Strictness strictness)
{
    const struct Tuning *tuning = strictness.tuning;
    return hypot(profile->doubt, hypot(tuning->spike_weight * profile->worst_spike, tuning->extra_noise));
}

static double beyond(const Profile *profile, double threshold, Strictness strictness)
{
    return profile->worst_recent + SLACK + threshold * scale_of(profile, strictness);
}

/* A run is bad if it is so as measured, or by both readings of the machine's share. */
static double worse_than_history(const Model *model, double close_share, double cautious_share,
                                 Strictness strictness)
{
    const Correction *close = &model->corrections[READING_CLOSE];
    const Correction *cautious = &model->corrections[READING_CAUTIOUS];
    if (isnan(close_share))
        return beyond(&model->raw, strictness.threshold, strictness);
    const double as_measured =
        beyond(&model->raw, strictness.threshold + strictness.tuning->handicap, strictness);

    /* Peers faster than the machine has ever made them were made faster by the PR. */
    if (close_share < close->fastest_share - model->raw.doubt)
        return as_measured;
    const double by_close = close_share + beyond(&close->profile, strictness.threshold, strictness);
    const double by_cautious =
        cautious_share + beyond(&cautious->profile, CAUTIOUS_PART * strictness.threshold, strictness);
    return fmin(as_measured, fmax(by_close, by_cautious));
}

static double decisive_step(const Model *model, const Result *base)
{
    const Profile *raw = &model->raw;
    if (model->track->history_count < DECISIVE_POINTS && !profile_has_samples(base))
        return INFINITY;
    const double spikes =
        fmax(DECISIVE_WORST_SPIKE * raw->worst_spike, DECISIVE_SECOND_SPIKE * raw->second_spike);
    return fmax(DECISIVE_STEP, fmax(spikes, DECISIVE_NOISE * raw->doubt));
}

static Limits against_history(const Model *model, size_t run, Strictness strictness)
{
    const Profile *raw = &model->raw;
    const double share = model->corrections[READING_CLOSE].shares[run];
    const double cautious_share = model->corrections[READING_CAUTIOUS].shares[run];
    const double gap = strictness.threshold * scale_of(raw, strictness);
    const double unconfirmed = strictness.max_runs >= 3 ? UNCONFIRMED_IMPROVEMENT : 1;
    return (Limits){
        .reference = raw->level,
        .worse = worse_than_history(model, share, cautious_share, strictness),
        .decisive = raw->worst_recent + decisive_step(model, track_newest_point(model->track)),
        .better = raw->best_recent - SLACK - gap,
        .clearly_better = raw->best_recent - SLACK - unconfirmed * gap,
        .detectable = worse_than_history(model, isnan(share) ? NAN : 0, 0, strictness),
    };
}

/* The machine is the same for both halves of a pair, so the least noise known for the series applies. */
static Limits against_pair(Arena *scratch, const Model *model, const Result *base, Strictness strictness)
{
    const Track *track = model->track;
    double noise = sqrt(2) * fmin(scale_of(&model->raw, strictness),
                                  scale_of(&model->corrections[READING_CLOSE].profile, strictness));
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

/* A time that never varies is capped or coarsely counted rather than exact, so it keeps its slack. */
static Limits against_constant(const Track *track, double reference)
{
    const double slack = track_is_speed(track) ? SLACK : 0;
    const double worse = reference + slack + EXACT;
    const double better = reference - slack - EXACT;
    return (Limits){reference, worse, worse, better, better, reference + slack};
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
        limits = against_constant(model->track,
                                  base ? axis_position(&model->axis, base->value) : model->raw.level);
    else if (base)
        limits = against_pair(scratch, model, base, strictness);
    else
        limits = against_history(model, run, strictness);
    apply_min_effect(model, &limits);
    return limits;
}
