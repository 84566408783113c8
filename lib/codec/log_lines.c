#include "lib/codec/log_lines.h"

#include <ctype.h>
#include <string.h>

enum {
    ESCAPE = 0x1b,
    FREE_MISSES = 16,
    BYTES_PER_MISS = 128,
};

LogLines log_lines_new(Arena *arena, Bytes text)
{
    return (LogLines){.rest = text, .next_number = 1, .buffer = buffer_new(arena)};
}

static bool is_break(char character)
{
    return character == '\n' || character == '\r';
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

/* `at` is just past the escape character. */
static const char *skip_escape(const char *at, const char *end)
{
    if (at == end || is_break(*at))
        return at;
    char kind = *at++;
    if (kind == '[') {
        while (at < end && *at >= ' ' && *at < '@')
            at++;
    } else if (kind == ']' || kind == '_') {
        while (at < end && *at != '\a' && *at != ESCAPE && !is_break(*at))
            at++;
    } else if (kind != '(') {
        return at;
    }
    return at < end && *at != ESCAPE && !is_break(*at) ? at + 1 : at;
}

/* Copies one character that is not plain ASCII. Web pages put no-break spaces in pasted text. */
static const char *copy_special(Buffer *buffer, const char *at, const char *end)
{
    if (*at == ESCAPE)
        return skip_escape(at + 1, end);
    if (end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0) {
        buffer_add_char(buffer, ' ');
        return at + 2;
    }
    if (end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
        return at + 3;
    if ((unsigned char)*at >= ' ')
        buffer_add_char(buffer, *at);
    return at + 1;
}

/* Copies the next line's visible text to the buffer, and returns where its line break is. */
static const char *copy_line(Buffer *buffer, const char *at, const char *end)
{
    while (at < end && !is_break(*at)) {
        const char *start = at;
        while (at < end && ((*at >= ' ' && *at <= '~') || *at == '\t'))
            at++;
        buffer_add_bytes(buffer, start, (size_t)(at - start));
        if (at < end && !is_break(*at))
            at = copy_special(buffer, at, end);
    }
    return at;
}

/* In a shape, '9' stands for one digit and '#' for one or more. Returns the text after it, or NULL. */
static char *after_shape(char *text, const char *shape)
{
    for (; *shape; shape++, text++) {
        bool wants_digit = *shape == '9' || *shape == '#';
        if (wants_digit ? !isdigit((unsigned char)*text) : *text != *shape)
            return NULL;
        while (*shape == '#' && isdigit((unsigned char)text[1]))
            text++;
    }
    return text;
}

static char *after_any_shape(char *text, const char *const *shapes)
{
    for (; *shapes; shapes++) {
        char *rest = after_shape(text, *shapes);
        if (rest)
            return rest;
    }
    return NULL;
}

static char *after_time_stamp(char *text)
{
    static const char *const clocks[] = {"9999-99-99T99:99:99", "9999-99-99 99:99:99", "9999/99/99 99:99:99",
                                         "99:99:99", NULL};
    static const char *const fractions[] = {".#", ",#", "", NULL};
    static const char *const zones[] = {"Z 99O+", "Z 99O", "Z 99E", "Z", "+99:99",
                                        "-99:99", "+9999", "-9999", "",  NULL};
    bool is_bracketed = *text == '[';
    char *rest = after_any_shape(text + is_bracketed, clocks);
    if (!rest)
        return NULL;
    rest = after_any_shape(after_any_shape(rest, fractions), zones);
    if (is_bracketed)
        return *rest == ']' ? rest + 1 : NULL;
    rest += *rest == ':';
    return !*rest || is_blank(*rest) ? rest : NULL;
}

static char *after_rank_label(char *text)
{
    static const char *const labels[] = {
        "[#,#]<stdout>:", "[#,#]<stderr>:", "[rank#]:", "[default#]:", "[#] ", "#: ", NULL};
    char *rest = after_shape(text, "#:");
    return rest && !*rest ? rest : after_any_shape(text, labels);
}

/* `gh run view --log` puts the job and the step before the time stamp. */
static char *after_job_and_step(char *text)
{
    char *tab = strchr(text, '\t');
    tab = tab ? strchr(tab + 1, '\t') : NULL;
    return tab && after_shape(tab + 1, "9999-99-99T99:99:99.9999999Z") ? tab + 1 : text;
}

static char *after_prefixes(char *text)
{
    text = after_job_and_step(text);
    for (;;) {
        while (is_blank(*text))
            text++;
        if (*text != '[' && !isdigit((unsigned char)*text))
            return text;
        char *rest = after_time_stamp(text);
        rest = rest ? rest : after_rank_label(text);
        if (!rest)
            return text;
        text = rest;
    }
}

bool log_lines_next(LogLines *lines)
{
    if (lines->rest.size == 0)
        return false;
    const char *end = lines->rest.data + lines->rest.size;
    Buffer *buffer = &lines->buffer;
    buffer_truncate(buffer, 0);
    const char *at = copy_line(buffer, lines->rest.data, end);
    lines->number = lines->next_number;
    lines->is_cut = at == end;

    /* A carriage return alone, as from a progress bar, ends the text but not the numbered line. */
    while (at < end && *at == '\r')
        at++;
    if (at < end && *at == '\n') {
        lines->next_number++;
        at++;
    }
    lines->rest = (Bytes){at, (size_t)(end - at)};

    size_t length = buffer->size;
    while (length > 0 && is_blank(buffer->data[length - 1]))
        length--;
    buffer_truncate(buffer, length);
    lines->whole = buffer->data;
    lines->text = after_prefixes(buffer->data);
    return true;
}

/* Capitals are rare in logs, so memchr() on one beats memmem() several times over, until it misses often. */
static const char *find_word(Bytes text, Bytes word)
{
    size_t anchor = word.size;
    while (anchor > 0 && !isupper((unsigned char)word.data[anchor - 1]))
        anchor--;
    size_t start = 0;
    for (size_t misses = 0; anchor > 0 && misses <= FREE_MISSES + start / BYTES_PER_MISS; misses++, start++) {
        if (text.size - start < word.size)
            return NULL;
        const char *from = text.data + start + anchor - 1;
        const char *capital = memchr(from, word.data[anchor - 1], text.size - start - word.size + 1);
        if (!capital)
            return NULL;
        start += (size_t)(capital - from);
        if (memcmp(text.data + start, word.data, word.size) == 0)
            return text.data + start;
    }
    return memmem(text.data + start, text.size - start, word.data, word.size);
}

/* Looks for the marker's longest word, since the spaces in it may be of another kind in the text. */
static const char *find_marker(Bytes text, const char *marker)
{
    Bytes longest = {marker, 0};
    for (const char *word = marker; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        longest = length > longest.size ? (Bytes){word, length} : longest;
        word += length;
    }
    return text.size > 0 ? find_word(text, longest) : NULL;
}

bool log_lines_next_with(LogLines *lines, const char *marker)
{
    Bytes *rest = &lines->rest;
    for (const char *start; (start = find_marker(*rest, marker)) != NULL;) {
        while (start > rest->data && !is_break(start[-1]))
            start--;
        *rest = (Bytes){start, rest->size - (size_t)(start - rest->data)};
        if (log_lines_next(lines) && strstr(lines->text, marker))
            return true;
    }
    return false;
}

bool log_lines_any(Bytes text, const char *marker, bool (*test)(const char *line))
{
    Arena *scratch = arena_new();
    LogLines lines = log_lines_new(scratch, text);
    bool is_found = false;
    while (!is_found && log_lines_next_with(&lines, marker))
        is_found = test(lines.text);
    arena_free(scratch);
    return is_found;
}

Bytes log_lines_clean(Arena *arena, Bytes text)
{
    Buffer clean = buffer_new(arena);
    LogLines lines = log_lines_new(arena, text);
    while (log_lines_next(&lines)) {
        buffer_add(&clean, lines.text);
        buffer_add_char(&clean, lines.next_number > lines.number ? '\n' : '\r');
    }
    return buffer_bytes(&clean);
}

size_t log_count_lines(Bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

char *log_trim(char *text)
{
    while (is_blank(*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && is_blank(text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

size_t log_split_words(char *line, const char **words, size_t capacity)
{
    size_t count = 0;
    while (*line) {
        if (is_blank(*line)) {
            *line++ = '\0';
            continue;
        }
        if (count < capacity)
            words[count] = line;
        count++;
        while (*line && !is_blank(*line))
            line++;
    }
    return count;
}
