/* What people with write access have allowed a PR: accepted regressions, and skipping its check. */
#pragma once

#include "app/ops/lineage.h"
#include "app/ops/operation.h"
#include "app/ops/request_origin.h"
#include "hosts/host.h"
#include "regress/judge.h"

/* Directives as the JSON of the parameter `directives`, and back. NULL text holds none. */
const char *waivers_write_directives(Arena *arena, const Directives *directives);
bool waivers_read_directives(Arena *arena, const char *text, Directives *directives, Error *error);

/* The newest request to skip, or NULL. */
const Directive *waivers_find_skip(const Directives *directives);

/*
 * Sets the evidence's acceptances, and the shifts of accepted PRs that its history has since merged. An
 * accepted PR that is merged but not yet measured lends its acceptance, so that the next PR is not blamed for
 * it.
 *
 * An accept directive covers the PR's last check before it was written. It is stored only if the caller has
 * the scope write; else it holds for this check alone, so that a `pr` token never moves a baseline.
 */
bool waivers_apply(const Call *call, const Provenance *provenance, const Lineage *lineage,
                   const Directives *directives, Evidence *evidence, Notes *notes, Error *error);
