/* PostgreSQL's binary form of a one-dimensional array of eight-byte items, without NULLs. */
#pragma once

#include "lib/base/buffer.h"

/* The OIDs of the items' types. */
typedef enum {
    BINARY_BIGINT = 20,
    BINARY_FLOAT8 = 701,
} BinaryType;

size_t binary_array_size(size_t count);
void binary_write_array(Buffer *out, BinaryType type, const void *items, size_t count);

/* Doubles as float8send() gives them, one after another. */
double *binary_read_doubles(Arena *arena, Bytes bytes, size_t *count);

/* NULL if it is empty, or SQL's NULL. */
void *binary_read_array(Arena *arena, Bytes array, size_t *count);
