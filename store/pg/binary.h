/* PostgreSQL's binary form of one-dimensional arrays without NULLs. Items have eight bytes, unless they are
 * keys. */
#pragma once

#include "lib/base/buffer.h"

/* The OIDs of the items' types. */
typedef enum {
    BINARY_BIGINT = 20,
    BINARY_FLOAT8 = 701,
} BinaryType;

size_t binary_array_size(size_t count);
void binary_write_array(Buffer *out, BinaryType type, const void *items, size_t count);

/* A uuid[], from keys of 32 hexadecimal digits. */
void binary_write_keys(Buffer *out, const Strings *keys);

/* Takes `count` doubles as float8send() gives them, and puts them `stride` apart. NaN for any that it lacks.
 */
void binary_read_doubles(Bytes bytes, double *items, size_t count, size_t stride);

/* NULL if it is empty, or SQL's NULL. */
void *binary_read_array(Arena *arena, Bytes array, size_t *count);
