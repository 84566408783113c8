-- name: series_with_name
-- $2 says which part of the name is $3.
SELECT id, testbed, benchmark, params::text, metric, unit, better
FROM store.series
WHERE project_id = $1 AND renamed_to IS NULL AND is_fixed
  AND $3 = CASE $2 WHEN 'testbed' THEN testbed WHEN 'metric' THEN metric ELSE benchmark END
ORDER BY id;

-- name: run_with_both
-- A base run that holds a series of $2 beside its counterpart in $3, under any of their names.
SELECT run.commit
FROM unnest($2::bigint[], $3::bigint[]) AS pair (old_id, new_id)
JOIN store.named_series AS old ON old.current_id = pair.old_id
JOIN store.named_series AS new ON new.current_id = pair.new_id
JOIN store.run ON run.project_id = $1 AND run.kind = 'base' AND NOT run.is_withdrawn
JOIN store.result AS first ON first.run_id = run.id AND first.series_id = old.id
JOIN store.result AS second ON second.run_id = run.id AND second.series_id = new.id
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
