/* The digest of an output that must not change. */
#pragma once

#include "lib/core/text.h"

/* "sha256:" and 64 hexadecimal digits. */
const char *digest_of(Arena *arena, Bytes content);
