#include "store/pg/binary.h"

#include <endian.h>
#include <sodium.h>
#include <stdint.h>
#include <string.h>

/* An array is this header, and then each item after its length. All is big-endian. */
typedef struct {
    uint32_t dimensions;
    uint32_t has_null;
    uint32_t type;
    uint32_t count;
    uint32_t first_index;
} ArrayHeader;

typedef struct __attribute__((packed)) {
    uint32_t length;
    uint64_t bits;
} ArrayItem;

size_t binary_array_size(size_t count)
{
    return sizeof(ArrayHeader) + count * sizeof(ArrayItem);
}

static void write_header(Buffer *out, uint32_t type, size_t count)
{
    const ArrayHeader header = {htobe32(1), 0, htobe32(type), htobe32((uint32_t)count), htobe32(1)};
    buffer_add_bytes(out, &header, sizeof header);
}

void binary_write_array(Buffer *out, BinaryType type, const void *items, size_t count)
{
    write_header(out, type, count);
    char *array = buffer_extend(out, count * sizeof(ArrayItem));
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, (const char *)items + i * sizeof bits, sizeof bits);
        const ArrayItem item = {htobe32(sizeof bits), htobe64(bits)};
        memcpy(array + i * sizeof item, &item, sizeof item);
    }
}

void binary_write_keys(Buffer *out, const Strings *keys)
{
    enum {
        UUID_TYPE = 2950,
        UUID_BYTES = 16,
    };
    write_header(out, UUID_TYPE, keys->count);
    for (size_t i = 0; i < keys->count; i++) {
        const uint32_t length = htobe32(UUID_BYTES);
        buffer_add_bytes(out, &length, sizeof length);
        sodium_hex2bin((unsigned char *)buffer_extend(out, UUID_BYTES), UUID_BYTES, keys->items[i],
                       strlen(keys->items[i]), NULL, NULL, NULL);
    }
}

void binary_read_doubles(Bytes bytes, double *items, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = UINT64_MAX;
        if (i < bytes.size / sizeof bits)
            memcpy(&bits, bytes.data + i * sizeof bits, sizeof bits);
        bits = be64toh(bits);
        memcpy(&items[i * stride], &bits, sizeof bits);
    }
}

void *binary_read_array(Arena *arena, Bytes array, size_t *count)
{
    *count = array.size > sizeof(ArrayHeader) ? (array.size - sizeof(ArrayHeader)) / sizeof(ArrayItem) : 0;
    if (*count == 0)
        return NULL;
    char *items = arena_array(arena, *count, sizeof(uint64_t));
    for (size_t i = 0; i < *count; i++) {
        ArrayItem item;
        memcpy(&item, array.data + binary_array_size(i), sizeof item);
        const uint64_t bits = be64toh(item.bits);
        memcpy(items + i * sizeof bits, &bits, sizeof bits);
    }
    return items;
}
