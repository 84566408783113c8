-- Why a day was slow: its runs on each testbed against the week before, what was new in their context, and if it lasted
-- :date         in UTC, such as 2026-03-17, yesterday or tuesday
-- :branch = ''  by default the main one
WITH chosen AS (
    SELECT COALESCE(NULLIF(:'branch', ''), main_branch) FROM bench.projects WHERE project = :'project'
),
period AS MATERIALIZED (
    SELECT run_id, sign(measured_at::date - (SELECT bench.day(:'date'))) AS side
    FROM bench.runs
    WHERE project = :'project' AND kind = 'base' AND branch = (TABLE chosen)
      AND measured_at >= (SELECT (bench.day(:'date') - 7)::timestamptz)
      AND measured_at < (SELECT (bench.day(:'date') + 4)::timestamptz)
),
earlier AS MATERIALIZED (
    SELECT series_id, bench.median(numbers) AS level
    FROM bench.series_values(:'project', ARRAY(SELECT run_id FROM period WHERE side < 0))
),
usual AS MATERIALIZED (
    SELECT series_id, level, bench.median(numbers) AS later_level
    FROM earlier
    LEFT JOIN bench.series_values(:'project', ARRAY(SELECT run_id FROM period WHERE side > 0)) USING (series_id)
),
compared AS MATERIALIZED (
    SELECT run_id, testbed, benchmark, context ? 'throttled' AS is_throttled,
           bench.worsening(level, value, better) AS worsening, bench.worsening(level, later_level, better) AS later
    FROM bench.results
    LEFT JOIN usual USING (series_id)
    WHERE project = :'project' AND run_id = ANY (ARRAY(SELECT run_id FROM period WHERE side = 0))
),
measured AS (
    SELECT run_id, testbed, count(*) AS series, count(*) FILTER (WHERE is_throttled) AS throttled,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY worsening) AS typical,
           percentile_cont(0.5) WITHIN GROUP (ORDER BY later) AS later,
           max(worsening) AS worst,
           (array_agg(benchmark ORDER BY worsening DESC) FILTER (WHERE worsening IS NOT NULL))[1] AS worst_benchmark
    FROM compared
    GROUP BY run_id, testbed
),
facts AS (
    SELECT DISTINCT run_id, testbed, side, key || '=' || value AS fact
    FROM bench.run_contexts(:'project', ARRAY(SELECT run_id FROM period WHERE side <= 0))
    JOIN period USING (run_id)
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
