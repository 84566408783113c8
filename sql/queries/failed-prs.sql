-- PRs that failed, why, and what became of them
-- :days = 30  how far back to look
WITH recent AS MATERIALIZED (
    SELECT pr, commit, verdict, notes, checked_at, check_id
    FROM bench.checks
    WHERE project = :'project' AND pr IS NOT NULL AND checked_at >= now() - make_interval(days => :'days')
),
failed AS (
    SELECT DISTINCT ON (pr) * FROM recent WHERE verdict = 'fail' ORDER BY pr, check_id DESC
)
SELECT pr, commit, checked_at AS failed_at,
       (SELECT verdict FROM recent WHERE recent.pr = failed.pr ORDER BY check_id DESC LIMIT 1) AS verdict_now,
       COALESCE(worst.series, 0) AS series, worst.benchmark AS worst_benchmark,
       COALESCE(worst.reason, array_to_string(notes, '; ')) AS why,
       (SELECT string_agg(accepted_by || ': ' || reason, '; ') FROM bench.acceptances
        WHERE project = :'project' AND acceptances.pr = failed.pr) AS accepted,
       check_id
FROM failed
LEFT JOIN LATERAL (
    SELECT count(*) OVER () AS series, benchmark, reason
    FROM bench.check_results
    WHERE check_results.check_id = failed.check_id AND status IN ('regressed', 'failed')
    ORDER BY abs(change) DESC NULLS FIRST
    LIMIT 1
) AS worst ON true
ORDER BY checked_at DESC
