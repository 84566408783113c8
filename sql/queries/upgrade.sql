-- The effect of each testbed's last driver upgrade: up to ten runs after it against as many before
-- :key = driver  of the context; also image, cuda or nccl
-- :branch = ''  by default the main one
WITH chosen AS (
    SELECT COALESCE(NULLIF(:'branch', ''), main_branch) FROM bench.projects WHERE project = :'project'
),
run AS (
    SELECT run_id, testbeds, suite, shard, measured_at, context ->> :'key' AS version
    FROM bench.runs
    WHERE project = :'project' AND kind = 'base' AND branch = (TABLE chosen) AND NOT is_withdrawn AND context ? :'key'
),
aged AS (
    SELECT *,
           first_value(version) OVER (PARTITION BY testbeds ORDER BY measured_at DESC, run_id DESC) AS new_version
    FROM run
),
switch AS (
    SELECT DISTINCT ON (testbeds) testbeds, version AS old_version, new_version, measured_at AS last_old_at
    FROM aged
    WHERE version <> new_version
    ORDER BY testbeds, measured_at DESC, run_id DESC
),
near AS (
    SELECT run_id, old_version, new_version, version = new_version AS is_new,
           row_number() OVER (PARTITION BY testbeds, suite, shard, version
                              ORDER BY abs(extract(epoch FROM measured_at - last_old_at))) AS distance
    FROM run
    JOIN switch USING (testbeds)
    WHERE version = old_version OR (version = new_version AND measured_at >= last_old_at)
),
levels AS (
    SELECT series_id, old_version, new_version,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE NOT is_new) AS before,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE is_new) AS after
    FROM near
    JOIN bench.results USING (run_id)
    WHERE results.run_id = ANY (ARRAY(SELECT run_id FROM near WHERE distance <= 10))
    GROUP BY series_id, old_version, new_version
),
effects AS MATERIALIZED (
    SELECT series_id, testbed, old_version, new_version, benchmark, params, metric, before, after, unit, worsening
    FROM levels
    JOIN bench.series USING (series_id)
    CROSS JOIN bench.worsening(before, after, better) AS worsening
    WHERE worsening IS NOT NULL
),
overall AS (
    SELECT testbed, percentile_cont(0.5) WITHIN GROUP (ORDER BY worsening) AS typical FROM effects GROUP BY testbed
)
SELECT round(100 * worsening::numeric, 1) AS percent_worse,
       testbed, round(100 * typical::numeric, 1) AS testbed_percent_worse,
       old_version, new_version, benchmark, params, metric, before::real, after::real, unit, series_id
FROM effects
JOIN overall USING (testbed)
ORDER BY abs(typical) DESC, testbed, worsening DESC, series_id
