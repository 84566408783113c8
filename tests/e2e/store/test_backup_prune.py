"""Backing up, restoring and pruning."""

import stat

import psycopg
import pytest
from harness import ROOT, moment, noisy, steady_history
from serving import Server, make_token

TIMES = {"gemm": 0.002, "copy": 0.001}
SLOW = TIMES | {"gemm": 0.006}
VIEWS = ["results", "runs", "series", "checks", "check_results", "acceptances", "baselines", "alerts", "kernels"]


def everything(cli):
    return {view: cli("sql", f"SELECT v::text FROM bench.{view} AS v ORDER BY 1", "--csv").stdout for view in VIEWS}


def test_a_restored_backup_gives_the_same_query_results(private, local, empty_database, tmp_path):
    private("ingest", private.write_history("history.csv", steady_history(TIMES)), "--branch", "main")
    profile = ("--profile", ROOT / "tests/profile/samples/pytorch.json")
    private("check", private.write_run("slow.json", SLOW), "--pr", 1, "--commit", "x", *profile, expect=1)
    assert private.scalar("SELECT count(*) FROM bench.kernels") == 4
    private("accept", "--pr", 1, "--reason", "worth it")
    private("baseline", "refresh")
    token, before = make_token(private, "write"), everything(private)
    private("db", "backup", "all.dump")
    assert stat.S_IMODE((tmp_path / "all.dump").stat().st_mode) == 0o600

    elsewhere, new_home = local.with_env(BENCHGATE_DB=empty_database), local.with_env(BENCHGATE_HOME="new home")
    try:
        for target in (elsewhere, new_home):
            target("db", "restore", "all.dump")
            assert everything(target) == before
            assert "nothing is overwritten" in target("db", "restore", "all.dump", expect=2).stderr
    finally:
        new_home("db", "stop")
    with Server(elsewhere) as server:
        cli = local.with_env(BENCHGATE_URL=server.url, BENCHGATE_TOKEN=token)
        assert cli("check", "slow.json", "--pr", 1, "--commit", "y", "--json").json["verdict"] == "pass"
        assert "needs the database itself" in cli("db", "backup", "mine.dump", expect=2).stderr


def test_a_backup_names_what_it_leaves_out(local, empty_database, project):
    cli = local.with_env(BENCHGATE_DB=empty_database)
    cli("db", "migrate")
    cli("sql", "SELECT 1")
    assert cli("db", "backup", "all.dump").stdout == "backed up every project to 'all.dump'\n"

    cli("reader", "create", project)
    with psycopg.connect(empty_database) as owner:
        owner.execute(f"""
            CREATE VIEW bench.mine AS SELECT 1;
            CREATE FUNCTION bench.twice(x int) RETURNS int RETURN 2 * x;
            CREATE TABLE public.owners (benchmark text PRIMARY KEY);
            CREATE SCHEMA reports;
            CREATE MATERIALIZED VIEW reports."Weekly runs" AS SELECT count(*) FROM bench.runs;
            CREATE TABLE reports.of_another_program ();
            CREATE ROLE {project};
            GRANT SELECT ON bench.runs, bench.results TO {project};
            GRANT benchgate_reader_{project} TO {project}""")
    left_out = cli("db", "backup", "all.dump", "--json").json["left_out"]
    assert set(left_out) == {
        "the view bench.mine",
        "the function bench.twice(integer)",
        "the table public.owners",
        'the materialized view reports."Weekly runs"',
        f"the grants to {project}",
        f"the login of benchgate_reader_{project}",
        f"the grant of benchgate_reader_{project} to {project}",
    }
    assert cli("db", "backup", "all.dump").stdout.splitlines()[2:] == [f"  {item}" for item in left_out]


def test_a_damaged_backup_restores_nothing(private, local, empty_database):
    private("ingest", private.write_history("history.csv", steady_history(TIMES)), "--branch", "main")
    private("db", "backup", "all.dump")
    target = local.with_env(BENCHGATE_DB=empty_database)
    target.write("cut.dump", (local.cwd / "all.dump").read_bytes()[:-500])
    for name in ("history.csv", "cut.dump", "absent.dump"):
        assert "hint: " in target("db", "restore", name, expect=2).stderr
    target("db", "restore", "all.dump")
    assert target.scalar("SELECT count(*) FROM bench.runs") == 30


@pytest.fixture
def age_checks(database_url, project):
    def age():
        with psycopg.connect(database_url) as connection:
            own = "project_id = (SELECT id FROM store.project WHERE name = %s)"
            for table, column in (("check", "checked_at"), ("run", "received_at")):
                connection.execute(
                    f"UPDATE store.{table} SET {column} = now() - interval '1 year' WHERE {own}", [project]
                )

    return age


def test_pruning_counts_first_and_keeps_what_still_matters(cli, age_checks, database_url):
    results = [
        {"commit": f"c{hour}", "time": moment(hour), "benchmark": name, "unit": "s", "better": "lower"}
        | {"metric": "time", "samples": [value] * 3}
        for hour in range(1, 31)
        for name, value in noisy(TIMES, hour).items()
    ]
    cli("ingest", cli.write_run("history.json", {}, results=results), "--branch", "main")

    def check(pr, commit, times):
        origin = ["--pr", pr, "--commit", commit, "--base-commit", "c15"]
        cli("check", cli.write_run("pr.json", times), *origin, expect=None)

    check(1, "passed", TIMES)
    check(2, "failed, then mended", SLOW)
    check(2, "mended", TIMES)
    check(3, "still failing", SLOW)
    check(4, "accepted", SLOW)
    cli("accept", "--pr", 4, "--reason", "worth it")
    check(5, "checked again", TIMES)
    age_checks()
    check(5, "checked again", noisy(TIMES, 1))
    before = everything(cli)

    prune = ["db", "prune", "--samples-older-than", "1d", "--json"]
    counted = {"pr_runs": 3, "checks": 3, "results_with_samples": 10, "profiles": 0}
    assert cli(*prune).json == counted | {"applied": False}
    assert everything(cli) == before
    assert cli(*prune, "--apply").json == counted | {"applied": True}

    kept = cli.scalar("SELECT array_agg(commit ORDER BY run_id) FROM bench.runs WHERE kind = 'pr'")
    assert kept == ["still failing", "accepted", "checked again", "checked again"]
    with psycopg.connect(database_url) as connection:
        left_behind = "SELECT check_id FROM store.check_result EXCEPT SELECT id FROM store.check"
        assert connection.execute(left_behind).fetchall() == []
    thinned = cli.scalar("SELECT array_agg(DISTINCT commit) FROM bench.results WHERE kind = 'base' AND samples IS NULL")
    assert thinned == ["c16", "c17", "c18", "c19", "c20"]
    assert cli.scalar("SELECT count(value) FROM bench.results WHERE kind = 'base'") == 60
    assert cli("check", "--commit", "still failing", "--json", expect=1).json["verdict"] == "fail"
