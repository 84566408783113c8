-- How the views reach store.result, which `db distribute` may have spread over a Citus cluster.
--
-- Citus must never plan a user's query. It would run it on the workers with the user's own rights and without the
-- security barrier, where a failing cast can quote another project's row. So there the views fetch a run's results at a
-- time, through a function that runs as the owner.

CREATE OR REPLACE FUNCTION store.is_distributed()
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = 'store.result'::regclass);
END
$$;

-- Whoever reads a view runs its functions, so any role may run this. None can name it without USAGE on the schema.
-- It returns records so that it can gain a column without being dropped.
CREATE OR REPLACE FUNCTION store.fetch_results(of_run bigint)
RETURNS SETOF record
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp COST 100000 ROWS 100 AS $$
BEGIN
    RETURN QUERY
    SELECT series_id, value, samples, steps, digest, error, context, unit, better FROM store.result WHERE run_id = of_run;
END
$$;

CREATE OR REPLACE PROCEDURE store.arrange_for_one_machine()
LANGUAGE plpgsql AS $$
BEGIN
    CREATE OR REPLACE VIEW store.joinable_result AS
    SELECT run_id, series_id, value, samples, steps, digest, error, context, unit, better
    FROM store.result;

    -- A backup from Citus comes without these keys. No snapshot spans its nodes, so it may also hold the results of
    -- runs that arrived while it was being made.
    IF NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = 'store.result'::regclass AND contype = 'f') THEN
        DELETE FROM store.result WHERE NOT EXISTS (SELECT FROM store.run WHERE run.id = result.run_id);
        ALTER TABLE store.result ADD FOREIGN KEY (run_id) REFERENCES store.run ON DELETE CASCADE,
                                 ADD FOREIGN KEY (series_id) REFERENCES store.series;
    END IF;
END
$$;

-- Any role may call Citus's functions by default, and some connect to other machines, run commands there outside the
-- read-only transaction, or write files. Only a superuser can take that away. The exceptions are those that Citus
-- itself calls for any role, when it reads the catalogs or drops something.
CREATE OR REPLACE VIEW store.open_citus_function AS
SELECT pg_proc.oid::regprocedure::text AS signature, pg_has_role(proowner, 'USAGE') AS can_close
FROM pg_proc
JOIN pg_depend ON classid = 'pg_proc'::regclass AND objid = pg_proc.oid AND deptype = 'e'
JOIN pg_extension ON pg_extension.oid = refobjid AND extname = 'citus'
WHERE has_function_privilege('public', pg_proc.oid, 'EXECUTE')
  AND proname NOT IN ('relation_is_a_known_shard', 'citus_drop_all_shards', 'master_remove_partition_metadata',
                      'master_remove_distributed_table_metadata_from_workers', 'master_unmark_object_distributed',
                      'notify_constraint_dropped', 'unregister_tenant_schema_globally');

CREATE OR REPLACE PROCEDURE store.arrange_for_citus()
LANGUAGE plpgsql AS $$
DECLARE
    owner regrole := (SELECT relowner FROM pg_class WHERE oid = 'store.result'::regclass);
    routine text;
BEGIN
    CREATE OR REPLACE VIEW store.joinable_result AS
    SELECT run.id AS run_id, result.*
    FROM store.run
    CROSS JOIN store.fetch_results(run.id)
        AS result (series_id bigint, value double precision, samples double precision[], steps bigint[], digest text,
                   error text, context jsonb, unit text, better text);

    FOREACH routine IN ARRAY ARRAY(SELECT signature FROM store.open_citus_function WHERE can_close) LOOP
        EXECUTE format('REVOKE EXECUTE ON ROUTINE %s FROM PUBLIC', routine);
        EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO %s', routine, owner);
    END LOOP;
END
$$;

REVOKE ALL ON PROCEDURE store.arrange_for_one_machine, store.arrange_for_citus FROM PUBLIC;

DO $$
BEGIN
    IF store.is_distributed() THEN
        CALL store.arrange_for_citus();
    ELSE
        CALL store.arrange_for_one_machine();
    END IF;
END
$$;
