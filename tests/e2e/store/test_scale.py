"""What keeps a check cheap: packed values, few round trips, and rows that are stored once."""

import runpy
import subprocess

import psycopg
import pytest
from harness import ROOT, noisy, steady_history
from release_record import PROJECT
from serving import Server, make_token, route, wait_until

relay_to = runpy.run_path(str(ROOT / "tests/bench/scale/relay.py"))["relay_to"]

TIMES = {f"k{number}": 0.001 * (number + 1) for number in range(12)}
PR = ("--pr", 1, "--commit", "head", "--base-commit", "c30")

PACKED = """SELECT run_id, series_id, substr(numbers, 8 * place::integer - 7, 8)
            FROM store.packed_run, unnest(series_ids) WITH ORDINALITY AS held (series_id, place) ORDER BY 1, 2"""
UNPACKED = """SELECT run_id, series_id, float8send(COALESCE(CASE WHEN error IS NULL THEN value END, 'NaN'))
              FROM store.result ORDER BY 1, 2"""


def execute(url, query, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, parameters)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def history(direct):
    points = steady_history(TIMES)
    direct("ingest", direct.write_history("history.csv", points), "--branch", "main")
    return points


def test_a_passing_check_takes_twelve_round_trips(direct, history, database_url, project):
    direct("baseline", "refresh")
    direct("ingest", direct.write_run("run.json", noisy(TIMES, 0)), *PR)
    token = make_token(direct, "write")
    with relay_to(database_url) as relay, Server(direct, "--db", relay.url) as server:
        base = {"branch": "main", "commit": "c30", "ancestry": ",".join(reversed(history)), "reaches_root": 1}
        body = direct.write_run("base.json", TIMES).read_bytes()
        assert server.request("POST", route(project, "runs"), token, body, **base).status == 201
        before = relay.round_trips
        answer = server.request("POST", route(project, "checks"), token, pr=1, commit="head", base_commit="c30")
        assert (answer.json["verdict"], relay.round_trips - before) == ("pass", 12)


def test_a_matrix_stores_each_series_once_and_every_check_shows_all_that_it_judged(direct, history, database_url):
    measured = noisy(TIMES, 0) | {"k0": 2 * TIMES["k0"]}
    verdicts = []
    for job in range(4):
        path = direct.write_run("run.json", dict(list(measured.items())[3 * job : 3 * job + 3]))
        verdicts.append(direct("check", path, *PR, "--shard", f"{job + 1}/4", "--max-runs", 1, "--json", expect=1).json)
    ids = [verdict["check_id"] for verdict in verdicts]
    assert execute(database_url, "SELECT count(*) FROM store.check_result WHERE check_id = ANY (%s)", ids) == [(12,)]

    # The failure is by now a repeated row, and can be accepted like any other.
    verdicts.append(direct("accept", "--pr", 1, "--reason", "worth it", "--json").json)
    assert verdicts[-1]["verdict"] == "pass"
    fields = ("benchmark", "status", "baseline", "value", "change", "detectable", "noise", "points", "reason", "code")
    for verdict in verdicts:
        rows = direct.rows(f"SELECT {', '.join(fields)} FROM check_results WHERE check_id = {verdict['check_id']}")
        judged = [{field: series.get(field) for field in fields} for series in verdict["series"]]
        assert sorted(rows, key=str) == sorted(judged, key=str)
    assert len({row["detectable"] for row in direct.rows("SELECT * FROM check_results WHERE benchmark = 'k1'")}) > 1


def test_a_missing_series_has_the_value_of_its_last_base_run(direct, history):
    path = direct.write_run("run.json", {name: time for name, time in TIMES.items() if name != "k5"})
    verdict = direct("check", path, *PR, "--json", expect=None).json
    [missing] = [series for series in verdict["series"] if series["status"] == "missing"]
    assert missing["baseline"] == history["c30"]["k5"]


def test_a_migration_that_is_killed_changes_nothing_and_the_next_packs_every_run(local, empty_database):
    dump = ROOT / "tests/e2e/releases/0.1.0/database.dump"
    subprocess.run(["pg_restore", "--no-owner", "--no-privileges", "--dbname", empty_database, dump], check=True)
    cli = local.with_env(BENCHGATE_DB=empty_database, BENCHGATE_PROJECT=PROJECT)
    version = execute(empty_database, "SELECT max(version) FROM store.migration")
    results = execute(empty_database, UNPACKED)

    # The migration waits here, with its first changes made, when it comes to the results.
    with psycopg.connect(empty_database) as holder:
        holder.execute("LOCK TABLE store.result IN ACCESS EXCLUSIVE MODE")
        with cli.start("db", "migrate") as migration:
            waiting = "SELECT pid FROM pg_locks WHERE relation = 'store.result'::regclass AND NOT granted"
            wait_until(lambda: execute(empty_database, waiting))
            migration.kill()
    assert execute(empty_database, "SELECT max(version) FROM store.migration") == version
    assert execute(empty_database, "SELECT to_regclass('store.packed_run')") == [(None,)]

    cli("db", "migrate")
    assert execute(empty_database, PACKED) == execute(empty_database, UNPACKED) == results != []


