/* Reads the `read` section of benchgate.yml. */
#pragma once

#include "ingest/ingest.h"
#include "lib/codec/yaml.h"

/* `section` may be NULL. Errors name the line. */
bool read_rules_read(Arena *arena, const YamlNode *section, const ReadRules **rules, Error *error);
