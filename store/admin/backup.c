#include "store/admin/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "lib/base/embedded.h"
#include "lib/sys/file.h"
#include "store/admin/dump.h"
#include "store/pg/connection.h"
#include "store/pg/pooler.h"
#include "store/projects/projects.h"

extern const EmbeddedFile STORE_VIEWS[];

/* The oldest that will do is best, since an older pg_restore cannot read what a newer pg_dump has written. */
static const Programs *find_program(Arena *arena, const char *name, int oldest, const char *command,
                                    Error *error)
{
    ProgramsList list;
    if (!programs_list(arena, name, &list, error))
        return NULL;
    const Programs *first = programs_pick(&list, oldest, PROGRAMS_ANY_NEWER);
    const Programs *exact = programs_pick(&list, oldest, oldest);
    if (first)
        return exact && !first->is_chosen ? exact : first;
    error_set(error, ERROR_NOT_FOUND, "this takes '%s' of PostgreSQL %d or later (%s)", name, oldest,
              programs_describe(arena, &list));
    if (list.count == 0 && oldest == PROGRAMS_OLDEST_VERSION)
        error_hint(error, PROGRAMS_INSTALL_HINT);
    else
        programs_hint_version(arena, oldest, command, error);
    return NULL;
}

static bool dump_into(Arena *arena, const Programs *programs, Store *store, const char *draft, Error *error)
{
    /* The views are made anew by restoring, and so are the logins, whose roles belong to the old cluster. */
    const char *dump[] = {
        "pg_dump",
        "--format=custom",
        "--schema=store",
        "--exclude-table=store.joinable_result", /* it needs the schema bench */
        "--exclude-table-data=store.sql_login",
        "--no-password",
        "--file",
        draft,
        NULL,
    };
    return dump_run(arena, programs, store, dump, NULL, error) ||
           error_hint(error, "check the free space where the backup goes");
}

/* A dump and its script change their session's settings, which the pooler would hand on to its next client.
 */
static bool require_own_session(Arena *arena, Store *store, Error *error)
{
    bool is_shared;
    if (!pooler_shares_sessions(arena, store, &is_shared, error))
        return false;
    if (!is_shared)
        return true;
    error_set(error, ERROR_USAGE,
              "%s is a pooler in transaction mode, whose other clients this would disturb",
              store_address(arena, store));
    return error_hint(error,
                      "give --db the address of PostgreSQL itself, or of a pooler in session mode: on Neon "
                      "the host without '-pooler', and on Supabase port 5432");
}

static const Programs *prepare_dump(Arena *arena, Store *store, Error *error)
{
    if (!require_own_session(arena, store, error))
        return NULL;
    int version = PQserverVersion(store->connection) / 10000;
    const Programs *programs = find_program(arena, "pg_dump", version, "db backup FILE", error);
    if (!programs)
        error_prefix(error, "the server is PostgreSQL %d", version);
    return programs;
}

bool backup_try(Arena *arena, Store *store, Error *error)
{
    return prepare_dump(arena, store, error) != NULL;
}

bool backup_write(Arena *arena, Store *store, const char *path, Error *error)
{
    const Programs *programs = prepare_dump(arena, store, error);
    if (!programs)
        return false;
    char *draft = text_format(arena, "%s.XXXXXX", file_absolute_path(arena, path));
    int descriptor = mkostemp(draft, O_CLOEXEC);
    bool is_dumped = descriptor >= 0 && dump_into(arena, programs, store, draft, error);
    bool ok = is_dumped && rename(draft, path) == 0;
    if (descriptor < 0 || is_dumped != ok) {
        error_set(error, ERROR_INPUT, "cannot write '%s': %s", path, strerror(errno));
        error_hint(error, "check the path and its permissions");
    }
    if (descriptor >= 0) {
        unlink(draft);
        close(descriptor);
    }
    return ok;
}

