/* What a run's context means for the verdict: a disturbed measurement, or a machine that changed. */
#pragma once

#include "regress/judge.h"

bool context_is_disturbed(const Run *run, const Result *result);

/* In words, such as "throttled: thermal". NULL when the measurement was not disturbed. */
const char *context_disturbance(Arena *arena, const Run *run, const Result *result);

/* The machine that measured, or NULL if it is unknown. */
const char *context_runner(const Run *run);

/* Notes each driver, image, clock and power limit that differs between two runs, with `suffix` after it. */
void context_note_differences(Arena *arena, const Run *before, const Run *after, const char *suffix,
                              Notes *notes);

/* The same for each of the candidate's runs, against the last base run. */
void context_note_changes(Arena *arena, const Evidence *evidence, Notes *notes);

/* The testbed of a run's first result, or NULL. */
const char *context_testbed(const Run *run);
