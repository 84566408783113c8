"""Joining renamed series to their past. A series is written `benchmark key=value ...` here."""

import json
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from harness import BUILD, TEST_BUILD, noisy
from nights import as_if_stored_on_time

HINT_PROGRAM = TEST_BUILD / "tests/gate_test_rename_hint"
START = datetime.now(UTC) - timedelta(days=2)


def results(times, metric="time", unit="s"):
    rows = []
    for label, value in times.items():
        benchmark, *params = label.split(" ")
        series = {"benchmark": benchmark, "params": dict(param.split("=", 1) for param in params)}
        rows.append(series | {"metric": metric, "unit": unit, "better": "lower", "value": value})
    return json.dumps({"benchgate": 1, "results": rows})


def times_of(labels):
    """Each has a level of its own, so that a series joined to the wrong past is not unchanged."""
    return {label: 0.001 * 2**position for position, label in enumerate(labels)}


def measure(cli, labels, commits=(1,), testbed="t", start=START, **series):
    for number in commits:
        path = cli.write("run.json", results(noisy(times_of(labels), number), **series))
        when = (start + timedelta(minutes=number)).isoformat()
        cli("ingest", path, "--branch", "main", "--commit", f"c{number}", "--time", when, "--testbed", testbed)


def judge(cli, labels, testbed="t", **series):
    """The statuses of a PR in which the first of these is half as slow again."""
    times = times_of(labels)
    times[labels[0]] *= 1.5
    path = cli.write("pr.json", results(times, **series))
    origin = ["--pr", 1, "--commit", "head", "--testbed", testbed]
    verdict = cli("check", path, *origin, "--max-runs", 1, "--json", expect=None).json
    return sorted(series["status"] for series in verdict["series"])


def names(cli):
    rows = cli.rows("SELECT benchmark, params FROM bench.series WHERE renamed_to IS NULL")
    return sorted(" ".join([row["benchmark"], *sorted(map("=".join, row["params"].items()))]) for row in rows)


RENAMES = {
    "pattern": (["gemm/1", "gemm/2", "copy"], ["matmul/1", "matmul/2", "copy"], ["gemm/*", "matmul/*"]),
    "added param": (["a", "b", "c m=2"], ["a m=1", "b m=1", "c m=2"], ["--of", "params", "", "m=1"]),
    "dropped param": (["a isl=9 m=1", "a isl=7 m=2", "b"], ["a m=1", "a m=2", "b"], ["--of", "params", "isl=*", ""]),
    "narrowed key": (
        ["a bs=1", "b1 bs=2", "c bs=1"],
        ["a batch=1", "b1 batch=2", "c bs=1"],
        ["--of", "params", "--benchmark", "a", "--benchmark", "b*", "bs=*", "batch=*"],
    ),
    "whole name": (
        ["gemm/1", "gemm/2 d=x", "copy/1"],
        ["gemm m=1", "gemm d=x m=2", "copy/1"],
        ["--of", "series", "*|gemm/*|*|*", "*|gemm|m=*,*|*"],
    ),
}


@pytest.mark.parametrize("case", RENAMES)
def test_a_pr_under_the_new_names_is_judged_against_the_old_history(cli, case):
    before, after, words = RENAMES[case]
    measure(cli, before, range(1, 13))
    assert judge(cli, after).count("new") == 2
    assert cli("rename", *words, "--json").json["series"] == 2
    assert judge(cli, after) == ["regressed", "unchanged", "unchanged"]


def test_testbeds_and_metrics_take_patterns(cli):
    measure(cli, ["a", "b"], range(1, 13), testbed="h100-pcie", metric="gpu_took")
    cli("rename", "--of", "testbed", "h100-*", "hopper-*")
    assert cli("rename", "--of", "metric", "*_took", "*_time").stdout == (
        "joined 2 series to their past\n"
        "  hopper-pcie|a||gpu_took -> hopper-pcie|a||gpu_time\n"
        "  hopper-pcie|b||gpu_took -> hopper-pcie|b||gpu_time\n"
    )
    assert judge(cli, ["a", "b"], testbed="hopper-pcie", metric="gpu_time") == ["regressed", "unchanged"]


def test_a_rename_can_be_repeated_and_reversed(cli):
    measure(cli, ["a", "b"])
    measure(cli, ["cuda/a"], [2])
    cli("rename", "*", "cuda/*")
    assert cli("rename", "*", "cuda/*").stdout == "joined 0 series to their past; 2 had been joined already\n"
    assert names(cli) == ["cuda/a", "cuda/b"]
    cli("rename", "cuda/*", "*")
    assert names(cli) == ["a", "b"]
    assert cli.scalar("SELECT count(*) FROM bench.results WHERE benchmark = 'a'") == 2


def test_a_second_run_does_not_shorten_a_name_again(direct):
    measure(direct, ["x/x/a"])
    direct("rename", "x/*", "*")
    direct("rename", "x/*", "*")
    assert names(direct) == ["x/a"]


def test_a_name_that_holds_a_star_is_read_literally_both_times(direct):
    measure(direct, ["a*", "ab"])
    direct("rename", "a*", "c*")
    direct("rename", "a*", "c*")
    assert names(direct) == ["ab", "c*"]


def test_series_that_took_turns_become_one_but_not_those_measured_side_by_side(cli):
    measure(cli, ["a isl=1", "b isl=1", "b isl=2"])
    measure(cli, ["a isl=2"], [2])
    before = names(cli)
    error = cli("rename", "--of", "params", "isl=*", "", expect=2).stderr
    assert "'t|b|isl=1|time'" in error and "'t|b|isl=2|time'" in error
    assert names(cli) == before
    cli("rename", "--of", "params", "--benchmark", "a", "isl=*", "")
    assert names(cli) == ["a", "b isl=1", "b isl=2"]


