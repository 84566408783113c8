-- The public functions. They run as their owner, since a join cannot reach through a security barrier to an index,
-- so each must start from store.visible_project. Once released, a function's arguments and columns cannot change.
--
-- Each gathers its runs first and then reads store.result by key, which costs the same at any size and under Citus.

CREATE OR REPLACE FUNCTION bench.worsening(before double precision, after double precision, better text)
RETURNS double precision
LANGUAGE sql IMMUTABLE
RETURN (after - before) / NULLIF(abs(before), 0) * CASE better WHEN 'lower' THEN 1 WHEN 'higher' THEN -1 END;

CREATE OR REPLACE FUNCTION bench.median(numbers double precision[])
RETURNS double precision
LANGUAGE sql IMMUTABLE
RETURN (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY number) FROM unnest(numbers) AS number);

-- A branch's newest commits, or with NULL all of them, in the order that is stored for it. The oldest of all has place 1.
CREATE OR REPLACE FUNCTION store.branch_line(of_project integer, of_branch text, commits bigint)
RETURNS TABLE (sha text, place integer)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE line (sha, place, branch_number, last_place) AS (
        (SELECT tip, length, number, greatest(1, length - commits + 1)
         FROM store.branch_order
         WHERE project_id = of_project
           AND (branch IS NULL
                OR branch = COALESCE(of_branch, (SELECT name FROM store.main_branch WHERE project_id = of_project)))
         ORDER BY branch NULLS LAST
         LIMIT 1)
        UNION ALL
        SELECT (SELECT link.previous
                FROM store.commit_link AS link
                WHERE link.project_id = of_project AND link.sha = line.sha
                  AND (link.branch_number = line.branch_number OR link.branch_number = -1)
                ORDER BY link.branch_number DESC
                LIMIT 1),
               line.place - 1, line.branch_number, line.last_place
        FROM line
        WHERE line.place > line.last_place
    )
    SELECT sha, place FROM line
$$;

-- All of a branch's runs, numbered from the oldest.
CREATE OR REPLACE FUNCTION store.branch_runs(of_project integer, of_branch text)
RETURNS TABLE (run_id bigint, shape_key uuid, place bigint)
LANGUAGE sql STABLE AS $$
    WITH history AS MATERIALIZED (
        SELECT run.id, run.commit, run.shape_key, run.measured_at FROM store.history_run AS run WHERE run.project_id = of_project
    )
    SELECT history.id, history.shape_key, row_number() OVER (ORDER BY line.place, history.measured_at, history.id)
    FROM store.branch_line(of_project, of_branch, NULL) AS line
    JOIN history ON history.commit = line.sha
$$;

