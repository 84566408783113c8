/* Each series' history, fitted twice: as it was measured, and with the machine's share taken out. */
#pragma once

#include "regress/machine.h"
#include "regress/profile.h"

typedef struct {
    Profile profile;
    double *shares;       /* the machine's, in each candidate run; NaN where it is unknown */
    double fastest_share; /* the lowest in the history */
} Correction;

typedef struct {
    Track *track;
    Axis axis;
    Profile raw;
    bool is_constant;

    Correction corrections[READINGS];

    /* Series with the same number were first measured in one run, on one testbed. */
    size_t group;
} Model;

/* Those of a group are neighbours. */
typedef struct {
    Model *items;
    size_t count;
} Models;

/* Fits every track that has values and a history. */
Models models_fit(Arena *arena, const Evidence *evidence, Tracks *tracks);

/* How many models, from `first` on, are of its group. */
size_t models_group_size(const Models *models, size_t first);

/* Where one of the candidate's runs lies on the axis. */
double model_position(const Model *model, size_t run);

/* The value that the candidate is compared with. */
double model_baseline(const Model *model);
