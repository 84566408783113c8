-- A series' newest points, in the order of their commits. The context is NULL where it has not changed.
SELECT point, commit, committed_at, measured_at, value, error, run_id,
       NULLIF(context, lag(context) OVER (ORDER BY point)) AS context
FROM bench.recent(:'series_id', :'limit', :'branch')
ORDER BY point
