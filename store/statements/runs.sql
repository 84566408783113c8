-- name: insert_run
INSERT INTO store.run (project_id, kind, key, content_key, shape_key, commit, head_commit, base_commit, branch,
                       base_branch, pr, suite, shard, shard_count, job, rerun, committed_at, measured_at, context,
                       testbeds, result_count, config_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19,
        ARRAY(SELECT testbed FROM unnest($20::text[]) AS testbed ORDER BY testbed COLLATE "C"), $21, $22)
ON CONFLICT DO NOTHING
RETURNING id;

-- name: find_run
SELECT id, content_key = $4 AND commit = $5 AND suite IS NOT DISTINCT FROM $6 AND shard IS NOT DISTINCT FROM $7
FROM store.run
WHERE project_id = $1 AND kind = $2 AND key = $3;

-- name: values_at_moment
SELECT max(run.id),
       array_agg(result.series_id ORDER BY result.series_id, run.id),
       array_agg(COALESCE(result.value, 'NaN') ORDER BY result.series_id, run.id)
FROM store.run
JOIN store.result ON result.run_id = run.id
WHERE run.project_id = $1 AND run.kind = 'base' AND run.commit = $2 AND run.measured_at = $3
  AND run.branch IS NOT DISTINCT FROM $4 AND run.suite IS NOT DISTINCT FROM $5;

-- name: copy_results
COPY store.result (run_id, series_id, value, samples, steps, digest, error, context, unit, better)
FROM STDIN (FORMAT binary);

-- name: runs_of_commit
SELECT id
FROM store.run
WHERE project_id = $1 AND head_commit = $2 AND (kind = 'base') = $3 AND kind <> 'bisect' AND NOT is_withdrawn
ORDER BY id;

-- name: recent_runs
-- Of the base runs on these commits ($2, newest first), for each suite and testbed those of the newest $3 commits,
-- and of runs that hold the same series the newest $3. Oldest first.
SELECT id
FROM (
    SELECT run.id, run.measured_at, ancestor.distance,
           dense_rank() OVER (PARTITION BY run.suite, run.testbeds ORDER BY ancestor.distance) AS commit_rank,
           row_number() OVER (PARTITION BY run.shape_key
                              ORDER BY ancestor.distance, run.measured_at DESC, run.id DESC) AS shape_rank
    FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
    JOIN store.history_run AS run ON run.project_id = $1 AND run.commit = ancestor.sha
) AS ranked
WHERE commit_rank <= $3 AND shape_rank <= $3
ORDER BY distance DESC, measured_at, id;

-- name: runs_that_bear
-- Those of the runs $2, in their order, that are on a testbed of the candidate runs $3 and either are of one of
-- their suites or share a series with them. A series counts under all the names that it has had.
WITH measured AS (
    SELECT DISTINCT COALESCE(series.renamed_to, series.id) AS id
    FROM store.result
    JOIN store.series ON series.id = result.series_id
    WHERE result.run_id = ANY ($3::bigint[])
),
wanted AS (
    SELECT id, testbed FROM store.series WHERE id IN (SELECT id FROM measured)
    UNION ALL
    SELECT id, testbed FROM store.series WHERE renamed_to IN (SELECT id FROM measured)
),
offered AS (
    SELECT run.id, run.shape_key, given.position,
           COALESCE(run.suite, '') IN (SELECT COALESCE(suite, '') FROM store.run WHERE id = ANY ($3::bigint[]))
               AS is_own_suite
    FROM unnest($2::bigint[]) WITH ORDINALITY AS given (id, position)
    JOIN store.run ON run.project_id = $1 AND run.id = given.id
    WHERE run.testbeds && ARRAY(SELECT DISTINCT testbed FROM wanted)
),
sharing AS (
    SELECT result.run_id
    FROM store.result
    WHERE result.run_id = ANY (ARRAY(SELECT min(id) FROM offered WHERE NOT is_own_suite GROUP BY shape_key))
      AND result.series_id IN (SELECT id FROM wanted)
)
SELECT id
FROM offered
WHERE is_own_suite OR shape_key IN (SELECT shape_key FROM offered WHERE id IN (SELECT run_id FROM sharing))
ORDER BY position;

-- name: runs_on_commits
-- Every base run on the newest $3 of these commits ($2, newest first). Oldest first.
SELECT run.id
FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
JOIN store.history_run AS run ON run.project_id = $1 AND run.commit = ancestor.sha
WHERE ancestor.distance <= $3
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
