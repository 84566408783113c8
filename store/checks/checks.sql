-- name: lock_checked_commit
INSERT INTO store.checked_commit (project_id, sha, last_checked_at)
VALUES ($1, $2, now())
ON CONFLICT (project_id, sha) DO UPDATE SET last_checked_at = excluded.last_checked_at;

-- name: insert_check
INSERT INTO store.check (project_id, head_commit, is_of_base_runs, base_commit, base_branch, pr, verdict, exit_code,
                         notes, run_ids, history_run_ids, policy_source, config_id, proposed_config_id, max_runs,
                         expected_suites, is_final, golden, engine_version, program_version, skipped_by, skip_reason,
                         baseline_id, summary, next_step, awaited, groups)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,
        (SELECT id FROM store.config WHERE project_id = $1 AND key = $14),
        $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27)
RETURNING id;

-- name: insert_check_results
-- Those of the check just inserted, of the commit $2. A row that an earlier check of the commit has, apart from
-- `detectable`, is only referred to. FULL only rules out a nested loop.
-- A series comes with its id, or else its key. One that is not stored is only in the golden file, which the check keeps.
WITH own AS (
    SELECT currval('store.check_id_seq') AS id
),
given AS (
    SELECT COALESCE(NULLIF(id, 0), (SELECT id FROM store.series WHERE project_id = $1 AND series.key = given.key)) AS series_id,
           status, code, reason, recent::float8[], run_values::float8[], NULLIF(baseline, 'NaN') AS baseline,
           NULLIF(value, 'NaN') AS value, NULLIF(change, 'NaN') AS change, NULLIF(noise, 'NaN') AS noise,
           NULLIF(low, 'NaN') AS low, NULLIF(high, 'NaN') AS high, NULLIF(drift, 'NaN') AS drift, points::integer,
           pairs::integer, NULLIF(detectable, 'NaN') AS detectable
    FROM (SELECT unnest($3::uuid[]), unnest($4::text[]), unnest($5::text[]), unnest($6::text[]), unnest($7::text[]),
                 unnest($8::text[]), unnest($9::float8[]), unnest($10::float8[]), unnest($11::float8[]),
                 unnest($12::float8[]), unnest($13::float8[]), unnest($14::float8[]), unnest($15::float8[]),
                 unnest($16::float8[]), unnest($17::float8[]), unnest($18::float8[]), unnest($19::bigint[]))
        AS given (key, status, code, reason, recent, run_values, baseline, value, change, detectable, noise, low, high,
                  drift, points, pairs, id)
    ORDER BY series_id
),
earlier AS (
    SELECT min(check_id) AS check_id, series_id, status, code, reason, recent, run_values, baseline, value, change, noise,
           low, high, drift, points, pairs
    FROM store.check_result
    WHERE check_id = ANY (ARRAY(SELECT id FROM store.check WHERE project_id = $1 AND head_commit = $2 AND is_of_base_runs = $20))
    GROUP BY series_id, status, code, reason, recent, run_values, baseline, value, change, noise, low, high, drift, points,
             pairs
),
matched AS MATERIALIZED (
    SELECT given.*, earlier.check_id AS earlier_id
    FROM given
    FULL JOIN earlier
      ON earlier.series_id = given.series_id
     AND (earlier.status, earlier.code, earlier.reason, earlier.recent, earlier.run_values, earlier.baseline, earlier.value,
          earlier.change, earlier.noise, earlier.low, earlier.high, earlier.drift, earlier.points, earlier.pairs)
         IS NOT DISTINCT FROM
         (given.status, given.code, given.reason, given.recent, given.run_values, given.baseline, given.value,
          given.change, given.noise, given.low, given.high, given.drift, given.points, given.pairs)
),
repeated AS (
    INSERT INTO store.repeated_results (check_id, series_ids, check_ids, detectables)
    SELECT (TABLE own), array_agg(series_id), array_agg(earlier_id), array_agg(detectable)
    FROM matched
    WHERE series_id IS NOT NULL AND earlier_id IS NOT NULL
    HAVING count(*) > 0
)
INSERT INTO store.check_result (check_id, series_id, status, code, reason, recent, run_values, baseline, value, change,
                                noise, low, high, drift, points, pairs, detectable)
SELECT (TABLE own), series_id, status, code, reason, recent, run_values, baseline, value, change, noise, low, high, drift,
       points, pairs, detectable
FROM matched
WHERE series_id IS NOT NULL AND earlier_id IS NULL;

-- name: standing_failures
-- Each as the first check that failed on it gave it, which is never a repeat.
SELECT DISTINCT ON (series.current_id)
       series.testbed, series.benchmark, series.params::text, series.metric, series.unit, series.better,
       result.status, result.baseline, result.value, result.change, result.detectable, result.points, result.reason,
       result.code, result.low, result.high
