-- name: find_series
SELECT wanted.position - 1, series.id, series.unit, series.better, series.is_fixed
FROM unnest($2::uuid[]) WITH ORDINALITY AS wanted (key, position)
JOIN store.series ON series.project_id = $1 AND series.key = wanted.key;

-- name: upsert_series
-- One pass in key order, so that two uploads with overlapping series cannot deadlock. Only a row that fixes changes
-- a stored series, and never its unit once that is fixed. Only the series in $10 can lose their direction.
INSERT INTO store.series AS stored (project_id, key, testbed, benchmark, params, metric, unit, better, is_fixed)
SELECT $1, given.*
FROM unnest($2::uuid[], $3::text[], $4::text[], $5::jsonb[], $6::text[], $7::text[], $8::text[], $9::boolean[])
     AS given (key, testbed, benchmark, params, metric, unit, better, fixes)
ORDER BY given.key
ON CONFLICT (project_id, key) DO UPDATE
SET unit = excluded.unit,
    better = excluded.better,
    is_fixed = true
WHERE excluded.is_fixed AND NOT stored.is_side_statistic
  AND (NOT stored.is_fixed
       OR (stored.unit = excluded.unit AND (excluded.better <> 'none' OR stored.key = ANY ($10::uuid[]))));

-- name: fixed_series
SELECT id, is_fixed, testbed, benchmark, params::text, metric, unit, better, current_id
FROM store.named_series
WHERE project_id = $1 AND is_fixed
ORDER BY id;

-- name: former_names
SELECT id, renamed_to, testbed FROM store.series WHERE project_id = $1 AND renamed_to IS NOT NULL ORDER BY id;
