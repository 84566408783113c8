-- Public functions over many runs at once. They name no series, and so cost a fraction of bench.results.
-- Like those of 17_functions.sql they run as their owner, and so start from store.visible_project.

CREATE OR REPLACE FUNCTION bench.series_values(project text, run_ids bigint[], ends integer DEFAULT NULL)
RETURNS TABLE (series_id bigint, numbers double precision[])
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET work_mem = '64MB'
SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    own_project integer := (SELECT id FROM store.visible_project WHERE name = series_values.project);
    renames jsonb := (SELECT jsonb_object_agg(id, renamed_to) FROM store.series
                      WHERE project_id = own_project AND renamed_to IS NOT NULL);
    needed bigint[];
BEGIN
    -- A run that lies between enough full runs of the same series has no value at either end.
    WITH given AS (
        SELECT run.id, run.shape_key, given.place, ends IS NOT NULL AND packed.value_count = run.result_count AS is_full
        FROM unnest(run_ids) WITH ORDINALITY AS given (id, place)
        JOIN store.run ON run.id = given.id AND NOT run.is_withdrawn
        JOIN store.packed_run AS packed ON packed.run_id = run.id
        WHERE run.project_id = own_project
    )
    SELECT array_agg(id ORDER BY place) INTO needed
    FROM (SELECT *, row_number() OVER alike AS number, count(*) OVER (PARTITION BY shape_key, is_full) AS total
          FROM given
          WINDOW alike AS (PARTITION BY shape_key, is_full ORDER BY place)) AS counted
    WHERE NOT is_full OR number <= ends OR number > total - ends;

    -- A row for each run is far cheaper to hold than one for each value.
    RETURN QUERY
    WITH found AS MATERIALIZED (
        SELECT run_id, array_agg(series_id) AS series_ids, array_agg(value) AS measured
        FROM store.result
        WHERE run_id = ANY (needed) AND value IS NOT NULL AND error IS NULL
        GROUP BY run_id
    )
    SELECT COALESCE((renames -> series_id::text)::bigint, series_id), array_agg(value ORDER BY place)
    FROM (SELECT place, unnest(series_ids) AS series_id, unnest(measured) AS value
          FROM unnest(needed) WITH ORDINALITY AS listed (run_id, place)
          JOIN found USING (run_id)) AS points
    GROUP BY 1;
END
$$;

CREATE OR REPLACE FUNCTION bench.run_contexts(project text, run_ids bigint[])
RETURNS TABLE (run_id bigint, testbed text, context jsonb, results bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
#variable_conflict use_column
DECLARE
    own_project integer := (SELECT id FROM store.visible_project WHERE name = run_contexts.project);
    renamed text[] := ARRAY(SELECT DISTINCT old.testbed
                            FROM store.series AS old
                            JOIN store.series AS new ON new.id = old.renamed_to
                            WHERE old.project_id = own_project AND old.renamed_to IS NOT NULL AND new.testbed <> old.testbed);
    plain bigint[]; -- the runs whose own row tells it all
    others bigint[];
BEGIN
    SELECT array_agg(run.id) FILTER (WHERE is_plain), array_agg(run.id) FILTER (WHERE NOT is_plain) INTO plain, others
    FROM store.run
    JOIN store.packed_run AS packed ON packed.run_id = run.id,
    LATERAL (SELECT packed.detail_count = 0 AND cardinality(run.testbeds) = 1 AND NOT run.testbeds && renamed) AS kind (is_plain)
    WHERE run.project_id = own_project AND run.id = ANY (run_ids) AND NOT run.is_withdrawn;

    RETURN QUERY
    SELECT id, testbeds[1], context, result_count::bigint FROM store.run WHERE id = ANY (plain);

    RETURN QUERY
    WITH found AS MATERIALIZED (
        SELECT run_id, series_id, context FROM store.result WHERE run_id = ANY (others)
    ),
    counted AS (
        SELECT found.run_id, series.testbed, found.context, count(*) AS results
        FROM found
        JOIN store.named_series AS series ON series.id = found.series_id
        GROUP BY 1, 2, 3
    )
    SELECT run.id, counted.testbed, run.context || COALESCE(counted.context, '{}'), sum(counted.results)::bigint
    FROM counted
    JOIN store.run ON run.id = counted.run_id
    GROUP BY 1, 2, 3;
END
$$;

REVOKE ALL ON FUNCTION bench.series_values(text, bigint[], integer), bench.run_contexts(text, bigint[]) FROM PUBLIC;
