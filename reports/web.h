/* The files of reports/web/, which the server hands out and report_html() joins. */
#pragma once

#include "lib/core/buffer.h"
#include "lib/core/embedded.h"
#include "lib/core/pairs.h"

extern const EmbeddedFile WEB_FILES[];

/* Writes the named file with each @KEY@ replaced. The values must already be fit for their place. */
void web_fill_template(Buffer *out, const char *name, const Pair *values, size_t count);
