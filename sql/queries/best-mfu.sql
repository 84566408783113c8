-- The best MFU reached for each model on each testbed
-- :days = 365  how far back to look
SELECT DISTINCT ON (benchmark, testbed)
       benchmark AS model, testbed, round(100 * value::numeric, 1) AS percent_of_peak, params, commit, measured_at
FROM bench.results
WHERE project = :'project' AND kind = 'base' AND metric IN ('MFU', 'mfu') AND value IS NOT NULL
  AND measured_at >= now() - make_interval(days => :'days')
ORDER BY benchmark, testbed, value DESC, measured_at