FROM store.check AS checked
JOIN store.check_result AS result ON result.check_id = checked.id
JOIN store.named_series AS series ON series.id = result.series_id
WHERE checked.project_id = $1 AND checked.head_commit = $2 AND checked.is_of_base_runs = $3
  AND result.status IN ('regressed', 'failed')
ORDER BY series.current_id, checked.id;

-- name: expectations_of_commit
SELECT suite, is_final, NULL::text, final_run_id
FROM (
    SELECT DISTINCT suite, is_final, (SELECT max(id) FROM unnest(run_ids) AS id WHERE is_final) AS final_run_id
    FROM store.check
    LEFT JOIN unnest(expected_suites) AS suite ON true
    WHERE project_id = $1 AND head_commit = $2 AND is_of_base_runs = $3
    ORDER BY suite
) AS expected
UNION ALL (
    SELECT NULL, false, golden, NULL
    FROM store.check
    WHERE project_id = $1 AND head_commit = $2 AND is_of_base_runs = $3 AND golden IS NOT NULL
    ORDER BY id
);

-- name: newest_check
SELECT id, head_commit, is_of_base_runs, pr, verdict, (SELECT max(run_id) FROM unnest(run_ids) AS run_id)
FROM store.check
WHERE project_id = $1
  AND ($2::bigint IS NULL OR pr = $2)
  AND ($3::text IS NULL OR head_commit = $3)
  AND ($4::timestamptz IS NULL OR checked_at < $4)
ORDER BY id DESC
LIMIT 1;

-- name: check_findings
SELECT testbed, benchmark, params::text, metric, unit, better, status, baseline, value, change, detectable, points, reason,
       code, low, high
FROM bench.check_results
WHERE project = (SELECT name FROM store.project WHERE id = $1) AND check_id = $2
  AND (status IN ('regressed', 'failed', 'suspect', 'missing') OR code = 'new-testbed')
ORDER BY series_id;

-- name: insert_acceptance
INSERT INTO store.acceptance (project_id, check_id, directive, accepted_by, reason)
VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING;

-- name: find_directive
SELECT FROM store.acceptance WHERE project_id = $1 AND directive = $2;

-- name: list_acceptances
-- Those given on this PR ($2) or commit ($3), any others since $4, and those on the PRs $5.
SELECT acceptance.check_id, acceptance.accepted_by, acceptance.reason, checked.pr, checked.checked_at,
       COALESCE(checked.head_commit = $3, false), (SELECT max(run_id) FROM unnest(checked.run_ids) AS run_id)
FROM store.acceptance
JOIN store.check AS checked ON checked.id = acceptance.check_id
WHERE acceptance.project_id = $1
  AND (checked.pr = $2 OR checked.head_commit = $3 OR acceptance.accepted_at >= $4 OR checked.pr::text = ANY ($5))
ORDER BY acceptance.id;

-- name: suites_of_recent_prs
-- For each suite and testbed, how many of the $4 PRs last checked ran it there, and how many PRs that is. It leaves out
-- the PR $2, PRs for another branch than $3, and PRs that were stopped at the end, so that an outage does not become
-- usual. It also leaves out a testbed whose absence was accepted since a PR last ran on it.
WITH latest AS (
    SELECT id, pr, head_commit, is_final AND exit_code <> 0 AS was_stopped
    FROM store.check
    WHERE project_id = $1 AND pr IS NOT NULL AND pr IS DISTINCT FROM $2 AND cardinality(run_ids) > 0
      AND (base_branch = $3) IS NOT false
    ORDER BY id DESC
    LIMIT 500 * $4::integer
),
prs AS (
    SELECT pr, array_agg(DISTINCT head_commit) AS commits
    FROM latest
    GROUP BY pr
    HAVING NOT (array_agg(was_stopped ORDER BY id DESC))[1]
    ORDER BY max(id) DESC
    LIMIT $4::integer
),
ran AS (
    SELECT COALESCE(run.suite, '') AS suite, testbed, count(DISTINCT prs.pr) AS prs, max(run.received_at) AS last_at
    FROM prs
    JOIN store.run ON run.project_id = $1 AND run.head_commit = ANY (prs.commits) AND run.kind = 'pr'
    CROSS JOIN unnest(run.testbeds) AS testbed
    GROUP BY 1, 2
)
SELECT suite, testbed, prs, (SELECT count(*) FROM prs)
FROM ran
WHERE NOT EXISTS (
    SELECT
    FROM store.acceptance
    JOIN store.check AS checked ON checked.id = acceptance.check_id
    WHERE acceptance.project_id = $1 AND checked.is_final AND checked.pr IS DISTINCT FROM $2 AND checked.checked_at > ran.last_at
      AND NOT EXISTS (SELECT FROM store.run WHERE run.id = ANY (checked.run_ids) AND ran.testbed = ANY (run.testbeds))
)
ORDER BY suite, testbed;
