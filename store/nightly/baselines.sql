-- name: insert_baseline
INSERT INTO store.baseline (project_id, number, branch, commit, run_ids, key, config_id, engine_version, is_of_past)
SELECT $1, COALESCE(max(number), 0) + 1, $2, $3, $4, $5, $6, $7, $8
FROM store.baseline
WHERE project_id = $1
RETURNING id, number, created_at;

-- name: copy_levels
COPY store.baseline_level (baseline_id, series_id, level, noise, detectable, points) FROM STDIN (FORMAT binary);

-- name: newest_baseline
SELECT id, number, commit, replace(key::text, '-', ''), created_at, run_ids
FROM store.baseline
WHERE project_id = $1 AND branch IS NOT DISTINCT FROM $2 AND NOT is_of_past
ORDER BY number DESC
LIMIT 1;

-- name: same_baseline
-- The one of these runs ($4) that is pinned as $3, whatever has been renamed since; else the first with this key.
SELECT id, number, commit, replace(key::text, '-', ''), created_at, run_ids
FROM store.baseline,
LATERAL (SELECT id IN (SELECT baseline_id FROM store.pin WHERE project_id = $1 AND name = $3) AND run_ids = $4::bigint[])
    AS same (is_pinned)
WHERE project_id = $1 AND (key = $2 OR is_pinned)
ORDER BY is_pinned DESC, number
LIMIT 1;

-- name: named_baseline
SELECT id, number, commit, replace(key::text, '-', ''), created_at, run_ids
FROM store.baseline
WHERE project_id = $1
  AND (number::text = $2 OR id = (SELECT baseline_id FROM store.pin WHERE project_id = $1 AND name = $2));

-- name: drift_reference
-- The branch's pinned baseline of the newest commit, else its oldest since $3, else its newest.
SELECT id, number, commit, replace(key::text, '-', ''), created_at, run_ids
FROM store.baseline,
LATERAL (SELECT id IN (SELECT baseline_id FROM store.pin) AS is_pinned) AS pinned
WHERE project_id = $1 AND branch IS NOT DISTINCT FROM $2 AND (is_pinned OR NOT is_of_past)
ORDER BY CASE WHEN is_pinned THEN (SELECT committed_at FROM store.commit
                                   WHERE project_id = $1 AND sha = baseline.commit) END DESC NULLS LAST,
         CASE WHEN is_pinned THEN number END DESC NULLS LAST,
         CASE WHEN created_at >= $3 THEN number END NULLS LAST,
         number DESC
LIMIT 1;

-- name: baseline_levels
-- With $3, only those of the series $4. "IS true" keeps the planner from looking up each of them.
-- Where it has a series under two names, the one with more points counts.
SELECT DISTINCT ON (1) COALESCE(former.renamed_to, level.series_id), level.level, level.noise, level.detectable, level.points
FROM store.baseline_level AS level
LEFT JOIN store.series AS former ON former.project_id = $1 AND former.id = level.series_id AND former.renamed_to IS NOT NULL
WHERE level.baseline_id = $2
  AND (NOT $3 OR level.series_id BETWEEN (SELECT min(id) FROM unnest($4::bigint[]) AS id)
                                     AND (SELECT max(id) FROM unnest($4::bigint[]) AS id)
                 AND (level.series_id = ANY ($4::bigint[])) IS true)
ORDER BY 1, level.points DESC, level.series_id;

-- name: pin_baseline
-- Gives a row unless the name is another baseline's, and is not to be moved ($4).
INSERT INTO store.pin AS pin (project_id, name, baseline_id)
VALUES ($1, $2, $3)
ON CONFLICT (project_id, name) DO UPDATE
SET baseline_id = excluded.baseline_id
WHERE $4 OR pin.baseline_id = excluded.baseline_id
RETURNING baseline_id;

-- name: delete_changes
DELETE FROM store.change WHERE project_id = $1 AND branch IS NOT DISTINCT FROM $2;

-- name: copy_changes
COPY store.change (project_id, branch, series_id, run_id, previous_run_id, before, after) FROM STDIN (FORMAT binary);
