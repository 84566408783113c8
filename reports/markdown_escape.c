#include "reports/markdown_escape.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Hosts find references after rendering, when escapes are gone. Only a character in between stops them. */
static const char ZERO_WIDTH_SPACE[] = "\xE2\x80\x8B";

/* People, issues, merge requests, and GitLab's labels, milestones, epics and snippets. */
static const char SIGILS[] = "@#!~%&$";
static const char PUNCTUATION[] = "\\`*_[]|~$";

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    while ((text = strchr(text, '`'))) {
        const size_t length = strspn(text, "`");
        longest = length > longest ? length : longest;
        text += length;
    }
    return longest;
}

void markdown_add_code(Buffer *out, const char *text)
{
    text = text_printable(out->arena, text_or(text, " "));
    const size_t fence = longest_backtick_run(text) + 1;
    buffer_repeat(out, '`', fence);
    buffer_repeat(out, ' ', fence > 1);
    for (const char *at = text; *at; at++) {
        if (*at == '|')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *at);

        /* Parsers disagree on "\\|" and "\`"; and "<!--" could pass for a comment's marker. */
        if ((*at == '\\' && (at[1] == '|' || at[1] == '\0')) || (*at == '<' && at[1] == '!'))
            buffer_add(out, ZERO_WIDTH_SPACE);
    }
    buffer_repeat(out, ' ', fence > 1);
    buffer_repeat(out, '`', fence);
}

/* Whether a reference or a bare link would go on from the character at `at`. */
static bool starts_reference(const char *text, const char *at)
{
    const size_t before = (size_t)(at - text);
    if (strchr(SIGILS, *at))
        return at[1] != '\0' && !strchr(" ,;:)", at[1]);
    if (*at == ':')
        return at[1] != '\0' && at[1] != ' ';
    if (*at == '.')
        return before >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    return *at == '-' && before >= 2 && strncasecmp(at - 2, "gh", 2) == 0 && isdigit((unsigned char)at[1]);
}

void markdown_add_text(Buffer *out, const char *text)
{
    text = text_printable(out->arena, text_or(text, ""));
    for (const char *at = text; *at; at++) {
        const bool is_inside_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (*at == '<' || *at == '>' || *at == '&') {
            buffer_add(out, *at == '&' ? "&amp;" : (*at == '<' ? "&lt;" : "&gt;"));
        } else {
            if (strchr(PUNCTUATION, *at) && !(*at == '_' && is_inside_word))
                buffer_add_char(out, '\\');
            buffer_add_char(out, *at);
        }
        if (starts_reference(text, at) || (*at == '\\' && at[1] == '|'))
            buffer_add(out, ZERO_WIDTH_SPACE);
    }
}
