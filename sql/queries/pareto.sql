-- Serving: throughput per GPU against interactivity, and which setups no other beats on both
-- :x = median_intvty  a metric
-- :y = tput_per_gpu   another; higher is better for both
WITH setup AS (
    SELECT testbed, benchmark, params, params ->> 'isl' AS isl, params ->> 'osl' AS osl,
           max(value) FILTER (WHERE metric = :'x') AS x,
           max(value) FILTER (WHERE metric = :'y') AS y
    FROM bench.latest(:'project')
    GROUP BY testbed, benchmark, params
)
SELECT benchmark, isl, osl, testbed, x::real AS interactivity, y::real AS throughput,
       COALESCE(y > max(y) OVER faster, true) AS is_on_front,
       params
FROM setup
WHERE x IS NOT NULL AND y IS NOT NULL
WINDOW faster AS (PARTITION BY benchmark, isl, osl, testbed ORDER BY x DESC, y DESC
                  GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
ORDER BY benchmark, isl, osl, testbed, x, y
