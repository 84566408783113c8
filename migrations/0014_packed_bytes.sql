-- Packed values are bytes, since PostgreSQL takes ten times as long to send an array. The program packs the runs again.

TRUNCATE store.packed_run;

ALTER TABLE store.packed_run
    DROP COLUMN numbers,
    ADD COLUMN value_count integer NOT NULL, -- of its results with a value and no error
    ADD COLUMN numbers bytea NOT NULL;       -- a big-endian double for each series; NaN for the other results

ALTER TABLE store.packed_run ALTER COLUMN numbers SET STORAGE EXTERNAL;

CREATE OR REPLACE FUNCTION store.pack_runs(runs bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    -- Without the CTE, Citus would have to plan an insert from its workers into this table.
    WITH packed AS MATERIALIZED (
        SELECT run_id,
               count(*) FILTER (WHERE num_nonnulls(digest, error, context, unit) > 0),
               array_agg(series_id ORDER BY series_id),
               count(value) FILTER (WHERE error IS NULL),
               string_agg(float8send(COALESCE(CASE WHEN error IS NULL THEN value END, 'NaN')), '' ORDER BY series_id)
        FROM store.result
        WHERE run_id = ANY (runs)
        GROUP BY run_id
    )
    INSERT INTO store.packed_run (run_id, detail_count, series_ids, value_count, numbers) SELECT * FROM packed;
END
$$;

-- sql/bench/ makes it again, with other arguments.
DROP FUNCTION IF EXISTS store.branch_runs;
