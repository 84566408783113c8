#include "lib/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    INITIAL_BYTES = 64
};

Buffer buffer_new(Arena *arena)
{
    return (Buffer){.arena = arena, .data = arena_alloc(arena, INITIAL_BYTES), .capacity = INITIAL_BYTES};
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->data, buffer->size};
}

char *buffer_extend(Buffer *buffer, size_t size)
{
    const size_t needed = buffer->size + size + 1;
    if (needed > buffer->capacity) {
        const size_t capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
        buffer->data = arena_grow(buffer->arena, buffer->data, capacity, 1);
        buffer->capacity = capacity;
    }
    char *added = buffer->data + buffer->size;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return added;
}

void buffer_add_bytes(Buffer *buffer, const void *data, size_t size)
{
    if (size > 0)
        memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char character)
{
    *buffer_extend(buffer, 1) = character;
}

void buffer_repeat(Buffer *buffer, char character, size_t count)
{
    memset(buffer_extend(buffer, count), character, count);
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;

    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void buffer_truncate(Buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}
