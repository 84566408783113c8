-- Why a day was slow: each of its runs against the week before, and how its context differed
-- :date         in UTC, such as 2026-03-17 or yesterday
-- :branch = ''  by default the main one
WITH chosen AS (
    SELECT COALESCE(NULLIF(:'branch', ''), main_branch) FROM bench.projects WHERE project = :'project'
),
period AS MATERIALIZED (
    SELECT run_id, series_id, benchmark, better, value, measured_at >= :'date'::date AS is_of_the_day,
           CASE WHEN context ? 'throttled' THEN 1 END AS throttled
    FROM bench.results
    WHERE project = :'project' AND kind = 'base' AND branch = (TABLE chosen)
      AND measured_at >= (:'date'::date - 7)::timestamptz AND measured_at < (:'date'::date + 1)::timestamptz
),
usual AS (
    SELECT series_id, percentile_cont(0.5) WITHIN GROUP (ORDER BY value) AS level
    FROM period
    WHERE NOT is_of_the_day
    GROUP BY series_id
),
measured AS (
    SELECT run_id, count(*) AS series, count(throttled) AS throttled,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY worsening) AS typical,
           max(worsening) AS worst,
           (array_agg(benchmark ORDER BY worsening DESC) FILTER (WHERE worsening IS NOT NULL))[1] AS worst_benchmark
    FROM period
    LEFT JOIN usual USING (series_id)
    CROSS JOIN bench.worsening(level, value, better) AS worsening
    WHERE is_of_the_day
    GROUP BY run_id
),
earlier AS MATERIALIZED (
    SELECT testbeds, suite, context FROM bench.runs WHERE run_id IN (SELECT run_id FROM period WHERE NOT is_of_the_day)
)
SELECT measured_at, commit, array_to_string(testbeds, ', ') AS testbed, suite, series, throttled,
       round(100 * typical::numeric, 1) AS typical_percent_worse,
       round(100 * worst::numeric, 1) AS most_percent_worse,
       worst_benchmark,
       (SELECT string_agg(key || '=' || value, ', ' ORDER BY key)
        FROM jsonb_each_text(runs.context)
        WHERE NOT EXISTS (SELECT FROM earlier WHERE earlier.testbeds = runs.testbeds AND earlier.context ->> key = value))
           AS new_in_context,
       run_id
FROM measured
JOIN bench.runs USING (run_id)
ORDER BY measured_at, run_id
