/* Joins the runs of several files into one run, some reruns, or one history. */
#pragma once

#include "ingest/ingest.h"

typedef struct {
    const char *name;
    Runs runs;
} FileRuns;

/* There must be a file, and each must have a run. Leaves the reading's warnings as they are. */
bool merge_files(Arena *arena, const FileRuns *files, size_t count, bool reruns, Reading *reading,
                 Error *error);
