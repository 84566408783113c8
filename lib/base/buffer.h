/* Text or bytes that grow in an arena. `data` is always NUL-terminated, and moves when something is added. */
#pragma once

#include <stddef.h>

#include "lib/base/arena.h"
#include "lib/base/text.h"

typedef struct {
    Arena *arena;
    char *data;
    size_t size; /* without the NUL */
    size_t capacity;
} Buffer;

Buffer buffer_new(Arena *arena);
Bytes buffer_bytes(const Buffer *buffer);

void buffer_add(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char character);
void buffer_add_bytes(Buffer *buffer, const void *data, size_t size);
void buffer_repeat(Buffer *buffer, char character, size_t count);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Lengthens the buffer, and returns where the new bytes go. */
char *buffer_extend(Buffer *buffer, size_t size);

/* Keeps the first `size` bytes. */
void buffer_truncate(Buffer *buffer, size_t size);
