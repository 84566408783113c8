#include "lib/codec/encoding.h"

#include <string.h>

enum {
    SNIFFED_BYTES = 256,
    REPLACEMENT_CHARACTER = 0xfffd,
};

typedef enum {
    BYTES_UTF8,
    BYTES_UTF16_LITTLE,
    BYTES_UTF16_BIG,
    BYTES_BINARY,
} Layout;

static bool starts_with(Bytes bytes, const char *mark)
{
    return bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
}

/* Result files are mostly ASCII, so without a mark UTF-16 shows as a zero in every other byte. */
static Layout sniff(Bytes bytes)
{
    if (starts_with(bytes, "\xff\xfe"))
        return BYTES_UTF16_LITTLE;
    if (starts_with(bytes, "\xfe\xff"))
        return BYTES_UTF16_BIG;
    size_t size = bytes.size < SNIFFED_BYTES ? bytes.size : SNIFFED_BYTES;
    size_t zeros[2] = {0};
    for (size_t i = 0; i < size; i++)
        zeros[i % 2] += bytes.data[i] == '\0';
    if (zeros[0] + zeros[1] == 0)
        return BYTES_UTF8;
    if (zeros[0] == 0 && zeros[1] > size / 3)
        return BYTES_UTF16_LITTLE;
    return zeros[1] == 0 && zeros[0] > size / 3 ? BYTES_UTF16_BIG : BYTES_BINARY;
}

bool encoding_is_binary(Bytes bytes)
{
    return sniff(bytes) == BYTES_BINARY;
}

/* Returns the end of what it wrote. */
static char *put_utf8(char *out, uint32_t code_point)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int followers = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    *out++ = (char)(leads[followers] | code_point >> (6 * followers));
    while (followers-- > 0)
        *out++ = (char)(0x80 | ((code_point >> (6 * followers)) & 0x3f));
    return out;
}

static uint32_t unit_at(Bytes bytes, size_t at, Layout layout)
{
    uint32_t first = (unsigned char)bytes.data[at];
    uint32_t second = (unsigned char)bytes.data[at + 1];
    return layout == BYTES_UTF16_LITTLE ? second << 8 | first : first << 8 | second;
}

static Bytes from_utf16(Arena *arena, Bytes bytes, Layout layout)
{
    char *start = arena_chars(arena, bytes.size / 2 * 3 + 1);
    char *out = start;
    for (size_t at = 0; at < bytes.size; at += 2) {
        uint32_t unit = unit_at(bytes, at, layout);
        uint32_t next = at + 2 < bytes.size ? unit_at(bytes, at + 2, layout) : 0;
        if (unit >> 10 == 0xd800 >> 10 && next >> 10 == 0xdc00 >> 10) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff));
            at += 2;
        } else if (unit >= 0xd800 && unit <= 0xdfff) {
            unit = REPLACEMENT_CHARACTER;
        }
        out = put_utf8(out, unit);
    }
    return (Bytes){start, (size_t)(out - start)};
}

static uint32_t from_windows_1252(unsigned char byte)
{
    static const uint16_t from_0x80[] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
    };
    return byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

static size_t valid_length(const char *text, size_t size)
{
    size_t at = 0;
    while (at < size) {
        uint64_t word;
        if (size - at >= sizeof word) {
            memcpy(&word, text + at, sizeof word);
            if ((word & UINT64_C(0x8080808080808080)) == 0) {
                at += sizeof word;
                continue;
            }
        }
        uint32_t code_point;
        size_t length =
            (unsigned char)text[at] < 0x80 ? 1 : text_decode_utf8(text + at, size - at, &code_point);
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

static Bytes mend_utf8(Arena *arena, Bytes bytes)
{
    if (valid_length(bytes.data, bytes.size) == bytes.size)
        return bytes;
    char *start = arena_chars(arena, bytes.size * 3);
    char *out = start;
    for (size_t at = 0; at < bytes.size;) {
        size_t length = valid_length(bytes.data + at, bytes.size - at);
        out = mempcpy(out, bytes.data + at, length);
        at += length;
        if (at < bytes.size)
            out = put_utf8(out, from_windows_1252((unsigned char)bytes.data[at++]));
    }
    return (Bytes){start, (size_t)(out - start)};
}

bool encoding_to_utf8(Arena *arena, Bytes bytes, Bytes *text, Error *error)
{
    Layout layout = sniff(bytes);
    bool is_utf16 = layout == BYTES_UTF16_LITTLE || layout == BYTES_UTF16_BIG;
    if (is_utf16 && bytes.size % 2 != 0) {
        error_set(error, ERROR_INPUT, "the UTF-16 text is truncated: it ends in the middle of a character");
        return error_hint(error, "check that it was copied whole, or save it as UTF-8");
    }
    *text = is_utf16 ? from_utf16(arena, bytes, layout) : mend_utf8(arena, bytes);
    while (starts_with(*text, "\xef\xbb\xbf"))
        *text = (Bytes){text->data + 3, text->size - 3};
    return true;
}
