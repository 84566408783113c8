-- bench.results, and how it reaches store.result, which `db distribute` may have spread over a Citus cluster.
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
    SELECT result.run_id, result.series_id, value, samples, steps, digest, error, context, result.unit, result.better,
           named.series_id AS current_id, named.testbed, named.benchmark, named.params, named.metric,
           named.unit AS series_unit, named.better AS series_better
    FROM store.result
    JOIN store.series AS recorded ON recorded.id = result.series_id
    JOIN bench.series AS named ON named.series_id = COALESCE(recorded.renamed_to, recorded.id);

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
    -- OFFSET 0 makes each series follow from its result. The other way round, every series would fetch every run.
    CREATE OR REPLACE VIEW store.joinable_result AS
    SELECT run.id AS run_id, result.*,
           named.series_id AS current_id, named.testbed, named.benchmark, named.params, named.metric,
           named.unit AS series_unit, named.better AS series_better
    FROM store.run
    CROSS JOIN store.fetch_results(run.id)
        AS result (series_id bigint, value double precision, samples double precision[], steps bigint[], digest text,
                   error text, context jsonb, unit text, better text)
    CROSS JOIN LATERAL (SELECT COALESCE(renamed_to, id) AS id FROM store.series WHERE id = result.series_id OFFSET 0)
        AS current
    CROSS JOIN LATERAL (SELECT * FROM bench.series WHERE series.series_id = current.id OFFSET 0) AS named;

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

-- Around the whole join, a barrier would hold a test of params back until every result had been read. So this
-- relies on those of bench.runs and bench.series, and a result's own columns are NULL until it has met its run.
CREATE OR REPLACE VIEW bench.results AS
SELECT run.project,
       result.testbed,
       result.benchmark,
       result.params,
       result.metric,
       COALESCE(CASE WHEN result.run_id = run.run_id THEN result.unit END, result.series_unit) AS unit,
       COALESCE(CASE WHEN result.run_id = run.run_id THEN result.better END, result.series_better) AS better,
       run.commit,
       run.committed_at,
       run.measured_at,
       run.branch,
       run.pr,
       CASE WHEN result.run_id = run.run_id THEN result.value END AS value,
       CASE WHEN result.run_id = run.run_id THEN result.samples END AS samples,
       run.run_id,
       result.current_id AS series_id,
       run.kind,
       run.suite,
       CASE WHEN result.run_id = run.run_id THEN result.steps END AS steps,
       CASE WHEN result.run_id = run.run_id THEN result.digest END AS digest,
       CASE WHEN result.run_id = run.run_id THEN result.error END AS error,
       COALESCE(run.context || CASE WHEN result.run_id = run.run_id THEN result.context END, run.context) AS context
FROM bench.runs AS run
JOIN store.joinable_result AS result ON result.run_id = run.run_id
WHERE NOT run.is_withdrawn;
