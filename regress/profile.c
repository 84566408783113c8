#include "regress/profile.h"

#include <math.h>

#include "regress/quantile.h"

enum {
    LEVEL_POINTS = 13, /* levels move often, so a longer window is worse */
    STEP_POINTS = 3,   /* this many points in a row, all to one side, are a new level */
    RECENT_POINTS = 6, /* main may have stepped, or begun to flip between two levels, this lately */
    NOISE_POINTS = 60,
    FEWEST_SAMPLES = 3,
    CONSTANT_COUNTS = 5,  /* equal points after which a size or a count is taken to be exact */
    CONSTANT_SPEEDS = 30, /* a time needs more, since a coarse clock repeats itself too */
};

/* Quantiles of a normal distribution, in standard deviations. */
static const double NORMAL_75 = 0.6745;
static const double NORMAL_90 = 1.2816;

static const double NOISE_FLOOR = 0.001;
static const double FEW_POINTS = 20; /* the variance is doubled at this many points */

/* Samples miss what changes between runs, and with no samples a typical benchmark's noise is assumed. */
static const double NOISE_BETWEEN_RUNS = 0.01;
static const double NOISE_UNKNOWN = 0.03;

/* A recent point excuses a slowdown only up to this many times the second worst spike, so not a lone one. */
static const double LONE_SPIKE = 2;

/* The end of the axis, which keeps sums finite. On a logarithmic one, zero and negative values go there. */
static const double FAR = 1e30;

/* Differences this small come from converting units, or from the order of a sum. */
static const double ROUNDING = 1e-12;

Axis axis_for(const Track *track)
{
    Axis axis = {.is_logarithmic = true, .sign = track->series.better == BETTER_HIGHER ? -1 : 1, .unit = 1};
    double sizes[JUDGE_HISTORY_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < track->history_count; i++) {
        const double value = track->history[i].value;
        axis.is_logarithmic = axis.is_logarithmic && value > 0;
        if (value != 0)
            sizes[count++] = fabs(value);
    }
    if (count > 0)
        axis.unit = axis.is_logarithmic ? sizes[count - 1] : quantile_in_place(sizes, count, 0.5);
    return axis;
}

double axis_position(const Axis *axis, double value)
{
    double position = value / axis->unit;
    if (axis->is_logarithmic)
        position = value > 0 ? log(position) : -INFINITY;
    return axis->sign * (fabs(position) < FAR ? position : copysign(FAR, position));
}

double axis_value(const Axis *axis, double position)
{
    position *= axis->sign;
    return axis->unit * (axis->is_logarithmic ? exp(position) : position);
}

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static double newest_quantile(const double *positions, size_t count, size_t newest, double share)
{
    newest = at_most(count, newest);
    return quantile_of(positions + count - newest, newest, share);
}

void profile_positions(const Track *track, const Axis *axis, double *positions)
{
    const size_t count = track->history_count;
    for (size_t i = 0; i < count; i++)
        positions[i] = axis_position(axis, track->history[i].value);
    if (track->shift == 0)
        return;
    const double before = newest_quantile(positions, track->shift, RECENT_POINTS, 0.5);
    const double after =
        quantile_of(positions + track->shift, at_most(count - track->shift, RECENT_POINTS), 0.5);
    for (size_t i = 0; i < track->shift; i++)
        positions[i] += after - before;
}

bool profile_has_samples(const Result *result)
{
    return result->sample_count >= FEWEST_SAMPLES && !result->steps;
}

double profile_prior(Arena *scratch, const Result *result, const Axis *axis)
{
    if (!profile_has_samples(result))
        return NOISE_UNKNOWN;
    double *positions = arena_array(scratch, result->sample_count, sizeof *positions);
    for (size_t i = 0; i < result->sample_count; i++)
        positions[i] = axis_position(axis, result->samples[i]);
    const double low = quantile_in_place(positions, result->sample_count, 0.25);
    const double high = quantile_in_place(positions, result->sample_count, 0.75);
    return hypot((high - low) / (2 * NORMAL_75), NOISE_BETWEEN_RUNS);
}

