#include "lib/codec/tfrecord.h"

#include <string.h>
#include <threads.h>

enum {
    LENGTH_BYTES = 8,
    CHECKSUM_BYTES = 4,
    HEADER_BYTES = LENGTH_BYTES + CHECKSUM_BYTES,
};

static uint32_t crc_table[256];

/* CRC-32C, whose polynomial is not zlib's. */
static void fill_crc_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
        crc_table[byte] = crc;
    }
}

static uint64_t little_endian(const char *data, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | (unsigned char)data[size];
    return value;
}

/* Whether the bytes are followed by their masked checksum. */
static bool is_intact(const char *data, size_t size)
{
    static once_flag table_filled = ONCE_FLAG_INIT;
    call_once(&table_filled, fill_crc_table);
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ crc_table[(crc ^ (unsigned char)data[i]) & 0xff];
    crc = ~crc;
    return (uint32_t)((crc >> 15 | crc << 17) + 0xa282ead8) == little_endian(data + size, CHECKSUM_BYTES);
}

bool tfrecord_is_file(Bytes bytes)
{
    return bytes.size >= HEADER_BYTES && is_intact(bytes.data, LENGTH_BYTES);
}

static Bytes take_bytes(Bytes *rest, size_t size)
{
    Bytes taken = {rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return taken;
}

static bool refuse(const char *problem, Error *error)
{
    error_set(error, ERROR_INPUT, "%s", problem);
    return error_hint_truncated(error);
}

bool tfrecord_next(Bytes *rest, Bytes *record, Error *error)
{
    static const char truncated[] = "the file is truncated: it ends inside a record";
    static const char damaged[] = "the file is damaged: a record's checksum is wrong";
    if (rest->size < HEADER_BYTES + CHECKSUM_BYTES)
        return refuse(truncated, error);
    if (!tfrecord_is_file(*rest))
        return refuse(damaged, error);
    uint64_t size = little_endian(take_bytes(rest, HEADER_BYTES).data, LENGTH_BYTES);
    if (size > rest->size - CHECKSUM_BYTES)
        return refuse(truncated, error);
    *record = take_bytes(rest, size);
    take_bytes(rest, CHECKSUM_BYTES);
    return is_intact(record->data, record->size) || refuse(damaged, error);
}

static bool take_varint(Bytes *rest, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && rest->size > 0; shift += 7) {
        unsigned char byte = (unsigned char)*take_bytes(rest, 1).data;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_payload(Bytes *rest, ProtoField *field)
{
    if (field->type == PROTO_VARINT)
        return take_varint(rest, &field->integer);
    uint64_t size = field->type == PROTO_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
    bool is_sized = field->type == PROTO_BYTES ? take_varint(rest, &size)
                                               : field->type == PROTO_FIXED64 || field->type == PROTO_FIXED32;
    if (!is_sized || size > rest->size)
        return false;
    field->bytes = take_bytes(rest, size);
    return true;
}

bool proto_next(Bytes *message, ProtoField *field)
{
    Bytes rest = *message;
    uint64_t key;
    if (!take_varint(&rest, &key))
        return false;
    *field = (ProtoField){.number = key >> 3, .type = (ProtoType)(key & 7)};
    if (!take_payload(&rest, field))
        return false;
    *message = rest;
    return true;
}

ProtoField proto_find(Bytes message, uint64_t number)
{
    ProtoField found = {0};
    for (ProtoField field; proto_next(&message, &field);) {
        if (field.number == number)
            found = field;
    }
    return found;
}

bool proto_real(Bytes bytes, double *value)
{
    if (bytes.size == sizeof(double)) {
        uint64_t bits = little_endian(bytes.data, bytes.size);
        memcpy(value, &bits, sizeof *value);
        return true;
    }
    if (bytes.size != sizeof(float))
        return false;
    uint32_t bits = (uint32_t)little_endian(bytes.data, bytes.size);
    float single;
    memcpy(&single, &bits, sizeof single);
    *value = single;
    return true;
}
