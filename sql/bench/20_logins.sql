-- The logins of `benchgate sql`. Role names cannot be bound as parameters, so format() quotes them here.

-- Grants these views by name: a view that a user has added to the schema may not be limited to a project.
CREATE OR REPLACE PROCEDURE store.grant_views(role name)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA bench TO %I', role);
    EXECUTE format('GRANT SELECT ON bench.series, bench.runs, bench.results, bench.checks, bench.check_results, '
                   'bench.acceptances, bench.baselines, bench.changes, bench.alerts TO %I', role);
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
END
$$;

REVOKE ALL ON PROCEDURE store.grant_views, store.provide_role FROM PUBLIC;

DO $$
DECLARE
    existing name;
BEGIN
    FOR existing IN SELECT login.role FROM store.sql_login AS login JOIN pg_roles ON rolname = login.role LOOP
        CALL store.grant_views(existing);
    END LOOP;
END
$$;

-- Any role may call this by default, and it writes to the WAL even in a read-only transaction. Only a superuser can
-- take that away.
DO $$
DECLARE
    emitter regprocedure;
BEGIN
    FOR emitter IN SELECT oid FROM pg_proc WHERE proname = 'pg_logical_emit_message' AND pg_has_role(proowner, 'USAGE') LOOP
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', emitter);
    END LOOP;
END
$$;
