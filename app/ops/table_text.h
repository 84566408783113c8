/* Rows and columns as text, in which users' text stays text. */
#pragma once

#include "lib/core/buffer.h"
#include "store/user_query.h"

/* Aligned columns, for a terminal. */
void table_write_aligned(Buffer *out, const Table *table);

/* RFC 4180. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
void table_write_csv(Buffer *out, const Table *table);

/* A list of objects, with numbers, booleans, JSON and arrays as themselves, and times in ISO 8601. */
void table_write_json(Buffer *out, const Table *table);
