-- name: insert_run
INSERT INTO store.run (project_id, kind, key, content_key, shape_key, commit, head_commit, base_commit, branch,
                       base_branch, pr, suite, shard, shard_count, job, rerun, committed_at, measured_at, context,
                       testbeds, result_count, config_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19,
        ARRAY(SELECT testbed FROM unnest($20::text[]) AS testbed ORDER BY testbed COLLATE "C"), $21, $22)
ON CONFLICT DO NOTHING
RETURNING id;

-- name: find_run
SELECT id, content_key = $4 AND commit = $5
FROM store.run
WHERE project_id = $1 AND kind = $2 AND key = $3;

-- name: copy_results
COPY store.result (run_id, series_id, value, samples, steps, digest, error, context, unit, better)
FROM STDIN (FORMAT binary);

-- name: runs_of_commit
SELECT id
FROM store.run
WHERE project_id = $1 AND head_commit = $2 AND (kind = 'base') = $3 AND NOT is_withdrawn
ORDER BY id;

-- name: runs_of_history
-- The base runs on these commits ($2, newest first) that bear on the candidate runs ($3): those on one of their
-- testbeds that are of one of their suites or share a series with them. Of each suite and testbed it keeps the
-- newest $4 commits, and of runs that hold the same series the newest $4. Oldest first.
WITH candidate AS (
    SELECT suite, testbeds FROM store.run WHERE id = ANY ($3::bigint[])
),
ranked AS (
    SELECT run.id, run.suite, run.shape_key, run.measured_at, ancestor.distance,
           dense_rank() OVER (PARTITION BY run.suite, run.testbeds ORDER BY ancestor.distance) AS commit_rank,
           row_number() OVER (PARTITION BY run.shape_key
                              ORDER BY ancestor.distance, run.measured_at DESC, run.id DESC) AS shape_rank
    FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
    JOIN store.run ON run.project_id = $1 AND run.head_commit = ancestor.sha
    WHERE run.kind = 'base' AND NOT run.is_withdrawn
      AND run.testbeds && ARRAY(SELECT unnest(testbeds) FROM candidate)
),
recent AS (
    SELECT *, EXISTS (SELECT FROM candidate WHERE candidate.suite IS NOT DISTINCT FROM ranked.suite) AS is_own_suite
    FROM ranked
    WHERE commit_rank <= $4 AND shape_rank <= $4
),
sharing AS (
    SELECT result.run_id
    FROM store.result
    WHERE result.run_id = ANY (ARRAY(SELECT min(id) FROM recent WHERE NOT is_own_suite GROUP BY shape_key))
      AND result.series_id IN (SELECT series_id FROM store.result WHERE run_id = ANY ($3::bigint[]))
)
SELECT id
FROM recent
WHERE is_own_suite OR shape_key IN (SELECT shape_key FROM recent WHERE id IN (SELECT run_id FROM sharing))
ORDER BY distance DESC, measured_at, id;

-- name: runs_on_commits
-- Every base run on the newest $3 of these commits ($2, newest first). Oldest first.
SELECT run.id
FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
JOIN store.run ON run.project_id = $1 AND run.head_commit = ancestor.sha
WHERE run.kind = 'base' AND NOT run.is_withdrawn AND ancestor.distance <= $3
ORDER BY ancestor.distance DESC, run.measured_at, run.id;

-- name: runs_by_id
SELECT run.id, run.kind, run.commit, run.head_commit, run.base_commit, run.branch, run.base_branch,
       run.pr, run.suite, run.shard, run.shard_count, run.job, run.rerun, run.committed_at, run.measured_at,
       run.context::text
FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (id, position)
JOIN store.run ON run.project_id = $1 AND run.id = wanted.id
ORDER BY wanted.position;

-- name: results_of_runs
-- Without samples, which would be most of the bytes.
SELECT run_id, series_id, value, digest, error, context::text, unit, better
FROM store.result
WHERE run_id = ANY ($1::bigint[])
ORDER BY run_id, series_id;

-- name: samples_of_runs
SELECT run_id, series_id, samples, steps
FROM store.result
WHERE run_id = ANY ($1::bigint[]) AND series_id IN (SELECT unnest($2::bigint[])) AND samples IS NOT NULL;
