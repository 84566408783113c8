-- One GPU against another: the speed-up of b over a, in the newest result of each series that both have
-- :a = ''  part of a testbed's name, such as H100; by default, any
-- :b = ''  part of another's
WITH newest AS MATERIALIZED (
    SELECT *, substring(testbed FROM '^\d+x ') AS gpu_count FROM bench.latest(:'project') WHERE better <> 'none'
)
SELECT round((CASE better WHEN 'lower' THEN a.value / b.value ELSE b.value / a.value END)::numeric, 2) AS speedup,
       benchmark, params, metric, a.testbed AS testbed_a, a.value::real AS value_a,
       b.testbed AS testbed_b, b.value::real AS value_b, unit
FROM newest AS a
JOIN newest AS b USING (benchmark, params, metric, unit, better)
WHERE strpos(lower(a.testbed), lower(:'a')) > 0 AND strpos(lower(b.testbed), lower(:'b')) > 0
  AND a.testbed <> b.testbed AND (:'a' || :'b' <> '' OR a.testbed < b.testbed)
  AND (a.gpu_count = b.gpu_count) IS NOT false AND a.value > 0 AND b.value > 0
ORDER BY speedup DESC, benchmark, params, metric
