/* The errors for a command or a flag that does not exist, with the one that was probably meant. */
#pragma once

#include "app/cli/commands.h"

/* `group` is the word that came before, such as "db", or NULL. Returns false. */
bool suggest_command(Arena *arena, const char *group, const char *word, Error *error);

/* `flag` is without its value, which may be a secret that someone tried to pass. Returns false. */
bool suggest_flag(Arena *arena, const Command *command, const char *flag, Error *error);

/* The likeliest flag of this command, or of the program that it passes flags on to; or NULL. */
const char *suggest_nearest_flag(Arena *arena, const Command *command, const char *flag);
