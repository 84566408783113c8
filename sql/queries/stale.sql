-- Series that are no longer being measured
-- :days = 7  without a result for this long
SELECT measured_at AS last_measured_at, commit, testbed, benchmark, params, metric, series_id
FROM bench.latest(:'project')
WHERE measured_at < now() - make_interval(days => :'days')
ORDER BY measured_at DESC, series_id
