#include "lib/base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <threads.h>
#include <wchar.h>

enum {
    LAST_CODE_POINT = 0x10FFFF,
    ASCII_RUN = sizeof(uint64_t),
    LONGEST_SUGGESTED_WORD = 40,
};

void strings_add(Arena *arena, Strings *strings, const char *text)
{
    ARRAY_APPEND(arena, strings->items, strings->count, text);
}

void strings_add_format(Arena *arena, Strings *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strings_add(arena, strings, text_vformat(arena, format, arguments));
    va_end(arguments);
}

bool strings_contain(const Strings *strings, const char *text)
{
    return text_position(text, strings->items, strings->count) < strings->count;
}

char *strings_join(Arena *arena, const Strings *strings, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < strings->count; i++)
        size += strlen(separator) + strlen(strings->items[i]);
    char *joined = arena_chars(arena, size);
    char *end = joined;
    for (size_t i = 0; i < strings->count; i++) {
        if (i > 0)
            end = stpcpy(end, separator);
        end = stpcpy(end, strings->items[i]);
    }
    return joined;
}

Bytes bytes_skip(Bytes bytes, size_t size)
{
    return (Bytes){bytes.data + size, bytes.size - size};
}

Bytes bytes_skip_space(Bytes bytes)
{
    while (bytes.size > 0 && isspace((unsigned char)*bytes.data))
        bytes = bytes_skip(bytes, 1);
    return bytes;
}

bool bytes_contain(Bytes bytes, const char *part)
{
    return memmem(bytes.data, bytes.size, part, strlen(part)) != NULL;
}

Bytes text_bytes(const char *text)
{
    return (Bytes){text, strlen(text)};
}

char *text_slice(Arena *arena, const char *start, size_t length)
{
    char *copy = arena_chars(arena, length + 1);
    if (length > 0)
        memcpy(copy, start, length);
    return copy;
}

char *text_copy(Arena *arena, const char *text)
{
    return text ? text_slice(arena, text, strlen(text)) : NULL;
}

char *text_until(Arena *arena, const char *text, const char *stops)
{
    return text_slice(arena, text, strcspn(text, stops));
}

char *text_trim(Arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return text_slice(arena, text, length);
}

char *text_lower(Arena *arena, const char *text)
{
    char *lower = text_slice(arena, text, strlen(text));
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments)
{
    char brief[128]; /* most texts fit, and then need no second pass */
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(brief, sizeof brief, format, measuring);
    va_end(measuring);
    if (length >= 0 && (size_t)length < sizeof brief)
        return text_slice(arena, brief, (size_t)length);

    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = arena_chars(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

Strings text_split(Arena *arena, const char *text, char separator)
{
    Strings pieces = {0};
    while (text && *text) {
        const char *end = strchrnul(text, separator);
        if (end > text)
            strings_add(arena, &pieces, text_slice(arena, text, (size_t)(end - text)));
        text = *end ? end + 1 : end;
    }
    return pieces;
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

const char *text_or(const char *text, const char *fallback)
{
    return text_is_empty(text) ? fallback : text;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_shell_word(Arena *arena, const char *text)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./,=";
    /* zsh expands a leading '='. */
    if (*text && *text != '=' && text[strspn(text, plain)] == '\0')
        return text;
    Strings pieces = {0};
    for (char *rest = text_copy(arena, text); rest;)
        strings_add(arena, &pieces, strsep(&rest, "'"));
    return text_format(arena, "'%s'", strings_join(arena, &pieces, "'\\''"));
}

bool text_take(const char **cursor, char expected)
{
    bool is_there = **cursor == expected;
    *cursor += is_there;
    return is_there;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool text_has_word(const char *text, const char *words)
{
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]))
            length++;
        for (const char *word = words; length > 0 && *word;) {
            size_t word_length = strcspn(word, " ");
            if (word_length == length && strncasecmp(word, text, length) == 0)
                return true;
            word += word_length + (word[word_length] == ' ');
        }
        text += length > 0 ? length : 1;
    }
    return false;
}

bool text_is_one_of(const char *text, const char *const *names)
{
    while (*names && !text_equal(text, *names))
        names++;
    return *names != NULL;
}

