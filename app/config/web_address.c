#include "app/config/web_address.h"

#include <ctype.h>
#include <string.h>

#include "lib/sys/http.h"

const char *web_address_clean(Arena *arena, const char *text)
{
    if (!text || !(text_starts_with(text, "http://") || text_starts_with(text, "https://")) ||
        !http_origin(arena, text))
        return NULL;
    for (const char *at = text; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("-._~:/%+[]", *at))
            return NULL;
    }
    size_t length = strlen(text);
    while (text[length - 1] == '/')
        length--;
    return text_slice(arena, text, length);
}

bool web_address_read(Arena *arena, const char *flag, const char *text, const char **address, Error *error)
{
    *address = web_address_clean(arena, text);
    if (*address || !text || text_equal(text, "none"))
        return true;
    /* It is not quoted, as it may hold a password. */
    error_set(error, ERROR_USAGE, "%s is not an address that can be linked to", flag);
    return error_hint(error,
                      "write it as https://HOST[:PORT][/PATH], with no password or query; or give none");
}
