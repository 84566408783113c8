-- name: series_with_name
-- $2 says which part of the name is $3.
SELECT id, testbed, benchmark, params::text, metric, unit, better
FROM store.series
WHERE project_id = $1 AND renamed_to IS NULL AND is_fixed
  AND $3 = CASE $2 WHEN 'testbed' THEN testbed WHEN 'metric' THEN metric ELSE benchmark END
ORDER BY id;

-- name: run_with_both
-- A base run that holds a series of $2 beside its counterpart in $3, under any of their names.
-- Runs of one shape hold the same series, so one of each is enough.
WITH held AS MATERIALIZED (
    SELECT run_id, series_id
    FROM store.result
    WHERE run_id = ANY (ARRAY(SELECT min(id) FROM store.run
                              WHERE project_id = $1 AND kind = 'base' AND NOT is_withdrawn GROUP BY shape_key))
),
side AS (
    SELECT series.id, pair.new_id, name.current_id
    FROM unnest($2::bigint[], $3::bigint[]) AS pair (old_id, new_id)
    CROSS JOIN LATERAL (VALUES (pair.old_id), (pair.new_id)) AS name (current_id)
    JOIN store.series ON COALESCE(series.renamed_to, series.id) = name.current_id
)
SELECT (SELECT commit FROM store.run WHERE id = held.run_id)
FROM held
JOIN side ON side.id = held.series_id
GROUP BY held.run_id, side.new_id
HAVING min(side.current_id) <> max(side.current_id)
LIMIT 1;

-- name: rename_series
-- The new name becomes a current one, even if it had been renamed away, and takes over all of the old one's names.
UPDATE store.series
SET renamed_to = NULLIF(pair.new_id, series.id)
FROM unnest($2::bigint[], $3::bigint[]) AS pair (old_id, new_id)
WHERE series.project_id = $1 AND (series.id IN (pair.old_id, pair.new_id) OR series.renamed_to = pair.old_id);

-- name: rename_silent_testbed
UPDATE store.alert SET testbed = $3 WHERE project_id = $1 AND testbed = $2;

-- name: withdraw_run
UPDATE store.run SET is_withdrawn = $3 WHERE project_id = $1 AND id = $2 AND kind = 'base' RETURNING commit;