def test_a_run_from_a_writer_that_does_not_pack_is_packed_as_it_commits(local, empty_database):
    """As from a server of an earlier version that is still running."""
    cli = local.with_env(BENCHGATE_DB=empty_database)
    cli("db", "migrate")
    cli("ingest", cli.write_run("run.json", TIMES | {"k1": {"error": "crashed"}}), "--branch", "main", "--commit", "c1")
    columns = "project_id, kind, content_key, shape_key, commit, head_commit, rerun, measured_at, context, testbeds"
    with psycopg.connect(empty_database) as writer:
        writer.execute(f"INSERT INTO store.run (key, result_count, {columns}) SELECT 2, 12, {columns} FROM store.run")
        writer.execute("INSERT INTO store.result (run_id, series_id, value) SELECT 2, series_id, 3 FROM store.result")
    packed = execute(empty_database, PACKED)
    assert packed == execute(empty_database, UNPACKED) and len(packed) == 24


def test_an_import_tells_the_planner_its_size(local, empty_database):
    cli = local.with_env(BENCHGATE_DB=empty_database)
    cli("db", "migrate")
    execute(empty_database, "ALTER TABLE store.run SET (autovacuum_enabled = false)")
    cli("ingest", cli.write_history("history.csv", steady_history({"k": 1}, 130)), "--branch", "main")
    assert execute(empty_database, "SELECT reltuples FROM pg_class WHERE oid = 'store.run'::regclass") == [(130,)]


def test_the_recent_points_are_the_end_of_the_history_however_rarely_a_series_is_measured(direct, project):
    """`often` is in every commit, `rarely` in every ninth, and `once` only in the first."""
    points = {f"c{number}": {"often": 1 + number} for number in range(120)}
    for number in range(0, 120, 9):
        points[f"c{number}"]["rarely"] = 1 + number
    points["c0"]["once"] = 1
    direct("ingest", direct.write_history("history.csv", points), "--branch", "main")

    for series in direct.rows("SELECT benchmark, series_id FROM series"):
        name, series_id = series["benchmark"], series["series_id"]
        expected = [{"commit": commit, "value": values[name]} for commit, values in points.items() if name in values]
        assert direct.rows(f"SELECT commit, value FROM history({series_id})") == expected
        for count in (1, 5, 500):
            assert direct.rows(f"SELECT commit, value FROM recent({series_id}, {count})") == expected[-count:]
        assert direct.rows(f"SELECT * FROM recent({series_id}, 0)") == []
        other = direct.with_env(BENCHGATE_PROJECT=f"{project}_other")
        assert other.rows(f"SELECT * FROM recent({series_id}, 5)") == []


def test_series_values_and_run_contexts_agree_with_the_results_and_keep_to_their_project(direct, history, project):
    last = TIMES | {"k0": {"error": "crashed"}, "k1": {"value": 5, "context": {"throttled": "hot"}}}
    path = direct.write_run("run.json", last, context={"driver": "1"})
    direct("ingest", path, "--branch", "main", "--commit", "c31", "--parent", "c30")
    runs = direct.scalar("SELECT array_agg(run_id ORDER BY place DESC) FROM run_order(:'project')")
    arguments = f"'{project}', ARRAY{runs}::bigint[]"

    def values(source):
        return {row["series_id"]: row["numbers"] for row in direct.rows(f"SELECT * FROM {source} AS found")}

    newest_first = "SELECT series_id, array_agg(value ORDER BY run_id DESC) AS numbers FROM results WHERE error IS NULL"
    expected = values(f"({newest_first} GROUP BY 1)")
    assert values(f"series_values({arguments})") == expected
    ends = values(f"series_values({arguments}, ends => 2)")
    assert ends.keys() == expected.keys()
    for series, numbers in ends.items():
        assert (numbers[:2], numbers[-2:]) == (expected[series][:2], expected[series][-2:]) and len(numbers) <= 5

    contexts = "SELECT run_id, testbed, context, count(*) AS results FROM results GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
    assert direct.rows(f"SELECT * FROM run_contexts({arguments}) ORDER BY 1, 2, 3") == direct.rows(contexts)

    other = direct.with_env(BENCHGATE_PROJECT=f"{project}_other")
    for function in ("series_values", "run_contexts"):
        assert other.rows(f"SELECT * FROM {function}({arguments})") == []
        assert other.rows(f"SELECT * FROM {function}(:'project', ARRAY{runs}::bigint[])") == []
