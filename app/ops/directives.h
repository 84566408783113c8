/* A PR's requests to skip or accept, on their way from the code host to a check. */
#pragma once

#include "app/ops/operation.h"

/* Directives as the JSON of the parameter `directives`. */
const char *directives_write(Arena *arena, const Directives *directives);

typedef struct {
    Directives directives;
    bool is_verified;  /* read by the server itself, or sent by a caller who may accept anyway */
    bool is_of_commit; /* the PR is known to be the commit's, as far as its directives can be trusted */
    Notes notes;       /* on requests that were left out, for their authors to see */
} Waivers;

/*
 * A server with a code host reads the PR's directives itself; otherwise they are the request's. That takes
 * the network, so call it before taking any lock.
 */
bool directives_gather(const Call *call, const Origin *origin, Waivers *waivers, Error *error);

/* The newest request to skip, or NULL. */
const Directive *directives_find_skip(const Waivers *waivers);
