/* What Megatron-LM's two shapes of golden file share: they name their test and platform only in their path.
 */
#pragma once

#include "ingest/source.h"

/* The label lives in `source->arena`. */
Label megatron_golden_label(Source *source, const char *fallback);
