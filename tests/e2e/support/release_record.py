"""Records what a release stores and offers, in releases/VERSION, for test_compatibility.py to hold later ones to.

    ./run build && BENCHGATE_TEST_BUILD=build python3 tests/e2e/support/release_record.py

Later versions must get through use_everything() as it stands, so add to it and change nothing.
"""

import hashlib
import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import psycopg
from captures import SOFTMAX, STEP, pytorch, swap
from harness import BUILD, ROOT, Cli, clean_environment, moment, noisy
from psycopg import sql
from serving import Server, free_port, make_token, route

RELEASES = Path(__file__).parents[1] / "releases"
PROJECT = "kernels"
TIMES = {"gemm": 0.002, "softmax": 0.0004}
LOSS = {"metric": "loss", "unit": "1", "samples": [9.5, 7.25, 6.0], "steps": [1, 10, 20]}
BASE = ["--branch", "main", "--commit", "c25", "--parent", "c24", "--time", moment(30), "--context", "driver=580"]

BENCH = 'echo benchmark,metric,unit,value; echo "gemm,time,s,$(cat gemm)"'

# Every key, whether or not these files need it.
CONFIG = r"""version: 1
project: kernels
testbed: h100
read:
  - files: "*.log"
    benchmark: decode
    testbed: h100
    unit: ms
    better: lower
    params: {dtype: bf16}
    name_pattern: 'seed(?<seed>\d+)'
    drop_params: [seed]
    rename: {took: time}
    lines: [{pattern: 'took (?<value>[\d.]+)', benchmark: decode, metric: took, unit: ms, better: lower}]
  - files: report.json
    json: [{each: $.runs.*, benchmark: $key, value: .ms, metric: time, unit: ms, better: lower, params: {n: .n}}]
    derive: [{metric: rate, formula: n / time, unit: token/s, better: higher}]
  - {files: triton.csv, format: triton-csv, axes: [N]}
  - {files: tiles.csv, columns: {fill: param, took: metric, tag: ignore, p99: lower, hits: higher, count: unitless}}
  - {files: dllogger.json, window: [10, 30], peaks: {my-chip: {bf16: 1300}}, models: {chat-30b: 1.2e15}}
policy:
  false_alarms: 1%
  max_runs: 3
  against: history
  on_inconclusive: stop
  on_no_baseline: stop
  on_missing: warn
  expect: [kernels]
  skip_label: no-benchmarks
  rules:
    - {match: {testbed: "*", benchmark: "gemm*"}, min_effect: 2%}
    - {match: {metric: loss}, tolerance: 5%, absolute_tolerance: 0.1, two_sided: true, misses: 1}
    - {match: {metric: step time}, doubt: 15%, compare_to: last, window: [30, 45]}
    - {match: {metric: BLEU}, floor: 37, ceiling: 100}
    - {match: {metric: checksum}, same_across: [tensor_parallel]}
    - {match: {params: {dtype: fp8}}, ignore: true}
"""


def write_base_run(cli):
    results = TIMES | {"softmax": 0.0006, "train": LOSS, "sized": {"samples": [1, 2], "params": {"m": "4096"}}}
    return cli.write_run("base.json", results | {"text": {"digest": "abc", "metric": "output"}})


def read_with_config(cli):
    cli.write("seed7.log", "took 12.5\n")
    cli.write("report.json", '{"runs": {"prefill": {"ms": 4, "n": 128}}}')
    return cli("parse", "seed7.log", "report.json", "--json").json


