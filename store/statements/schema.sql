-- name: begin
-- Compiling pays off for none of our statements.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;
SET LOCAL client_min_messages = warning;
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';

-- name: commit
-- Only a transaction that has written waits for the standbys. One that found its run already stored must wait too,
-- since the commit that stored it may never have reached them. Setting a sequence is a write that blocks nobody.
SELECT setval(to_regclass('store.commit_mark'), 1);
COMMIT;

-- name: begin_migration
-- Any role can hold an advisory lock, so that serves only until there is a table to lock. It spells "benchgat".
SELECT pg_advisory_xact_lock(x'62656e6368676174'::bigint) WHERE to_regclass('store.migration') IS NULL;
CREATE SCHEMA IF NOT EXISTS store;
CREATE TABLE IF NOT EXISTS store.migration (
    version    integer PRIMARY KEY,
    name       text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);
LOCK TABLE store.migration IN EXCLUSIVE MODE;

-- name: begin_views
-- Under Citus, views and functions are for the coordinator alone. Without it this setting means nothing.
SET LOCAL citus.enable_ddl_propagation = off;

-- name: find_schema
SELECT to_regclass('store.migration') IS NOT NULL,
       current_setting('server_encoding');

-- name: schema_version
SELECT max(version) FROM store.migration;

-- name: record_migration
INSERT INTO store.migration (version, name) VALUES ($1, $2);

-- name: lock_projects
-- Keeps a run from arriving between the look at an empty store and its drop.
LOCK TABLE store.project IN ACCESS EXCLUSIVE MODE;

-- name: drop_schemas
DROP SCHEMA bench, store CASCADE;

-- name: ping
-- False on a standby, and on an old primary that has been fenced with default_transaction_read_only.
SELECT NOT current_setting('transaction_read_only')::boolean;

-- name: backend_pid
SELECT pg_backend_pid();
