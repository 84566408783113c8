-- Two commits side by side, worst first
-- :from  the earlier commit, or the start of its name
-- :to    the later one
SELECT round(100 * worsening::numeric, 1) AS percent_worse,
       round(100 * noise::numeric, 1) AS percent_noise,
       testbed, benchmark, params, metric, before::real, after::real, unit, series_id
FROM bench.compare(:'project', :'from', :'to')
ORDER BY worsening DESC NULLS LAST, series_id