CREATE OR REPLACE FUNCTION bench.run_order(project text, branch text DEFAULT NULL)
RETURNS TABLE (place bigint, run_id bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT own.place, own.run_id
    FROM store.visible_project AS visible, store.branch_runs(visible.id, NULLIF(run_order.branch, '')) AS own
    WHERE visible.name = run_order.project
    ORDER BY own.place
$$;

-- The runs on a branch's newest commits that hold one of the series, oldest first. Runs of one shape hold the same
-- series, so only one of each is looked into.
CREATE OR REPLACE FUNCTION store.runs_holding(of_project integer, of_branch text, commits bigint, names bigint[],
                                              since timestamptz)
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    own_testbeds text[] := ARRAY(SELECT testbed FROM store.series WHERE id = ANY (names));
    runs bigint[];
    examples bigint[]; -- for each run, the first of its shape
    holding bigint[];
BEGIN
    SELECT array_agg(id ORDER BY place, measured_at, id), array_agg(example ORDER BY place, measured_at, id)
    INTO runs, examples
    FROM (SELECT line.place, run.id, run.measured_at, min(run.id) OVER (PARTITION BY run.shape_key) AS example
          FROM store.branch_line(of_project, of_branch, commits) AS line,
          LATERAL (SELECT id, shape_key, measured_at
                   FROM store.history_run
                   WHERE project_id = of_project AND commit = line.sha AND testbeds && own_testbeds
                     AND measured_at >= COALESCE(since, '-infinity')
                   OFFSET 0) AS run) AS found;

    holding := ARRAY(SELECT DISTINCT unnest(examples));
    SELECT array_agg(run_id) INTO holding FROM store.result WHERE run_id = ANY (holding) AND series_id = ANY (names);
    RETURN ARRAY(SELECT id FROM unnest(runs, examples) WITH ORDINALITY AS run (id, example, place)
                 WHERE example = ANY (holding) ORDER BY place);
END
$$;

-- It goes back only as far as it must, so a series that is measured often costs the same in a project of any age.
CREATE OR REPLACE FUNCTION bench.recent(series_id bigint, points integer, branch text DEFAULT NULL,
                                        since timestamptz DEFAULT NULL)
RETURNS TABLE (point bigint, commit text, committed_at timestamptz, measured_at timestamptz, value double precision,
               samples double precision[], steps bigint[], error text, context jsonb, run_id bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET work_mem = '32MB'
SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    wanted record;
    names bigint[];
    longest integer;
    commits bigint := greatest(points, 1) + points::bigint / 10; -- NULL for all
    runs bigint[];
BEGIN
    SELECT series.current_id, series.project_id INTO wanted
    FROM store.named_series AS series
    JOIN store.visible_project AS project ON project.id = series.project_id
    WHERE series.id = recent.series_id;
    names := ARRAY(SELECT id FROM store.series WHERE id = wanted.current_id OR renamed_to = wanted.current_id);
    longest := (SELECT COALESCE(max(length), 0) FROM store.branch_order WHERE project_id = wanted.project_id);

    LOOP
        runs := store.runs_holding(wanted.project_id, NULLIF(recent.branch, ''), commits, names, since);
        EXIT WHEN commits IS NULL OR commits >= longest OR cardinality(runs) >= points;
        commits := 8 * commits;
    END LOOP;
    IF points < cardinality(runs) THEN
        runs := runs[cardinality(runs) - greatest(points, 0) + 1 :];
    END IF;

    -- Of a run that holds the series under its old name and its new one, the new one counts.
    RETURN QUERY
    WITH found AS MATERIALIZED (
        SELECT DISTINCT ON (run_id) run_id, value, samples, steps, error, context
        FROM store.result
        WHERE run_id = ANY (runs) AND series_id = ANY (names)
        ORDER BY run_id, series_id = wanted.current_id DESC
    )
    SELECT row_number() OVER (ORDER BY ordered.place), run.commit COLLATE "default", commit.committed_at, run.measured_at,
           found.value, found.samples, found.steps, found.error, run.context || COALESCE(found.context, '{}'), run.id
    FROM unnest(runs) WITH ORDINALITY AS ordered (run_id, place)
    JOIN found USING (run_id)
    JOIN store.run ON run.id = found.run_id
    JOIN store.commit ON commit.project_id = wanted.project_id AND commit.sha = run.commit
    ORDER BY ordered.place;
END
$$;

CREATE OR REPLACE FUNCTION bench.history(series_id bigint, branch text DEFAULT NULL)
RETURNS TABLE (point bigint, commit text, committed_at timestamptz, measured_at timestamptz, value double precision,
               samples double precision[], steps bigint[], error text, context jsonb, run_id bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM bench.recent(series_id, NULL, branch)
$$;

-- Those of the runs (newest first) that are the first to hold one of the series. Sparse runs may be many, so it reads
-- ever larger batches until no series is left.
CREATE OR REPLACE FUNCTION store.first_holders(runs bigint[], sought bigint[])
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    holders bigint[] := '{}';
    batch bigint[];
    taken integer := 0;
    lowest bigint;
    highest bigint;
BEGIN
    WHILE cardinality(sought) > 0 AND taken < cardinality(runs) LOOP
        batch := runs[taken + 1 : 2 * taken + 8];
        taken := 2 * taken + 8;
        SELECT min(id), max(id) INTO lowest, highest FROM unnest(sought) AS id;

        -- "IS true" keeps the planner from looking up each series in each run.
        WITH found AS MATERIALIZED (
            SELECT series_id, min(array_position(batch, run_id)) AS age
            FROM store.result
            WHERE run_id = ANY (batch) AND series_id BETWEEN lowest AND highest AND (series_id = ANY (sought)) IS true
            GROUP BY series_id
        )
        SELECT holders || ARRAY(SELECT batch[age] FROM found GROUP BY age ORDER BY age),
               ARRAY(SELECT unnest(sought) EXCEPT SELECT series_id FROM found)
        INTO holders, sought;
    END LOOP;
    RETURN holders;
END
$$;

CREATE OR REPLACE FUNCTION bench.latest(project text, branch text DEFAULT NULL, series_ids bigint[] DEFAULT NULL)
RETURNS TABLE (testbed text, benchmark text, params jsonb, metric text, unit text, better text, value double precision,
               commit text, measured_at timestamptz, context jsonb, run_id bigint, series_id bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    own_project integer := (SELECT id FROM store.visible_project WHERE name = latest.project);
    sought bigint[] := ARRAY(SELECT id FROM store.series
                             WHERE project_id = own_project AND is_fixed
                               AND (series_ids IS NULL OR COALESCE(renamed_to, id) = ANY (series_ids)));
    runs bigint[];
BEGIN
    -- Runs of one shape hold the same series, so the newest of each shape are enough.
    runs := ARRAY(SELECT (array_agg(own.run_id ORDER BY own.place DESC))[1]
                  FROM store.branch_runs(own_project, NULLIF(latest.branch, '')) AS own
                  GROUP BY own.shape_key
                  ORDER BY max(own.place) DESC);
    runs := store.first_holders(runs, sought);

    RETURN QUERY
    WITH found AS MATERIALIZED (
        SELECT run_id, series_id, value, context
        FROM store.result
        WHERE run_id = ANY (runs) AND (series_id = ANY (sought)) IS true
    )
    SELECT DISTINCT ON (series.current_id)
           series.testbed, series.benchmark, series.params, series.metric, series.unit, series.better, found.value,
           run.commit COLLATE "default", run.measured_at, run.context || COALESCE(found.context, '{}'), run.id,
           series.current_id
    FROM unnest(runs) WITH ORDINALITY AS ordered (run_id, age)
    JOIN found USING (run_id)
    JOIN store.run ON run.id = found.run_id
    JOIN store.named_series AS series ON series.id = found.series_id
    ORDER BY series.current_id, ordered.age, series.id = series.current_id DESC;
END
$$;

-- The commit of the pin or else the tag of this name. NULL if there is neither, or if a run's commit is called so.
CREATE OR REPLACE FUNCTION store.commit_named(of_project integer, wanted text)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT COALESCE((SELECT baseline.commit FROM store.pin JOIN store.baseline ON baseline.id = pin.baseline_id
                     WHERE pin.project_id = of_project AND pin.name = wanted),
                    (SELECT sha FROM store.tag WHERE project_id = of_project AND name = wanted))
    WHERE NOT EXISTS (SELECT FROM store.run WHERE project_id = of_project AND head_commit = wanted)
$$;

-- The runs of the one commit that has this name, pin or tag, or begins with it: its base runs if it has any, else a PR's.
CREATE OR REPLACE FUNCTION store.runs_of_commit(of_project integer, name text)
RETURNS bigint[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitting record;
BEGIN
    name := COALESCE(store.commit_named(of_project, name), name);
    SELECT head_commit = name AS is_exact, count(*) OVER () AS commits,
           COALESCE(array_agg(id) FILTER (WHERE kind = 'base'), array_agg(id)) AS runs
    INTO fitting
    FROM store.run
    WHERE project_id = of_project AND kind IN ('base', 'pr') AND NOT is_withdrawn AND starts_with(head_commit, name)
    GROUP BY head_commit
    ORDER BY is_exact DESC
    LIMIT 1;

    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE = format('the commit %L has no run', name),
                                  HINT = 'bench.runs lists the commits that have';
    ELSIF fitting.commits > 1 AND NOT fitting.is_exact THEN
        RAISE too_many_rows USING MESSAGE = format('%s commits begin with %L', fitting.commits, name),
                                  HINT = 'give more of its name';
    END IF;
    RETURN fitting.runs;
END
$$;

CREATE OR REPLACE FUNCTION bench.compare(project text, base_commit text, commit text)
RETURNS TABLE (testbed text, benchmark text, params jsonb, metric text, unit text, better text, before double precision,
               after double precision, change double precision, worsening double precision, noise double precision,
               series_id bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
#variable_conflict use_column
DECLARE
    own_project integer := (SELECT id FROM store.visible_project WHERE name = compare.project);
    earlier bigint[] := store.runs_of_commit(own_project, compare.base_commit);
    later bigint[] := store.runs_of_commit(own_project, compare.commit);
    newest_baseline bigint := (SELECT max(id) FROM store.baseline WHERE project_id = own_project AND NOT is_of_past);
BEGIN
    RETURN QUERY
    WITH found AS MATERIALIZED (
        SELECT run_id, series_id, value FROM store.result WHERE run_id = ANY (earlier || later)
    ),
    sides AS (
        SELECT COALESCE(series.renamed_to, series.id) AS series_id,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE run_id = ANY (earlier)) AS before,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE run_id = ANY (later)) AS after
        FROM found
        JOIN store.series ON series.id = found.series_id
        GROUP BY 1
    )
    SELECT series.testbed, series.benchmark, series.params, series.metric, series.unit, series.better, sides.before,
           sides.after, (sides.after - sides.before) / NULLIF(abs(sides.before), 0),
           bench.worsening(sides.before, sides.after, series.better), level.noise, series.id
    FROM sides
    JOIN store.series ON series.id = sides.series_id
    LEFT JOIN store.baseline_level AS level ON level.baseline_id = newest_baseline AND level.series_id = series.id
    ORDER BY bench.worsening(sides.before, sides.after, series.better) DESC NULLS LAST, series.id;
END
$$;

REVOKE ALL ON FUNCTION bench.history(bigint, text), bench.latest(text, text, bigint[]), bench.compare(text, text, text),
                       bench.run_order(text, text), bench.recent(bigint, integer, text, timestamptz)
FROM PUBLIC;
