-- The commits at which series shifted, as of the last refresh
-- :days = 30  how far back to look
SELECT commit, previous_commit, min(measured_at) AS measured_at, testbed,
       count(*) FILTER (WHERE worsening > 0) AS worse,
       count(*) FILTER (WHERE worsening < 0) AS better,
       (array_agg(benchmark ORDER BY abs(change) DESC NULLS LAST))[1] AS moved_most,
       round(100 * (array_agg(change ORDER BY abs(change) DESC NULLS LAST))[1]::numeric, 1) AS by_percent
FROM bench.changes
CROSS JOIN bench.worsening(before, after, better) AS worsening
WHERE project = :'project' AND measured_at >= now() - make_interval(days => :'days')
GROUP BY commit, previous_commit, testbed
ORDER BY measured_at DESC, testbed