static void measure_noise(const double *positions, size_t count, Profile *profile)
{
    double residuals[JUDGE_HISTORY_POINTS];
    double sizes[NOISE_POINTS];
    quantile_residuals(positions, count, residuals);
    const size_t newest = at_most(count, NOISE_POINTS);
    for (size_t i = 0; i < newest; i++)
        sizes[i] = fabs(residuals[count - newest + i]);

    /* Noise is lopsided: runs are far more often very slow than very fast. */
    const double middle = quantile_in_place(sizes, newest, 0.5) / NORMAL_75;
    const double tail = newest_quantile(residuals, count, NOISE_POINTS, 0.9) / NORMAL_90;
    profile->noise = fmax(middle, tail);

    for (size_t i = 0; i < count; i++) {
        if (residuals[i] <= profile->second_spike)
            continue;
        profile->second_spike = fmax(profile->second_spike, fmin(profile->worst_spike, residuals[i]));
        profile->worst_spike = fmax(profile->worst_spike, residuals[i]);
    }
}

static double find_level(const double *positions, size_t count, double noise)
{
    const double level = newest_quantile(positions, count, LEVEL_POINTS, 0.5);
    const double low = newest_quantile(positions, count, STEP_POINTS, 0);
    const double high = newest_quantile(positions, count, STEP_POINTS, 1);
    const bool has_stepped = low > level + 3 * noise || high < level - 3 * noise;
    return has_stepped ? newest_quantile(positions, count, STEP_POINTS, 0.5) : level;
}

Profile profile_fit(const double *positions, size_t count, double prior)
{
    Profile profile = {0};
    if (count > 1)
        measure_noise(positions, count, &profile);

    /* The prior has all the say at one point, and none from JUDGE_POINTS_WITHOUT_SAMPLES on. */
    const double lacking = fmax(0, (double)JUDGE_POINTS_WITHOUT_SAMPLES - (double)count);
    const double weight = lacking / (JUDGE_POINTS_WITHOUT_SAMPLES - 1);
    const double seen = hypot(profile.noise, NOISE_FLOOR) * hypot(1, FEW_POINTS / (double)count);
    profile.doubt = hypot(seen, weight * prior);
    profile.noise = hypot(profile.noise, weight * weight * prior);
    profile.level = find_level(positions, count, hypot(profile.noise, NOISE_FLOOR));

    const double last = positions[count - 1];
    const double usual = fmax(profile.level, newest_quantile(positions, count, LEVEL_POINTS, 0.5));
    profile.worst_recent = newest_quantile(positions, count, RECENT_POINTS, 1);
    if (count >= LEVEL_POINTS)
        profile.worst_recent =
            fmax(last, fmin(profile.worst_recent, usual + LONE_SPIKE * profile.second_spike));
    profile.best_recent = newest_quantile(positions, count, RECENT_POINTS, 0);
    return profile;
}

static bool is_same(double a, double b)
{
    return fabs(a - b) <= ROUNDING;
}

static bool has_equal_samples(const Result *result)
{
    for (size_t i = 1; i < result->sample_count; i++) {
        if (result->samples[i] != result->samples[0])
            return false;
    }
    return true;
}

/* An exact series moves rarely, and stays where it has moved to. */
static bool moves_only_in_steps(const double *positions, size_t count)
{
    size_t steps = 0;
    for (size_t i = 1; i < count; i++) {
        if (is_same(positions[i], positions[i - 1]))
            continue;
        steps++;
        if (i + 1 == count || !is_same(positions[i], positions[i + 1]))
            return false;
    }
    return steps <= count / CONSTANT_COUNTS / 2;
}

bool profile_is_constant(const Track *track, const double *positions)
{
    const size_t count = track->history_count;
    const Result *newest = track_newest_point(track);
    size_t equal = 1;
    while (equal < count && is_same(positions[count - 1 - equal], positions[count - 1]))
        equal++;
    const bool is_all_zero = equal == count && newest->value == 0;
    if (equal >= CONSTANT_SPEEDS || is_all_zero)
        return true;
    if (track_is_speed(track))
        return false;
    if (count < CONSTANT_COUNTS && !has_equal_samples(newest))
        return false;
    return (count > 1 || profile_has_samples(newest)) && moves_only_in_steps(positions, count);
}
