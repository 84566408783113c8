/*
 * The pass over JSON text that comes before cJSON: the grammar, the encoding and the limits, in constant
 * memory, and then the few rewrites that let cJSON keep what it would reject or round.
 */
#pragma once

#include "lib/core/error.h"
#include "lib/core/text.h"

/* Begins the string that stands for a packed list. No valid UTF-8 holds this byte, so input cannot forge it.
 */
#define JSON_PACKED_MARK '\xff'

typedef struct {
    size_t value_count;  /* a packed list counts as one */
    size_t most_objects; /* in any one list */
    size_t most_numbers; /* in any one packed list */
    bool needs_rewriting;
} JsonSurvey;

/* With `pack`, long lists of numbers count as packed. Errors begin "line N: ". */
bool json_guard_check(Bytes text, bool pack, JsonSurvey *survey, Error *error);

/*
 * Checked text, with quotes around NaN, the infinities and integers too long for a double; and, with `pack`,
 * each long list of numbers as one string: the mark, then the numbers with commas between them.
 */
Bytes json_guard_rewrite(Arena *arena, Bytes text, bool pack);
