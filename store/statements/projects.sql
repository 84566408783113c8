-- name: find_project
SELECT id FROM store.project WHERE name = $1;

-- name: insert_project
INSERT INTO store.project (name) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: lock_project
-- NO KEY leaves other runs free to refer to the row.
SELECT FROM store.project WHERE id = $1 FOR NO KEY UPDATE;

-- name: list_projects
SELECT name FROM store.project ORDER BY name LIMIT $1;

-- name: insert_config
INSERT INTO store.config (project_id, key, text) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: find_config
SELECT id FROM store.config WHERE project_id = $1 AND key = $2;

-- name: nearest_config
SELECT config.id, config.text, run.commit
FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
JOIN store.run ON run.project_id = $1 AND run.head_commit = ancestor.sha
JOIN store.config ON config.id = run.config_id
WHERE run.kind = 'base' AND NOT run.is_withdrawn
ORDER BY ancestor.distance, run.id DESC
LIMIT 1;

-- name: newest_config
SELECT config.id, config.text, run.commit
FROM store.run
JOIN store.config ON config.id = run.config_id
JOIN store.commit ON commit.project_id = run.project_id AND commit.sha = run.commit
WHERE run.project_id = $1 AND run.kind = 'base' AND NOT run.is_withdrawn
ORDER BY run.branch IS NOT DISTINCT FROM $2 DESC, commit.committed_at DESC, run.id DESC
LIMIT 1;

-- name: config_of_runs
SELECT config.id, config.text, run.commit
FROM store.run
JOIN store.config ON config.id = run.config_id
WHERE run.project_id = $1 AND run.id = ANY ($2::bigint[])
ORDER BY run.id DESC
LIMIT 1;
