"""The limits on a query where benchgate is no superuser: before an administrator's step, and after it."""

import re
import uuid

import psycopg
import pytest
from harness import ROOT
from hosted import Proxy
from psycopg.conninfo import make_conninfo
from replication import Pooler, single_node, url_of
from serving import Server, make_token, route, wait_until

EMIT = "pg_logical_emit_message(false, 'x', 'y')"
LIMIT = "SELECT current_setting('temp_file_limit')"


@pytest.fixture(scope="module")
def node():
    with single_node() as running:
        yield running


@pytest.fixture
def dbname(node):
    name = f"own_{uuid.uuid4().hex[:8]}"
    node.sql(f"CREATE DATABASE {name} OWNER benchgate")
    return name


@pytest.fixture
def owner(local, node, dbname):
    return local.with_env(BENCHGATE_DB=url_of(node, dbname=dbname))


def steps(text):
    return re.findall(r"have a superuser run: (.*)", text)


def assert_is_closed(owner, project):
    assert steps(owner("db", "migrate").stderr) == steps(owner("doctor", expect=None).stdout) == []
    assert owner.scalar(LIMIT) == "512MB"
    assert "permission denied" in owner("sql", f"SELECT {EMIT}", expect=2).stderr
    with psycopg.connect(owner("reader", "create", project).stdout.strip(), autocommit=True) as reader:
        assert reader.execute(LIMIT).fetchone() == ("512MB",)
        for call in (EMIT, "lo_from_bytea(0, 'x')"):
            with pytest.raises((psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction)):
                reader.execute(f"SELECT {call}")


def test_the_manuals_set_up_leaves_nothing_open(owner, node, dbname, project):
    [script] = re.findall(r"^```sql\n(.*?)^```", (ROOT / "docs/database.md").read_text(), re.MULTILINE | re.DOTALL)
    node.sql(script.replace("DATABASE benchgate", f"DATABASE {dbname}"), dbname)
    assert_is_closed(owner, project)


def test_migrate_and_doctor_print_the_statements_that_close_the_rest(owner, node, dbname, project):
    needed = steps(owner("db", "migrate").stderr)
    assert len(needed) == 2 and owner.scalar(LIMIT) == "-1"
    with Server(owner) as server:
        for scope, told in (("admin", needed), ("read", [])):
            remote = owner.with_env(
                BENCHGATE_DB=None, BENCHGATE_URL=server.url, BENCHGATE_TOKEN=make_token(owner, scope)
            )
            assert steps(remote("doctor", expect=None).stdout) == told
    for statements in needed:
        node.sql(statements, dbname)
    assert_is_closed(owner, project)


def test_migrating_limits_the_logins_that_were_there_but_keeps_a_chosen_limit(local, empty_database):
    cli = local.with_env(BENCHGATE_DB=empty_database)
    cli("db", "migrate")
    login = cli.scalar("SELECT current_user")
    for change, limit in (("RESET temp_file_limit", "512MB"), ("SET temp_file_limit = '2GB'", "2GB")):
        with psycopg.connect(empty_database) as admin:
            admin.execute(f"ALTER ROLE {login} {change}")
        cli("db", "migrate")
        assert cli.scalar(LIMIT) == limit


def test_a_value_that_an_error_quotes_stays_out_of_the_databases_log(private, tmp_path):
    assert "invalid input" in private("sql", "SELECT repeat('x', 1000000)::boolean", expect=2).stderr
    assert (tmp_path / "home/postgres/server.log").stat().st_size < 100_000


def test_a_query_cannot_have_its_plans_logged(private, tmp_path):
    private("sql", "SELECT * FROM recent(length(set_config('debug_print_plan', 'on', true)), 5)")
    assert "PLANNEDSTMT" not in (tmp_path / "home/postgres/server.log").read_text()


def test_a_query_cannot_fill_the_table_of_locks_or_export_snapshots(direct):
    for call in [
        "pg_advisory_lock(1)",
        "pg_try_advisory_xact_lock_shared(1)",
        "pg_export_snapshot()",
        "query_to_xml('SELECT pg_' || 'advisory_lock(1)', true, true, '')",
    ]:
        assert "stall it" in direct("sql", f"SELECT {call}", expect=2).stderr


def test_without_a_superuser_a_query_still_cannot_write_to_the_wal(owner):
    owner("db", "migrate")
    for call in [
        EMIT,
        f"pg_catalog.{EMIT.upper()}",
        "lo_from_bytea(0, 'x')",
        "lo_create(0)",
        r"""U&"pg\005flogical_emit_message"(false, 'x', 'y')""",
        "query_to_xml('SELECT pg_' || 'logical_emit_message(false, ''x'', ''y'')', true, true, '')",
        "ts_stat('SELECT lo_' || 'create(0)::text::tsvector')",
    ]:
        assert "could write to this database" in owner("sql", f"SELECT {call}", expect=2).stderr
    assert owner("sql", "SELECT :'v' AS results_stats", "--param", "v=ts_stat", "--csv").stdout.endswith("\nts_stat\n")


def test_rows_are_bounded_and_queries_cancelled_through_a_pooler_and_under_tls(owner, node, dbname):
    owner("db", "migrate")
    token = make_token(owner, "read")
    sleepers = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    pooler = Pooler(node)
    try:
        wait_until(pooler.is_ready)
        with Proxy(owner.cwd, pooler) as proxy:
            for address in (
                url_of(pooler, dbname=dbname),
                make_conninfo(url_of(proxy, dbname=dbname), sslmode="require"),
            ):
                with Server(owner, "--db", address) as server:
                    path = route("default", "sql")
                    with server.begin(path, token, b"SELECT pg_sleep(55)"):
                        wait_until(lambda: node.sql(sleepers))
                    wait_until(lambda: not node.sql(sleepers), 20)
                    assert server.request("POST", path, token, "SELECT repeat(repeat('x', 1000), 70000)").status == 413
                    many = server.request("POST", path, token, "SELECT repeat('x', 50000) FROM generate_series(1, 100)")
                    assert len(many.json) == 100
    finally:
        pooler.stop()