size_t text_position(const char *text, const char *const *names, size_t count)
{
    size_t position = 0;
    while (position < count && !text_equal(text, names[position]))
        position++;
    return position;
}

/* The program stays in the "C" locale, whatever LANG says. Only wcwidth() is shown another. */
static locale_t utf8_locale;
static tss_t decoders;
static once_flag utf8_is_set_up = ONCE_FLAG_INIT;

static void close_decoder(void *decoder)
{
    iconv_close(decoder);
}

static void set_up_utf8(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    tss_create(&decoders, close_decoder);
}

/* iconv has this conversion built in. mbrtoc32() needs a locale's files, which a bare container may lack. */
size_t text_decode_utf8(const char *text, size_t available, uint32_t *code_point)
{
    if (available > 0 && isascii(*text)) {
        *code_point = (uint32_t)*text;
        return 1;
    }
    call_once(&utf8_is_set_up, set_up_utf8);
    if (!tss_get(decoders))
        tss_set(decoders, iconv_open("WCHAR_T", "UTF-8"));
    char *in = (char *)text;
    char *out = (char *)code_point;
    size_t room = sizeof *code_point;
    iconv(tss_get(decoders), &in, &available, &out, &room);
    return room == 0 && *code_point <= LAST_CODE_POINT ? (size_t)(in - text) : 0;
}

/* Whole files are checked, and most of their bytes are ASCII. */
static bool is_ascii_run(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return (word & UINT64_C(0x8080808080808080)) == 0;
}

bool text_is_utf8(const char *text, size_t length)
{
    uint32_t code_point;
    for (size_t at = 0; at < length;) {
        while (at + ASCII_RUN <= length && is_ascii_run(text + at))
            at += ASCII_RUN;
        if (at == length)
            break;
        size_t step = text_decode_utf8(text + at, length - at, &code_point);
        if (step == 0)
            return false;
        at += step;
    }
    return true;
}

size_t text_width(const char *text)
{
    call_once(&utf8_is_set_up, set_up_utf8);
    locale_t previous = uselocale(utf8_locale);
    size_t width = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t code_point;
        size_t length = text_decode_utf8(text, left, &code_point);
        int columns = length > 0 ? wcwidth((wchar_t)code_point) : -1;
        width += columns >= 0 ? (size_t)columns : 1;
        length = length > 0 ? length : 1;
        text += length;
        left -= length;
    }
    uselocale(previous);
    return width;
}

bool text_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

size_t text_fit(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    while (length > 0 && text_is_continuation(text[length]))
        length--;
    return length;
}

static bool is_printable(uint32_t code_point)
{
    bool is_control = code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0);
    bool is_separator_or_override = code_point >= 0x2028 && code_point <= 0x202E;
    bool is_isolate = code_point >= 0x2066 && code_point <= 0x2069;
    return !is_control && !is_separator_or_override && !is_isolate;
}

void text_make_printable(char *text)
{
    size_t length = strlen(text);
    char *out = text;
    for (size_t at = 0; at < length;) {
        uint32_t code_point;
        size_t step = text_decode_utf8(text + at, length - at, &code_point);
        if (step > 0 && is_printable(code_point)) {
            memmove(out, text + at, step);
            out += step;
        } else {
            *out++ = '?';
        }
        at += step > 0 ? step : 1;
    }
    *out = '\0';
}

char *text_printable(Arena *arena, const char *text)
{
    char *copy = text_slice(arena, text, strlen(text));
    text_make_printable(copy);
    return copy;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours each count as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[LONGEST_SUGGESTED_WORD + 1][LONGEST_SUGGESTED_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t best = edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            best = smaller(best, smaller(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

const char *text_suggest(const char *word, const char *const *candidates, size_t count)
{
    size_t length = strlen(word);
    const char *best = NULL;
    size_t fewest_edits = length / 4 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t candidate_length = strlen(candidates[i]);
        if (length > LONGEST_SUGGESTED_WORD || candidate_length > LONGEST_SUGGESTED_WORD)
            continue;
        size_t edits = edit_distance(word, length, candidates[i], candidate_length);
        if (edits < fewest_edits) {
            fewest_edits = edits;
            best = candidates[i];
        }
    }
    return best;
}
