-- Runs during which a GPU throttled
-- :days = 30  how far back to look
SELECT measured_at, testbed, context ->> 'runner' AS runner, commit, pr,
       string_agg(DISTINCT context ->> 'throttled', '; ') AS reasons,
       count(*) AS results, run_id
FROM bench.results
WHERE project = :'project' AND measured_at >= now() - make_interval(days => :'days') AND context ? 'throttled'
GROUP BY run_id, measured_at, testbed, runner, commit, pr
ORDER BY measured_at DESC, run_id
