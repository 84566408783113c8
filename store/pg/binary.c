#include "store/pg/binary.h"

#include <endian.h>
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

void binary_write_array(Buffer *out, BinaryType type, const void *items, size_t count)
{
    const ArrayHeader header = {htobe32(1), 0, htobe32(type), htobe32((uint32_t)count), htobe32(1)};
    char *array = buffer_extend(out, binary_array_size(count));
    memcpy(array, &header, sizeof header);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, (const char *)items + i * sizeof bits, sizeof bits);
        const ArrayItem item = {htobe32(sizeof bits), htobe64(bits)};
        memcpy(array + binary_array_size(i), &item, sizeof item);
    }
}

double *binary_read_doubles(Arena *arena, Bytes bytes, size_t *count)
{
    *count = bytes.size / sizeof(double);
    double *items = arena_array(arena, *count, sizeof *items);
    for (size_t i = 0; i < *count; i++) {
        uint64_t bits;
        memcpy(&bits, bytes.data + i * sizeof bits, sizeof bits);
        bits = be64toh(bits);
        memcpy(&items[i], &bits, sizeof bits);
    }
    return items;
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
