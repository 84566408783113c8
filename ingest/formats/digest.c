/* Any file at all, as the digest of an output that must not change. */
#include <math.h>
#include <sodium.h>

#include "ingest/format.h"

static bool read_digest(Source *source, Error *error)
{
    /* Two runs that both wrote nothing would agree. */
    if (source->text.size == 0)
        return true;
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    crypto_hash_sha256(hash, (const unsigned char *)source->text.data, source->text.size);
    sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);

    const Label label = {.benchmark = "output",
                         .is_unnamed = true,
                         .metric = "output",
                         .unit = "1",
                         .direction = DIRECTION_NONE};
    const char *digest = text_format(source->scratch, "sha256:%s", hex);
    return source_add(source, &label, &(Measurement){.value = NAN, .digest = digest}, error);
}

const Format FORMAT_DIGEST = {.name = "digest", .kind = FORMAT_BINARY, .read_text = read_digest};
