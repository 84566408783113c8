/* --help, made from the tables of commands and options. */
#pragma once

#include "app/cli/commands.h"
#include "lib/core/buffer.h"

/* The list of commands: all, or those of a group such as "db". */
void help_write_overview(Buffer *out, const char *group);

void help_write_command(Buffer *out, const Command *command);
