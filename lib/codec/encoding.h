/* Text as editors, shells and spreadsheets save it, to UTF-8. */
#pragma once

#include "lib/core/error.h"
#include "lib/core/text.h"

/* Whether the bytes are no text in any encoding that encoding_to_utf8() reads. Looks only at their start. */
bool encoding_is_binary(Bytes bytes);

/*
 * Reads UTF-8 or UTF-16, with or without a byte order mark. A byte that is not part of a UTF-8 character is
 * read as Windows-1252. Clean UTF-8 is not copied, so `text` may point into `bytes`.
 */
bool encoding_to_utf8(Arena *arena, Bytes bytes, Bytes *text, Error *error);