def use_everything(cli):
    """Runs each command that answers in JSON, which fills every table. Returns {command: answer}."""
    answers = {}

    def run(name, *args, expect=0):
        answers[name] = cli(*name.split(), *args, "--json", expect=expect).json
        return answers[name]

    later = {"softmax": 0.0006, "old": 0.5}
    points = {f"c{n}": noisy(TIMES | {"old": 1} | (later if n > 12 else {}), n) for n in range(1, 25)}
    early = cli.write_history("early.csv", dict(list(points.items())[:10]))
    history = cli.write_history("history.csv", points)
    slow = cli.write_run("slow.json", {"gemm": 0.006, "train": LOSS, "broken": {"error": "out of memory"}})
    cli.write("benchgate.yml", CONFIG)
    run("db migrate")
    run("parse", write_base_run(cli))
    run("compare", history, "--to", slow, expect=1)
    run("changes", history)
    cli("ingest", early, "--branch", "main")
    cli("baseline", "refresh")
    run("ingest", history, "--branch", "main")
    run("rename", "old", "new")
    cli("ingest", "base.json", *BASE)
    run("backtest")
    run("run withdraw", 1)
    run("run restore", 1)
    run("baseline refresh")
    run("baseline pin", "v1")
    run("baseline list")
    run("alert list")
    run("digest")
    run("summary", "c5")
    run("alert note", 1, "--reason", "under study")
    run("alert snooze", 1)
    run("alert mute", 1, "--reason", "noisy")
    run("alert reopen", 1)
    run("history", "softmax")
    run("project set", "--repo", "acme/kernels")
    token = run("token create", "--scope", "write", "--name", "ci", "--expires", "never")["token"]
    cli("token", "create", "--scope", "read", "--name", "lost")
    run("token revoke", "lost")
    run("token list")
    run("reader create", "grafana")
    run("reader list")
    run("sql", "SELECT 1 AS one")
    run("db prune")
    run("db url")
    run("doctor", expect=None)

    golden = cli.write_run("golden.json", {"train": LOSS})
    run("check", slow, "--pr", 7, "--commit", "head7", "--base-commit", "c25", "--golden", golden, expect=1)
    run("accept", "--pr", 7, "--reason", "it is exact now", "--by", "maintainer")

    # The code host is away, so the verdict stays in the outbox.
    away = ["--host", "github", "--host-url", f"http://127.0.0.1:{free_port()}"]
    with Server(cli.with_env(BENCHGATE_HOST_TOKEN="unused"), *away) as server:
        pull = {"pr": 8, "commit": "head8", "base_commit": "c25", "comment": 1}
        answers["POST checks"] = server.request("POST", route(PROJECT, "checks"), token, slow.read_bytes(), **pull).json
        answers["POST notices"] = server.request("POST", route(PROJECT, "notices"), token, channel="webhook").json
        names = json.dumps({"subjects": {"c25": "Tune softmax"}, "tags": {"v1.0": "c25"}})
        server.request("POST", route(PROJECT, "commit-names"), token, names)
        server.request("POST", "/api/v1/session", make_token(cli, "triage", "--name", "maintainer"))
        answers["GET runs"] = server.request("GET", route(PROJECT, "runs"), token).json
        answers["error"] = server.request("GET", route(PROJECT, "runs")).json
        answers["openapi"] = server.request("GET", "/api/v1/openapi.json", token).json
    run("alert accept", 1, "--reason", "intended")
    return answers | use_profiles(cli) | use_repository(cli)


def use_profiles(cli):
    cli.write("main.trace", pytorch(seed=1))
    cli.write("pr.trace", pytorch(swap(STEP, SOFTMAX, replace(SOFTMAX, time=500, registers=255))))
    cli("ingest", "base.json", *BASE, "--profile", "gemm=main.trace")
    pull = ["--pr", 10, "--commit", "head10", "--base-commit", "c25", "--profile", "gemm=pr.trace"]
    return {
        "check with profiles": cli("check", "slow.json", *pull, "--json", expect=1).json,
        "explain": cli("explain", "main.trace", "--to", "pr.trace", "--json").json,
        "explain one": cli("explain", "main.trace", "--json").json,
    }


def use_repository(cli):
    """The commands that need git, in a project of their own. Its benchmark prints what the file `gemm` says."""
    clone = cli.at(cli.cwd / "clone")
    cli.git("init", "--quiet", "--initial-branch=main", clone.cwd)

    def land(time):
        clone.write("gemm", str(time))
        clone.git("add", "gemm")
        clone.git("commit", "--quiet", "--allow-empty", "--message", "Change a kernel")
        return clone.git("rev-parse", "HEAD")

    start = land(0.002)
    for _ in range(12):
        land(0.002)
    answers = {"backfill": clone("backfill", f"{start}..main", "--run", BENCH, "--json").json}
    clone("baseline", "refresh")
    for time in (0.002, 0.003, 0.003, 0.003, 0.003, 0.003, 0.003, 0.003, 0.003, 0.003):
        land(time)
    clone("backfill", f"{start}..main", "--run", BENCH, "--every", 2)
    clone("baseline", "refresh")
    answers["bisect"] = clone("bisect", "--run", BENCH, "--json").json

    for _ in range(5):
        land(0.001)
    clone("backfill", "main~5..main", "--run", BENCH)
    answers["baseline refresh with a gain"] = clone("baseline", "refresh", "--json").json

    clone.git("checkout", "--quiet", "-b", "topic")
    land(0.002)
    answers["ab"] = clone("ab", "--run", BENCH, "--json", expect=1).json
    answers["init"] = clone("init", "--host", "github", "--run", "./bench", "results.json", "--json").json
    return answers