def test_a_name_cannot_pass_to_another_series(direct):
    measure(direct, ["a", "b", "mm m=1 n=2", "mm m=2 n=1"])
    assert "would itself be renamed" in direct("rename", "--of", "params", "m=*,n=*", "n=*,m=*", expect=2).stderr
    direct("rename", "a", "spare")
    assert "which was renamed 't|spare||time'" in direct("rename", "b", "a", expect=2).stderr
    assert "is now 't|spare||time'" in direct("rename", "a", "c", expect=2).stderr
    direct("rename", "spare", "c")
    assert direct.scalar("SELECT count(*) FROM bench.results WHERE benchmark = 'c'") == 1


def test_series_in_different_units_do_not_become_one(direct):
    measure(direct, ["a/1"])
    measure(direct, ["a/2"], [2], unit="B")
    for words in (["a/1", "a/2"], ["a/*", "a"]):
        error = direct("rename", *words, expect=2).stderr
        assert "unit" in error and "t|a/1||time" in error and "t|a/2||time" in error
    assert names(direct) == ["a/1", "a/2"]


def test_an_alert_follows_its_testbed_once_every_series_has(direct, database_url, project):
    measure(direct, ["a", "b"], range(1, 6), testbed="b200", start=START - timedelta(days=10))
    measure(direct, ["a"], [6])
    as_if_stored_on_time(database_url, project)
    direct("baseline", "refresh")
    direct("rename", "--of", "testbed", "--benchmark", "a", "b*", "gb*")
    assert direct.scalar("SELECT testbed FROM bench.alerts") == "b200"
    direct("rename", "--of", "series", "b200|*|*|*", "gb200|*|*|*")
    assert direct.scalar("SELECT testbed FROM bench.alerts") == "gb200"


def test_mistakes_are_refused_with_a_next_step(cli):
    measure(cli, ["gemm m=1"])
    mistakes = [
        (["conv*", "c*"], "SELECT DISTINCT benchmark"),
        (["--benchmark", "copy", "g*", "h*"], "in the benchmark 'copy'"),
        (["g*", "*-*"], "has a '*' that the old one lacks"),
        (["gemm*", "*"], "would be empty"),
        (["gemm", ""], "two different names"),
        (["--of", "params", "", ""], "two different names"),
        (["--of", "params", "m", "n"], "write key=value"),
        (["--of", "params", "m=1", "n=1,n=2"], "each key once"),
        (["--of", "series", "gemm", "matmul"], "write testbed|benchmark|"),
        (["*" * 40, "x"], "over the limit"),
    ]
    for words, expected in mistakes:
        assert expected in cli("rename", *words, expect=2).stderr
    assert names(cli) == ["gemm m=1"]


def test_the_variable_that_names_a_jobs_benchmark_does_not_narrow_a_rename(direct):
    measure(direct, ["a", "b"])
    direct.with_env(BENCHGATE_BENCHMARK="a")("rename", "--of", "params", "", "m=1")
    assert names(direct) == ["a m=1", "b m=1"]


@pytest.mark.skipif(not HINT_PROGRAM.exists(), reason="needs a build with the unit tests")
@pytest.mark.parametrize(
    ("before", "after", "missing", "added"),
    [
        (["-it's*/1", "-it's*/2"], ['$(touch${IFS}x)\\"é/1', '$(touch${IFS}x)\\"é/2'], None, None),
        (["--db=a*"], ["--db=a* k=',*&"], "--db=a*", "t|--db=a*|k='\\,*&|time"),
    ],
)
def test_a_hint_with_awkward_characters_runs_through_a_shell(cli, before, after, missing, added):
    kept = "-it's-kept/1"
    measure(cli, [*before, kept], range(1, 13))
    lists = [missing or ";".join(before), added or ";".join(after), kept]
    hint = subprocess.run([HINT_PROGRAM, *lists], capture_output=True, check=True).stdout
    environment = cli.with_env(PATH=f"{BUILD}:{cli.env['PATH']}").env
    subprocess.run(["sh", "-c", hint], cwd=cli.cwd, env=environment, check=True)
    assert not (cli.cwd / "x").exists()
    assert judge(cli, [*after, kept]) == ["regressed"] + ["unchanged"] * len(after)


def test_drift_is_measured_from_the_longer_history_of_a_baseline_that_has_both_names(direct):
    def ingest(metric, commits, creep):
        rows = [
            {"commit": f"c{number}", "time": (START + timedelta(minutes=number)).isoformat(), "benchmark": name}
            | {"metric": metric, "unit": "s", "better": "lower", "value": value * (1 + creep * number)}
            for number in commits
            for name, value in noisy(times, number).items()
        ]
        direct("ingest", direct.write_run("history.json", {}, results=rows), "--branch", "main")

    times = {f"k{number}": 1 for number in range(12)}
    ingest("took", range(20), 0)
    ingest("time", range(20, 26), 0.005)
    direct("baseline", "refresh")
    direct("rename", "--of", "metric", "took", "time")
    path = direct.write("pr.json", results(dict.fromkeys(times, 1.125)))
    verdict = direct("check", path, "--pr", 1, "--commit", "head", "--base-commit", "c25", "--json").json
    assert [series["drift"] for series in verdict["series"]] == [pytest.approx(0.125, abs=0.01)] * 12
