-- name: runs_by_id
SELECT run.id, run.kind, run.commit, run.head_commit, run.base_commit, run.branch, run.base_branch,
       run.pr, run.suite, run.shard, run.shard_count, run.job, run.rerun, run.committed_at, run.measured_at,
       run.context::text
FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (id, position)
JOIN store.run ON run.project_id = $1 AND run.id = wanted.id
ORDER BY wanted.position;

-- name: origins_of_commit
-- The runs of runs_of_commit, with the columns of runs_by_id.
SELECT id, kind, commit, head_commit, base_commit, branch, base_branch, pr, suite, shard, shard_count, job, rerun,
       committed_at, measured_at, context::text
FROM store.run
WHERE project_id = $1 AND head_commit = $2 AND (kind = 'base') = $3 AND kind <> 'bisect' AND NOT is_withdrawn
ORDER BY id;

-- name: packed_runs
-- Runs of one shape hold the same series, so only the first of each comes with them. `place` is among those runs.
SELECT run.id, packed.detail_count, CASE WHEN run.id = run.first_of_shape THEN packed.series_ids END, run.first_of_shape,
       run.runs_of_shape, run.place, packed.numbers
FROM (SELECT id, min(id) OVER shape AS first_of_shape, count(*) OVER shape AS runs_of_shape,
             row_number() OVER (shape ORDER BY wanted.position) - 1 AS place
      FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (id, position)
      JOIN store.run USING (id)
      WHERE project_id = $1
      WINDOW shape AS (PARTITION BY shape_key)
      ORDER BY id) AS run
JOIN store.packed_run AS packed ON packed.run_id = run.id
WHERE packed.run_id = ANY ($2::bigint[])
ORDER BY run.id;

-- name: series_in_runs
-- Those of the runs $2 that the runs $3 lack.
SELECT id, is_fixed, testbed, benchmark, params::text, metric, unit, better, current_id
FROM store.named_series
WHERE project_id = $1
  AND id = ANY (ARRAY(SELECT unnest(series_ids)
                      FROM store.packed_run
                      WHERE run_id = ANY (ARRAY(SELECT min(id) FROM store.run WHERE id = ANY ($2::bigint[])
                                                GROUP BY shape_key))
                      EXCEPT
                      SELECT unnest(series_ids) FROM store.packed_run WHERE run_id = ANY ($3::bigint[])))
ORDER BY id;

-- name: whole_results
SELECT run_id, series_id, value, digest, error, context::text, unit, better, samples, steps
FROM store.result
WHERE run_id = ANY ($1::bigint[]);

-- name: detailed_results
SELECT run_id, series_id, value, digest, error, context::text, unit, better
FROM store.result
WHERE run_id = ANY ($1::bigint[]) AND num_nonnulls(digest, error, context, unit) > 0;

-- name: samples_of_runs
-- "IS true" keeps the planner from looking up each series in each run.
SELECT run_id, series_id, samples, steps
FROM store.result
WHERE run_id = ANY ($1::bigint[]) AND (series_id = ANY ($2::bigint[])) IS true AND samples IS NOT NULL;