bool backup_list_left_out(Arena *arena, Store *store, Strings *left_out, Error *error)
{
    Buffer ours = buffer_new(arena);
    for (const EmbeddedFile *views = STORE_VIEWS; views->name; views++)
        buffer_add(&ours, views->text);
    Query query = query_new(arena, store, "left_out_of_backup");
    query_bind_text(&query, ours.data);
    return query_fetch_strings(&query, left_out, error);
}

/* The oldest pg_restore that can read this file. An archive opens with "PGDMP" and its format's version. */
static int oldest_reader(const char *path)
{
    unsigned char header[7] = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_archive = descriptor >= 0 && pread(descriptor, header, sizeof header, 0) == sizeof header &&
                      memcmp(header, "PGDMP\1", 6) == 0;
    close(descriptor);
    int format = header[6];
    if (!is_archive || format <= 14)
        return PROGRAMS_OLDEST_VERSION;
    if (format == 15)
        return 16;
    return format == 16 ? 17 : 19;
}

static const Programs *find_reader(Arena *arena, const char *path, Error *error)
{
    const Programs *programs =
        find_program(arena, "pg_restore", oldest_reader(path), "db restore FILE", error);
    if (!programs)
        error_prefix(error, "cannot read '%s'", path);
    return programs;
}

static bool check_backup(Arena *arena, const Programs *programs, const char *path, Error *error)
{
    const char *list[] = {"pg_restore", "--list", path, NULL};
    Bytes contents;
    if (!dump_run(arena, programs, NULL, list, &contents, error))
        return error->kind == ERROR_INPUT ? error_hint(error, "give a file from 'benchgate db backup FILE'")
                                          : false;

    /* Reading it all finds a file that was cut short, before anything is dropped to make room for it. */
    const char *read[] = {"pg_restore", "--file=/dev/null", path, NULL};
    if (strstr(contents.data, " TABLE DATA store migration "))
        return dump_run(arena, programs, NULL, read, NULL, error) ||
               error_hint(error, "the file is damaged; try another backup");
    error_set(error, ERROR_INPUT, "'%s' is not a backup of benchgate", path);
    return error_hint(error, "give a file from 'benchgate db backup FILE'");
}

static bool clear_empty_schema(Arena *arena, Store *store, Error *error)
{
    int version;
    Strings projects = {0};
    if (!migrate_find_version(arena, store, &version, error))
        return false;
    if (version == 0)
        return true;
    if (store_begin(arena, store, error) && query_run_script(arena, store, "lock_projects", error) &&
        project_list(arena, store, 1, &projects, error) && projects.count == 0 &&
        query_run_script(arena, store, "drop_schemas", error))
        return store_commit(arena, store, error);

    store_rollback(arena, store);
    if (projects.count == 0)
        return false;
    error_set(error, ERROR_CONFLICT,
              "the database already holds the project '%s', and nothing is overwritten", projects.items[0]);
    return error_hint(error, "restore into a new database, or a new BENCHGATE_HOME");
}

static bool load(Arena *arena, const Programs *programs, Store *store, const char *path, Error *error)
{
    if (store_begin(arena, store, error) && query_run_script(arena, store, "keep_to_coordinator", error) &&
        dump_load(arena, programs, store, path, error))
        return store_commit(arena, store, error) && store_run_script(arena, store, "RESET ALL", error);
    store_rollback(arena, store);
    return error_prefix(error, "nothing was restored");
}

bool backup_restore(Arena *arena, Store *store, const char *path, MigrateDerive derive, Error *error)
{
    path = file_absolute_path(arena, path);
    if (!require_own_session(arena, store, error))
        return false;
    const Programs *programs = find_reader(arena, path, error);
    int version;
    return programs && check_backup(arena, programs, path, error) &&
           clear_empty_schema(arena, store, error) && load(arena, programs, store, path, error) &&
           migrate_apply(arena, store, derive, &version, error) &&
           store_run_script(arena, store, "ANALYZE", error);
}
