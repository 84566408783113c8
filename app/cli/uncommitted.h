/*
 * What is measured in a work tree with uncommitted changes is not HEAD. This applies only where the commit
 * was detected outside CI, since a job may patch its checkout and still mean the commit.
 */
#pragma once

#include "app/cli/shipment.h"

/* Makes such a tree a PR's commit of its own, so that it neither enters the history nor fails HEAD. */
void uncommitted_set_apart(Shipment *shipment);

/* After `ingest`, which stores what it is given. */
void uncommitted_warn_if_stored(const Shipment *shipment);
