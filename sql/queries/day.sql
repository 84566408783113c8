-- Why a day was slow: its runs on each testbed against the week before, what was new in their context, and if it lasted
-- :date         in UTC, such as 2026-03-17, yesterday or tuesday
-- :branch = ''  by default the main one
WITH chosen AS (
    SELECT COALESCE(NULLIF(:'branch', ''), main_branch) FROM bench.projects WHERE project = :'project'
),
period AS MATERIALIZED (
    SELECT run_id, series_id, testbed, benchmark, better, value, context,
           sign(measured_at::date - (SELECT bench.day(:'date'))) AS side
    FROM bench.results
    WHERE project = :'project' AND kind = 'base' AND branch = (TABLE chosen)
      AND measured_at >= (bench.day(:'date') - 7)::timestamptz AND measured_at < (bench.day(:'date') + 4)::timestamptz
),
usual AS (
    SELECT series_id,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE side < 0) AS level,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE side > 0) AS later_level
    FROM period
    GROUP BY series_id
),
measured AS (
    SELECT run_id, testbed, count(*) AS series, count(*) FILTER (WHERE context ? 'throttled') AS throttled,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY worsening) AS typical,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY bench.worsening(level, later_level, better)) AS later,
           max(worsening) AS worst,
           (array_agg(benchmark ORDER BY worsening DESC) FILTER (WHERE worsening IS NOT NULL))[1] AS worst_benchmark
    FROM period
    JOIN usual USING (series_id)
    CROSS JOIN bench.worsening(level, value, better) AS worsening
    WHERE side = 0
    GROUP BY run_id, testbed
),
facts AS (
    SELECT DISTINCT run_id, testbed, side, key || '=' || value AS fact
    FROM (SELECT DISTINCT run_id, testbed, side, context FROM period WHERE side <= 0) AS contexts
    CROSS JOIN jsonb_each_text(context)
),
news AS (
    SELECT run_id, testbed, string_agg(fact, ', ' ORDER BY fact) AS new_in_context
    FROM facts
    WHERE side = 0 AND (testbed, fact) NOT IN (SELECT testbed, fact FROM facts WHERE side < 0)
    GROUP BY run_id, testbed
)
SELECT measured_at, testbed,
       round(100 * typical::numeric, 1) AS typical_percent_worse,
       round(100 * later::numeric, 1) AS next_days_percent_worse,
       new_in_context,
       round(100 * worst::numeric, 1) AS most_percent_worse,
       worst_benchmark, series, throttled, suite, commit, run_id
FROM measured
JOIN bench.runs USING (run_id)
LEFT JOIN news USING (run_id, testbed)
ORDER BY typical DESC NULLS LAST, measured_at, run_id, testbed
