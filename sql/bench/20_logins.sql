-- The logins of `benchgate sql`, and readers. Role names cannot be bound as parameters, so format() quotes them here.

-- By name: a view that a user has added to the schema may not be limited to a project.
CREATE OR REPLACE FUNCTION store.public_views()
RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY['acceptances', 'alerts', 'baselines', 'changes', 'check_curves', 'check_results', 'checks', 'commits',
             'digest', 'kernels', 'profiles', 'projects', 'results', 'runs', 'series'];

-- `command` is a GRANT or a REVOKE, with a place for the privilege and one for the role.
CREATE OR REPLACE PROCEDURE store.change_privileges(command text, role name)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(command, 'USAGE ON SCHEMA bench', role);
    EXECUTE format(command, 'SELECT ON bench.' || array_to_string(store.public_views(), ', bench.'), role);
    EXECUTE format(command, 'EXECUTE ON FUNCTION bench.history(bigint, text), bench.latest(text, text, bigint[]), '
                            'bench.compare(text, text, text), bench.run_order(text, text), '
                            'bench.recent(bigint, integer, text, timestamptz), '
                            'bench.series_values(text, bigint[], integer), bench.run_contexts(text, bigint[])', role);
END
$$;

CREATE OR REPLACE PROCEDURE store.grant_views(role name)
LANGUAGE plpgsql AS $$
BEGIN
    CALL store.change_privileges('GRANT %s TO %I', role);
END
$$;

CREATE OR REPLACE FUNCTION store.temporary_file_limit()
RETURNS text
LANGUAGE sql IMMUTABLE
RETURN '512MB';

-- Whether one is set for this role, for the database or for the cluster. NULL stands for a role that is yet to be made.
CREATE OR REPLACE FUNCTION store.has_temporary_file_limit(role name)
RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_db_role_setting, unnest(setconfig) AS setting
               WHERE setrole IN (0, to_regrole(quote_ident(role)))
                 AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
                 AND starts_with(setting, 'temp_file_limit='))
    OR EXISTS (SELECT FROM pg_settings
               WHERE name = 'temp_file_limit' AND setting <> '-1' AND source IN ('configuration file', 'command line'));

-- A limit that an administrator has chosen stands. Only a superuser can set one, so no query can raise it.
CREATE OR REPLACE PROCEDURE store.limit_disk_use(role name)
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT store.has_temporary_file_limit(role) THEN
        EXECUTE format('ALTER ROLE %I SET temp_file_limit = %L', role, store.temporary_file_limit());
    END IF;
    -- An error quotes the value at fault, which a query can make 1 GB long. Its caller is told anyway.
    -- A query can also ask for its plans to be logged.
    IF starts_with(role, 'benchgate_sql_') THEN
        EXECUTE format('ALTER ROLE %I SET log_min_messages = fatal', role);
    END IF;
EXCEPTION WHEN insufficient_privilege THEN
    NULL; -- `db migrate` and `doctor` name the step for temporary files
END
$$;

-- Roles belong to the cluster, so a database that was restored elsewhere has logins without one.
CREATE OR REPLACE PROCEDURE store.provide_role(role name, password_verifier text)
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        EXECUTE format('CREATE ROLE %I LOGIN NOINHERIT PASSWORD %L', role, password_verifier);
        EXECUTE format('ALTER ROLE %I SET default_transaction_read_only = on', role);
    END IF;
    IF NOT has_database_privilege(role, current_database(), 'CONNECT') THEN
        EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), role);
    END IF;
    CALL store.grant_views(role);
    CALL store.limit_disk_use(role);
END
$$;

-- Makes the reader, or gives it these projects and this password.
CREATE OR REPLACE PROCEDURE store.provide_reader(login name, chosen text[], password_verifier text)
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = login) AND NOT EXISTS (SELECT FROM store.reader WHERE role = login) THEN
        RAISE duplicate_object USING MESSAGE = format('the role %L belongs to another database of this cluster', login);
    END IF;
    INSERT INTO store.reader (role, projects) VALUES (login, chosen) ON CONFLICT (role) DO UPDATE SET projects = chosen;
    CALL store.provide_role(login, password_verifier);
    EXECUTE format('ALTER ROLE %I PASSWORD %L', login, password_verifier);
    EXECUTE format('ALTER ROLE %I SET search_path = bench', login);
    EXECUTE format('ALTER ROLE %I SET statement_timeout = %L', login, '5min');
END
$$;

-- A session that is still open sees no project from here on.
CREATE OR REPLACE PROCEDURE store.drop_reader(login name)
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM store.reader WHERE role = login;
    IF NOT FOUND OR NOT EXISTS (SELECT FROM pg_roles WHERE rolname = login) THEN
        RETURN;
    END IF;
    CALL store.change_privileges('REVOKE %s FROM %I', login);
    EXECUTE format('REVOKE CONNECT ON DATABASE %I FROM %I', current_database(), login);
    BEGIN
        EXECUTE format('DROP ROLE %I', login);
    EXCEPTION WHEN dependent_objects_still_exist THEN
        NULL; -- a copy of this database still has it, or someone granted it more; here it can read nothing
    END;
END
$$;

REVOKE ALL ON PROCEDURE store.change_privileges, store.grant_views, store.provide_role, store.provide_reader,
                        store.drop_reader, store.limit_disk_use FROM PUBLIC;

DO $$
DECLARE
    existing name;
BEGIN
    FOR existing IN SELECT rolname FROM pg_roles
                    WHERE rolname IN (SELECT role FROM store.sql_login UNION SELECT role FROM store.reader) LOOP
        CALL store.grant_views(existing);
        CALL store.limit_disk_use(existing);
    END LOOP;
END
$$;

-- Any role may call these by default, and they write to the WAL even in a read-only transaction.
CREATE OR REPLACE FUNCTION store.wal_writers()
RETURNS SETOF regprocedure
LANGUAGE sql STABLE AS $$
    SELECT oid FROM pg_proc
    WHERE proname = 'pg_logical_emit_message'
       OR proname IN ('lo_creat', 'lo_create', 'lo_from_bytea') AND current_setting('server_version_num')::integer < 160000
$$;

-- Only a superuser can take that away.
DO $$
DECLARE
    writer regprocedure;
BEGIN
    FOR writer IN SELECT oid FROM pg_proc WHERE oid IN (SELECT store.wal_writers()) AND pg_has_role(proowner, 'USAGE') LOOP
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', writer);
    END LOOP;
END
$$;
