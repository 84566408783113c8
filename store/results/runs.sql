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

-- name: pack_runs
SELECT store.pack_runs($1);

-- name: runs_of_commit
SELECT id
FROM store.run
WHERE project_id = $1 AND head_commit = $2 AND (kind = 'base') = $3 AND kind <> 'bisect' AND NOT is_withdrawn
ORDER BY id;

-- name: recent_runs
-- Of the base runs on these commits ($2, newest first), for each suite and testbed those of the newest $3 commits,
-- and of runs that hold the same series the newest $3. Oldest first.
WITH by_lane AS (
    SELECT run.id, ancestor.distance,
           dense_rank() OVER (PARTITION BY run.lane ORDER BY ancestor.distance) AS commit_rank
    FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
    JOIN store.run ON run.project_id = $1 AND run.commit = ancestor.sha AND run.kind = 'base' AND NOT run.is_withdrawn
),
by_shape AS (
    SELECT run.id, run.measured_at, by_lane.distance,
           row_number() OVER (PARTITION BY run.shape_key
                              ORDER BY by_lane.distance, run.measured_at DESC, run.id DESC) AS shape_rank
    FROM by_lane,
    LATERAL (SELECT id, shape_key, measured_at FROM store.history_run WHERE id = by_lane.id LIMIT 1) AS run
    WHERE by_lane.commit_rank <= $3
)
SELECT id
FROM by_shape
WHERE shape_rank <= $3
ORDER BY distance DESC, measured_at, id;

-- name: runs_may_lie_beyond
-- Whether a suite on one of the testbeds $3 has runs on fewer than $4 of these commits ($2, newest first), and on
-- some other that may come before them. Clocks differ, so the last of them may have a later time than the first.
-- Not if each of the runs $5, reruns aside, has $4 runs of the very same series on these commits.
-- The column `lane` is the key of a suite on its testbeds. The recursion steps through its index from one to the next.
WITH RECURSIVE lanes AS (
    (SELECT lane, testbeds FROM store.run WHERE project_id = $1 AND kind = 'base' ORDER BY lane LIMIT 1)
    UNION ALL
    SELECT next.*
    FROM lanes,
    LATERAL (SELECT lane, testbeds FROM store.run WHERE project_id = $1 AND kind = 'base' AND lane > lanes.lane
             ORDER BY lane LIMIT 1) AS next
),
near AS MATERIALIZED (
    SELECT run.lane, run.shape_key, ancestor.distance
    FROM unnest($2::text[]) WITH ORDINALITY AS ancestor (sha, distance)
    JOIN store.run ON run.project_id = $1 AND run.commit = ancestor.sha AND run.kind = 'base' AND NOT run.is_withdrawn
),
filled AS (
    SELECT lane FROM near GROUP BY lane HAVING count(DISTINCT distance) >= $4
),
wanted AS (
    SELECT DISTINCT shape_key FROM store.run WHERE project_id = $1 AND id = ANY ($5::bigint[]) AND rerun = 0
),
lacking AS (
    TABLE wanted
    EXCEPT
    SELECT shape_key FROM near WHERE shape_key IN (TABLE wanted) GROUP BY shape_key HAVING count(DISTINCT distance) >= $4
)
SELECT
FROM lanes,
LATERAL (
    SELECT
    FROM store.run
    WHERE run.project_id = $1 AND run.kind = 'base' AND run.lane = lanes.lane AND NOT run.is_withdrawn
      AND run.commit <> ALL ($2::text[])
      AND (SELECT time_is_exact
                  AND committed_at > (SELECT max(committed_at) FROM store.commit
                                      WHERE project_id = $1 AND sha IN (($2::text[])[1], ($2::text[])[cardinality($2::text[])]))
           FROM store.commit WHERE project_id = $1 AND sha = run.commit) IS NOT true
    LIMIT 1
) AS beyond
WHERE (EXISTS (TABLE lacking) OR NOT EXISTS (TABLE wanted))
  AND lanes.testbeds && $3::text[] AND lanes.lane NOT IN (SELECT lane FROM filled)
LIMIT 1;

-- name: other_testbeds
-- The testbeds of those of the runs $2 that are not among $3, the latest used first.
SELECT testbed
FROM store.run, unnest(run.testbeds) AS testbed
WHERE run.project_id = $1 AND run.id = ANY ($2::bigint[]) AND run.id <> ALL ($3::bigint[])
GROUP BY testbed
ORDER BY max(run.id) DESC, testbed;

-- name: relevant_runs
-- Those of the runs $2, in their order, that are on one of the testbeds $4 and either are of a suite of the runs $3
-- or hold one of the series $5. Also those of each suite in $6 on the testbed beside it in $7.
WITH offered AS (
    SELECT run.id, run.shape_key, run.measured_at, given.position,
           COALESCE(run.suite, '') IN (SELECT COALESCE(suite, '') FROM store.run WHERE id = ANY ($3::bigint[]))
               OR also.is_wanted AS is_own_suite
    FROM unnest($2::bigint[]) WITH ORDINALITY AS given (id, position)
    JOIN store.run ON run.project_id = $1 AND run.id = given.id
    CROSS JOIN LATERAL (
        SELECT EXISTS (SELECT FROM unnest($6::text[], $7::text[]) AS wanted (suite, testbed)
                       WHERE wanted.suite = COALESCE(run.suite, '') AND wanted.testbed = ANY (run.testbeds)) AS is_wanted
    ) AS also
    WHERE run.testbeds && $4::text[] OR also.is_wanted
),
sharing AS MATERIALIZED (
    SELECT run_id
    FROM store.packed_run
    WHERE run_id = ANY (ARRAY(SELECT min(id) FROM offered WHERE NOT is_own_suite GROUP BY shape_key))
      AND series_ids[1] <= (SELECT max(id) FROM unnest($5::bigint[]) AS id)
      AND series_ids[cardinality(series_ids)] >= (SELECT min(id) FROM unnest($5::bigint[]) AS id)
      AND EXISTS (SELECT FROM (SELECT unnest(series_ids)) AS held (id) WHERE held.id = ANY ($5::bigint[]))
)
SELECT id, measured_at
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

-- name: values_of_runs
SELECT wanted.position - 1, packed.series_ids, packed.numbers
FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (id, position)
JOIN store.packed_run AS packed ON packed.run_id = wanted.id
ORDER BY wanted.position;

-- name: shapes_of_runs
-- Each list of series, and how many of the runs $1 hold it.
SELECT shape.runs, packed.series_ids
FROM (SELECT min(id) AS id, count(*) AS runs FROM store.run WHERE id = ANY ($1::bigint[]) GROUP BY shape_key) AS shape
JOIN store.packed_run AS packed ON packed.run_id = shape.id;

-- name: runs_have_doubled
-- Whether the newest $2 of the project's base runs took their number past a power of two, from 128 on.
SELECT FROM (SELECT count(*) FROM store.run WHERE project_id = $1 AND kind = 'base') AS runs (total)
WHERE total >= 128 AND floor(log(2, total + 1)) > floor(log(2, total + 1 - $2));

-- name: analyze_runs
ANALYZE (SKIP_LOCKED) store.run, store.commit, store.series, store.packed_run (run_id);
