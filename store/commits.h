/* First-parent ancestry and commit times. Only base runs add to them. */
#pragma once

#include "lib/core/run.h"
#include "store/projects.h"

/* A commit and its first parents, newest first. */
typedef struct {
    Strings commits;
    bool reaches_root; /* the last has no parent */
    Timestamp time;    /* of the first; 0 if unknown */
    Pairs merges;      /* for those that merged a PR, its number */
} Ancestry;

/* Records the runs' commits and the ancestry. What is already known is kept. */
bool commits_record(const Project *project, const Runs *runs, const Ancestry *ancestry, Error *error);

/* If the name is a hash or its first seven digits or more, makes it the one stored spelling that fits. */
bool commits_respell(const Project *project, const char **name, Error *error);

/* Keeps the ancestry that a PR's run came with, for the later checks of that run and nothing else. */
bool commits_record_claim(const Project *project, int64_t run_id, const Ancestry *ancestry, Error *error);
bool commits_find_claim(const Project *project, int64_t run_id, Ancestry *ancestry, Error *error);

typedef struct {
    const char *sha;
    const char *parent; /* NULL if unknown, or a root */
    bool is_root;
    Timestamp time;
    Strings branches; /* of its base runs, so empty if it has none. NULL stands for an unknown branch */
} Commit;

typedef struct {
    Commit *items;
    size_t count;
} Commits;

/* All of them, newest first by time; those without a time come last. */
bool commits_list(const Project *project, Commits *commits, Error *error);

/* Those stored of `commit` and its first parents, to `depth` in all, nearest first. `claimed` fills gaps. */
bool commits_list_ancestors(const Project *project, const char *commit, const Ancestry *claimed, size_t depth,
                            Commits *commits, Error *error);
