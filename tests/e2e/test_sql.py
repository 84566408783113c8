import pytest


@pytest.fixture
def cli(cli, direct, project):
    """With one result of its own, and one in another project."""
    origin = ["--branch", "main", "--commit", "c1"]
    cli("ingest", cli.write_run("mine.json", {"mine": 1.5}), *origin)
    direct("ingest", cli.write_run("theirs.json", {"secret": 2.5}), *origin, "--project", f"other {project}")
    return cli


def test_the_three_forms_of_output(cli):
    query = "SELECT benchmark, value, NULL AS nothing, -1 AS n, 'a,\"b' AS text FROM results"
    assert cli("sql", query).stdout.splitlines() == [
        "benchmark  value  nothing   n  text",
        "---------  -----  -------  --  ----",
        'mine         1.5           -1  a,"b',
    ]
    assert cli("sql", query, "--csv").stdout == 'benchmark,value,nothing,n,text\nmine,1.5,,-1,"a,""b"\n'
    assert cli.rows(query) == [{"benchmark": "mine", "value": 1.5, "nothing": None, "n": -1, "text": 'a,"b'}]


def test_json_keeps_types_and_digits(cli):
    query = """-- a comment first
        SELECT 9007199254740993 AS a, true AS a, '{"k": [1]}'::jsonb AS j, ARRAY[['x"y', NULL], ['NULL', '']] AS t"""
    assert cli.rows(query) == [
        {"a": 9007199254740993, "a_2": True, "j": {"k": [1]}, "t": [['x"y', None], ["NULL", ""]]}
    ]
    assert cli("sql", "-", "--json", stdin=b"SELECT 1 WHERE false;\n").json == []


def test_the_columns_of_results_begin_as_promised(cli):
    promised = "project testbed benchmark params metric unit better commit committed_at measured_at branch pr value"
    assert list(cli.rows("SELECT * FROM bench.results")[0])[:16] == [
        *promised.split(),
        "samples",
        "run_id",
        "series_id",
    ]


@pytest.mark.parametrize("view", ["results", "runs", "series"])
def test_a_query_sees_one_project(cli, project, view):
    assert cli.rows(f"SELECT project FROM bench.{view}") == [{"project": project}]


def test_a_failing_cast_cannot_quote_another_project(cli):
    for view in ("results", "series"):
        query = f"SELECT 1 FROM bench.{view} WHERE (CASE WHEN benchmark <> 'mine' THEN benchmark END)::int = 1"
        assert cli.rows(query) == []


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM store.result",
        "SELECT password FROM store.sql_login",
        "DELETE FROM bench.series",
        "CREATE TEMPORARY TABLE t (x int)",
        "SELECT 1; DROP SCHEMA store CASCADE",
        "RESET ROLE; SELECT * FROM store.run",
        "SELECT set_config('role', 'benchgate', true)",
        "SELECT set_config('transaction_read_only', 'off', true)",
        "DO $$ BEGIN COMMIT; SET TRANSACTION READ WRITE; CREATE TEMPORARY TABLE t (x int); END $$",
        "ALTER ROLE CURRENT_USER PASSWORD 'x'",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT pg_logical_emit_message(false, 'x', 'y')",
        "EXPLAIN ANALYZE SELECT * FROM bench.results",
        "COPY (SELECT 1) TO STDOUT",
        "",
    ],
)
def test_a_query_can_only_read_the_views(cli, statement):
    assert "hint: " in cli("sql", statement, expect=2).stderr
    assert cli.scalar("SELECT count(*) FROM bench.results") == 1


def test_it_logs_in_as_an_unprivileged_role(cli):
    [role] = cli.rows("SELECT rolsuper, rolcreaterole, rolcreatedb FROM pg_roles WHERE rolname = session_user")
    assert not any(role.values())


def test_a_query_has_a_time_limit(cli):
    query = "SELECT set_config('statement_timeout', '0', false), pg_sleep(100)"
    assert "--timeout" in cli("sql", query, "--timeout", 1, expect=2).stderr


def test_a_mistake_is_located(cli):
    done = cli("sql", "SELECT valeu FROM bench.results", expect=2)
    assert 'at character 8 of the query: column "valeu" does not exist' in done.stderr
    assert "results.value" in done.stderr


def test_an_empty_project_names_the_others(direct, cli):
    assert "--project can choose among" in direct("sql", "SELECT 1", "--project", "no such project").stderr
