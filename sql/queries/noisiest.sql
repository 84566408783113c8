-- The series that vary most between runs, as of the last refresh
-- :limit = 20
-- :points = 10  the shortest history to go by
SELECT round(100 * noise::numeric, 2) AS percent_noise,
       round(100 * detectable::numeric, 1) AS percent_detectable,
       testbed, benchmark, params, metric, level::real, unit, points, series_id
FROM bench.baselines
WHERE project = :'project' AND noise IS NOT NULL AND points >= :'points'
  AND number = (SELECT baseline FROM bench.projects WHERE project = :'project')
ORDER BY noise DESC, series_id
LIMIT :'limit'
