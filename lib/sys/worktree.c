#include "lib/sys/worktree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/sys/file.h"
#include "lib/sys/process.h"

/* `words` are split at spaces, and `operands` follow whole. */
static bool git(Arena *arena, const char *folder, const char *words, const Strings *operands,
                const char **output, Error *error)
{
    Strings argv = text_split(arena, text_format(arena, "git %s", words), ' ');
    for (size_t i = 0; operands && i < operands->count; i++)
        strings_add(arena, &argv, operands->items[i]);
    strings_add(arena, &argv, NULL);
    ProcessSpec spec = {
        .argv = argv.items, .folder = folder, .output = STREAM_CAPTURE, .errors = STREAM_CAPTURE};
    ProcessResult result;
    if (!process_run(arena, &spec, &result, error))
        return false;
    if (output)
        *output = text_trim(arena, result.output.data);
    if (result.exit_code == 0)
        return true;
    error_set(error, ERROR_INPUT, "git %s failed: %.*s", words, (int)strcspn(result.errors.data, "\n"),
              result.errors.data);
    return error_hint(error, "run this in a full clone of the repository that you own");
}

bool worktree_open(Arena *arena, const char *checkout, const char *name, const char *commit,
                   Worktree *worktree, Error *error)
{
    const char *common;
    *worktree = (Worktree){.checkout = checkout, .lock = -1};
    if (!git(arena, checkout, "rev-parse --path-format=absolute --git-common-dir", NULL, &common, error) ||
        !file_make_folder(arena, text_format(arena, "%s/benchgate", common), error))
        return false;
    const char *path = text_format(arena, "%s/benchgate/%s", common, name);
    worktree->lock = open(text_format(arena, "%s.lock", path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (worktree->lock < 0 || flock(worktree->lock, LOCK_EX | LOCK_NB) != 0) {
        error_set(error, ERROR_CONFLICT, "cannot lock '%s'", path);
        return error_hint(error, "another command may be at work in it; let that one finish");
    }
    worktree->path = path;

    /* One that was interrupted in the middle of a checkout is made anew. */
    Error broken;
    if (file_exists(text_format(arena, "%s/.git", path)) && worktree_switch(arena, worktree, commit, &broken))
        return true;
    const char *operands[] = {path, commit};
    return file_remove_tree(path, error) && git(arena, checkout, "worktree add --force --force --detach --",
                                                &(Strings){operands, 2}, NULL, error);
}

bool worktree_switch(Arena *arena, const Worktree *worktree, const char *commit, Error *error)
{
    const char *path = worktree->path;
    if (!git(arena, path, "checkout --quiet --force --detach", &(Strings){&commit, 1}, NULL, error) ||
        !git(arena, path, "clean --quiet --force -d", NULL, NULL, error))
        return false;
    return !file_exists(text_format(arena, "%s/.gitmodules", path)) ||
           git(arena, path, "submodule update --init --recursive", NULL, NULL, error);
}

void worktree_close(Arena *arena, Worktree *worktree, bool removes_files)
{
    Error ignored;
    if (removes_files && worktree->path)
        git(arena, worktree->checkout, "worktree remove --force --force --", &(Strings){&worktree->path, 1},
            NULL, &ignored);
    if (worktree->lock >= 0)
        close(worktree->lock);
}
