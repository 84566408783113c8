/* The OpenAPI description, made from the tables of operations and options so that it cannot drift from them.
 */
#pragma once

#include "lib/core/buffer.h"

void openapi_write(Buffer *out);
