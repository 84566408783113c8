#include "app/cli/help.h"

#include "app/config/options.h"

void help_write_overview(Buffer *out, const char *group)
{
    buffer_add(
        out,
        "benchgate keeps benchmark results, and tells each pull request whether it made anything slower.\n"
        "\n"
        "usage: benchgate COMMAND [FLAG...]\n"
        "\n");
    for (const Command *command = COMMANDS; command->name; command++) {
        if (!group || text_starts_with(command->name, group))
            buffer_format(out, "  %-14s %s\n", command->name, command->summary);
    }
    buffer_add(out, "\n'benchgate COMMAND --help' has flags and examples. To see it work: benchgate demo\n");
}

void help_write_command(Buffer *out, const Command *command)
{
    const char *operands = command->operands ? text_format(out->arena, " %s", command->operands) : "";
    buffer_format(out, "benchgate %s: %s\n\nusage: benchgate %s [FLAG...]%s\n\n%s", command->name,
                  command->summary, command->name, operands, command->details);

    OptionGroups previous_group = 0;
    for (const Option *option = OPTIONS; option->name; option++) {
        if (!(option->group & (command->options | OPTIONS_COMMON)) || !(option->traits & OPTION_FLAG))
            continue;
        if (option->group != previous_group)
            buffer_add_char(out, '\n');
        previous_group = option->group;
        const char *usage = text_format(out->arena, "%s %s", option_flag(out->arena, option->name),
                                        text_or(option->value, ""));
        buffer_format(out, "  %-22s %s\n", usage, option->help);
    }
    buffer_add(
        out, "\nEach flag has a variable, which it overrides: BENCHGATE_PROJECT for --project, and so on.\n");
}
