/*
 * What a series' history says to expect of its next run.
 *
 * All of it is on an axis where up is worse and a step of 0.01 is about 1%, whatever the unit and direction:
 * the logarithm, or, for a history with zeros or negative values, the value over its typical size.
 */
#pragma once

#include "regress/track.h"

typedef struct {
    bool is_logarithmic;
    double sign;
    double unit;
} Axis;

Axis axis_for(const Track *track);
double axis_position(const Axis *axis, double value);
double axis_value(const Axis *axis, double position);

typedef struct {
    double level;        /* where the series is now */
    double worst_recent; /* only a run beyond this is suspect, so main's steps are not blamed on it */
    double best_recent;
    double noise; /* a standard deviation, widened to cover the upper tail */
    double doubt; /* the noise as the thresholds use it: wider when it rests on few points */
    double worst_spike;
    double second_spike;
} Profile;

/* A track's history on its axis. Points from before an accepted shift are moved to the new level. */
void profile_positions(const Track *track, const Axis *axis, double *positions);

/* Whether a result has enough samples to say anything about its noise. */
bool profile_has_samples(const Result *result);

/* The noise to assume while there is little history to show it. */
double profile_prior(Arena *scratch, const Result *result, const Axis *axis);

Profile profile_fit(const double *positions, size_t count, double prior);

/* Whether the series repeats exactly, as sizes and counts do, so that any step is real. */
bool profile_is_constant(const Track *track, const double *positions);