def key_paths(value, path=""):
    """As in `series[].params`. Params and context hold users' keys, which are no promise."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if not isinstance(value, dict) or path.endswith(("params", "context")):
        return set()
    return {found for key, item in value.items() for found in {f"{path}.{key}"} | key_paths(item, f"{path}.{key}")}


def flags_in(help_text):
    return re.findall(r"^  (--[a-z-]+)", help_text, re.MULTILINE)


def command_names(cli):
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?) {2,}", cli("--help").stdout, re.MULTILINE)


def interface(cli, answers):
    """{thing: [its parts]}. A later version may have more of either."""
    found = {f"command {name}": flags_in(cli(*name.split(), "--help").stdout) for name in command_names(cli)}
    found["command benchgate-collect"] = flags_in(replace(cli, program=BUILD / "benchgate-collect")("--help").stdout)
    found |= {f"json {name}": sorted(key_paths(answer)) for name, answer in answers.items() if name != "openapi"}
    for path, methods in answers["openapi"]["paths"].items():
        for method, operation in methods.items():
            found[f"route {method} {path}"] = [parameter["name"] for parameter in operation.get("parameters", [])]
    for query in cli("sql", "--list", "--json").json:
        found[f"query {query['name']}"] = re.findall(r"(?:^| )(\w+)", query["parameters"])
    catalogue = """
        SELECT 'view ' || relname AS thing,
               array_agg(format('%s %s %s', attnum, attname, format_type(atttypid, NULL)) ORDER BY attnum) AS parts
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'bench'::regnamespace GROUP BY relname
        UNION ALL
        SELECT 'function ' || proname,
               array_agg(pg_get_function_arguments(oid) || ' -> ' || pg_get_function_result(oid))
        FROM pg_proc WHERE pronamespace = 'bench'::regnamespace GROUP BY proname"""
    return found | {row["thing"]: row["parts"] for row in cli.rows(catalogue)}


def digests(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted((ROOT / folder).iterdir())}


def empty_tables(url):
    with psycopg.connect(url) as connection:
        tables = [name for (name,) in connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'store'")]
        tables.remove("order_change")  # it has rows only within a transaction
        any_row = sql.SQL("SELECT EXISTS (TABLE store.{})")
        return [name for name in tables if not connection.execute(any_row.format(sql.Identifier(name))).fetchone()[0]]


def write_json(path, members):
    """One member a line, or one item of a long list: small, and still fit for a diff."""
    lines = []
    for key, value in sorted(members.items()):
        is_of_rows = isinstance(value, list) and value and isinstance(value[0], dict)
        text = "[\n  " + ",\n  ".join(map(json.dumps, value)) + "]" if is_of_rows else json.dumps(value)
        lines.append(f"{json.dumps(key)}: {text}")
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record(cli, folder):
    answers = use_everything(cli)
    url = cli("db", "url").stdout.strip()
    assert not empty_tables(url), f"use_everything() puts no row in {empty_tables(url)}"
    offered = interface(cli, answers)
    write_json(folder / "interface.json", offered)

    views = [thing.split()[1] for thing in offered if thing.startswith("view ")]
    stored = {f"view {view}": cli.rows(f"TABLE {view}") for view in views}
    stored |= {"token": answers["token create"]["token"], "read with config": read_with_config(cli)}
    write_json(folder / "stored.json", stored | {"migrations": digests("migrations"), "views": digests("sql/bench")})

    cli("db", "backup", folder / "backup.dump")
    with psycopg.connect(url) as connection:
        connection.execute("CREATE VIEW bench.mine AS SELECT benchmark, value FROM bench.results")
    subprocess.run(["pg_dump", "--format=custom", "--file", folder / "database.dump", url], check=True)

    nowhere = cli.with_env(BENCHGATE_URL=f"http://127.0.0.1:{free_port()}", BENCHGATE_PATIENCE=0)
    nowhere("ingest", "base.json", "--branch", "main", "--commit", "c26", "--spool-dir", "spool", expect=2)
    shutil.move(next((cli.cwd / "spool").iterdir()), folder / "run.spool")
    (folder / "run.json").write_text(cli("parse", "base.json", "--json").stdout)
    (folder / "digest.json").write_text(json.dumps(answers["explain one"]) + "\n")
    shutil.copy(cli.cwd / "benchgate.yml", folder)
    shutil.copy(ROOT / "kernels/benchgate.h", folder)


def main():
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        cli = Cli(work, clean_environment(work))
        folder = RELEASES / cli("--version").stdout.split()[-1]
        folder.mkdir(parents=True)  # fails for a release that has been recorded
        try:
            record(cli, folder)
        finally:
            cli("db", "stop")


if __name__ == "__main__":
    main()
