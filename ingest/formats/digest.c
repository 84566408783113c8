/* Any file at all, as a digest. */
#include "ingest/formats/digest.h"

#include <math.h>
#include <sodium.h>

#include "ingest/format.h"

const char *digest_of(Arena *arena, Bytes content)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    crypto_hash_sha256(hash, (const unsigned char *)content.data, content.size);
    return text_format(arena, "sha256:%s", sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
}

static bool read_digest(Source *source, Error *error)
{
    /* An empty file gives no result, since two runs that both wrote nothing would agree. */
    if (source->text.size == 0)
        return true;
    const Label label = {.benchmark = "output",
                         .is_unnamed = true,
                         .metric = "output",
                         .unit = "1",
                         .direction = DIRECTION_NONE};
    return source_add(source, &label,
                      &(Measurement){.value = NAN, .digest = digest_of(source->scratch, source->text)},
                      error);
}

const Format FORMAT_DIGEST = {.name = "digest", .kind = FORMAT_BINARY, .read_text = read_digest};
