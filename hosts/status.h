/* The commit status: what a branch protection rule waits for. */
#pragma once

#include "hosts/api.h"

/* `pull` is all zero when the commit is not the head of a PR. */
bool status_set(Api *api, const Publication *publication, const PullRequest *pull, Error *error);
