"""The two promises of docs/compatibility.md, against each release that release_record.py has recorded."""

import json
import shutil
import subprocess

import pytest
from collecting import BRIEFLY, on_cpu, results
from harness import ROOT
from release_record import BASE, PROJECT, RELEASES, digests, interface, read_with_config, use_everything
from serving import Server

VERSIONS = sorted(path.name for path in RELEASES.iterdir())


@pytest.fixture(params=VERSIONS)
def release(request):
    return RELEASES / request.param


@pytest.fixture
def stored(release):
    return json.loads((release / "stored.json").read_text())


def test_commands_flags_json_keys_routes_and_views_are_all_still_there(private):
    offered = interface(private, use_everything(private))
    for version in VERSIONS:
        promised = json.loads((RELEASES / version / "interface.json").read_text())
        assert sorted(promised.keys() - offered.keys()) == []
        assert [
            f"{thing}: {part}" for thing in promised for part in promised[thing] if part not in offered[thing]
        ] == []


def test_no_released_migration_was_edited_and_changed_views_come_with_a_new_one(stored):
    migrations = digests("migrations")
    assert stored["migrations"].items() <= migrations.items()
    assert digests("sql/bench") == stored["views"] or len(migrations) > len(stored["migrations"])


def assert_whole(cli, release, stored):
    for view, rows in ((key.split()[1], rows) for key, rows in stored.items() if key.startswith("view ")):
        now = [{column: row[column] for column in rows[0]} for row in cli.rows(f"TABLE {view}")]
        assert sorted(now, key=json.dumps) == sorted(rows, key=json.dumps), view

    # The order of commits is not among what the first release stored.
    newest = cli.rows("SELECT DISTINCT commit FROM latest(:'project') WHERE benchmark = 'gemm' AND testbed = 'h100'")
    assert newest == [{"commit": "c25"}]

    # Tokens, run keys and series keys are hashes, which must come out as they did.
    with Server(cli) as server:
        runner = cli.with_env(BENCHGATE_DB=None, BENCHGATE_URL=server.url, BENCHGATE_TOKEN=stored["token"])
        assert runner("ingest", release / "run.json", *BASE, "--json").json["already_stored"] == 1
        slow = runner.write_run("slow.json", {"gemm": 0.006}, testbed="h100")
        runner("check", slow, "--pr", 9, "--commit", "head9", "--base-commit", "c25", "--against", "v1", expect=1)


def test_a_backup_opens_whole(private, release, stored):
    cli = private.with_env(BENCHGATE_PROJECT=PROJECT)
    cli("db", "restore", release / "backup.dump")
    assert_whole(cli, release, stored)


def test_a_database_opens_whole_and_keeps_its_users_views(local, empty_database, release, stored):
    restore = ["pg_restore", "--no-owner", "--no-privileges", "--exit-on-error", "--dbname", empty_database]
    subprocess.run([*restore, release / "database.dump"], check=True)
    cli = local.with_env(BENCHGATE_DB=empty_database, BENCHGATE_PROJECT=PROJECT)
    cli("db", "migrate")
    assert_whole(cli, release, stored)
    assert cli.scalar("SELECT count(*) FROM pg_views WHERE viewname = 'mine'") == 1


def test_a_spooled_run_arrives_whole(private, release):
    cli = private.with_env(BENCHGATE_PROJECT=PROJECT)
    cli("ingest", "--spool", shutil.copy(release / "run.spool", cli.cwd))
    written = json.loads((release / "run.json").read_text())["results"]
    fields = ("benchmark", "params", "metric", "unit", "value", "samples", "steps", "digest")
    rows = cli.rows(f"SELECT {', '.join(fields)} FROM results WHERE commit = 'c26' AND testbed = 'h100'")
    assert sorted(rows, key=str) == sorted(({key: result.get(key) for key in fields} for result in written), key=str)


def test_a_config_and_a_run_file_read_as_they_did(local, release, stored):
    assert local("parse", release / "run.json", "--json").json == json.loads((release / "run.json").read_text())
    shutil.copy(release / "benchgate.yml", local.cwd)
    assert read_with_config(local) == stored["read with config"]


@pytest.mark.parametrize("digest", sorted(RELEASES.glob("*/digest.json")), ids=lambda path: path.parent.name)
def test_the_digest_of_a_profile_reads_as_it_did(local, digest):
    saved = json.loads(digest.read_text())
    assert saved.items() <= local("explain", digest, "--json").json.items()


def test_a_benchmark_built_against_the_header_of_a_release_runs(tmp_path, release):
    source = ROOT / "examples/custom-kernel/swiglu_cpu.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", release, source, "-o", tmp_path / "old.so", "-lm"], check=True)
    [result] = results(on_cpu(tmp_path)("--preset", "none", "--load", tmp_path / "old.so", *BRIEFLY).json).values()
    assert result["value"] > 0
