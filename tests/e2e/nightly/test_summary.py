"""Are we faster than the last release? With tags, pins and dates, and a past that is measured afterwards."""

import pytest
from nights import TIMES, Nights

BENCH = """#!/bin/sh
git rev-parse HEAD >> "$CALLS"
test ! -e broken || exit 1
result='{"benchmark": "gemm", "metric": "time", "unit": "s", "value": '$(cat gemm)'}'
echo '{"benchgate": 1, "results": ['"$result"']}' > out.json
"""


def statuses(summary):
    return {row["benchmark"]: row["status"] for row in summary["series"]}


def test_a_summary_compares_levels_between_commits_pins_and_dates(cli):
    nights = Nights(cli)
    later = TIMES | {"gemm": 0.001, "copy": 0.0011, "added": 1.0}
    nights.add(*[TIMES | {"gone": 1.0}] * 20, *[later] * 10)
    assert cli("baseline", "pin", "v1", "--commit", "c18", "--json").json["commit"] == "c18"

    summary = cli("summary", "v1", "--json").json
    assert statuses(summary) == {
        "gemm": "better",
        "copy": "worse",
        "softmax": "unchanged",
        "gone": "missing",
        "added": "new",
    }
    assert summary["change"] == pytest.approx((0.5 * 1.1) ** (1 / 3) - 1, abs=0.005)
    for start in ("c18", f"{nights.time_of(18):%F}"):
        assert cli("summary", start, "c30", "--json").json["series"] == summary["series"]
    assert statuses(cli("summary", "c20", "c21", "--json").json)["gemm"] == "better"
    assert statuses(cli("summary", "c30", "v1", "--json").json)["gemm"] == "worse"
    assert statuses(cli("summary", "v1", "--exact", "--json").json) == statuses(summary)
    assert cli("summary", "v1").stdout.startswith("18% better overall")
    assert cli("summary", "c10", "v1").stdout.startswith("no change beyond the noise")
    for words, said in [
        (["v9"], "no run at or before 'v9'"),
        (["2001-01-01"], "no run at or before"),
        (["c30"], "both sides"),
    ]:
        assert said in cli("summary", *words, expect=2).stderr


def test_a_pin_of_a_past_commit_stands_for_it_and_is_not_the_newest_baseline(direct):
    nights = Nights(direct)
    fast = TIMES | {"gemm": 0.001}
    nights.add(*[TIMES] * 20, *[fast] * 10)
    assert [
        direct("baseline", "pin", name, "--commit", "c20", "--json").json["baseline"] for name in ("v1", "v1.0")
    ] == [2, 2]
    assert (nights.refresh()["baseline"], direct.scalar("SELECT baseline FROM bench.projects")) == (1, 1)
    check = ["check", direct.write_run("pr.json", TIMES), "--max-runs", 1, "--json"]
    assert direct(*check, "--pr", 1, "--commit", "p1", "--base-commit", "v1").json["history_commit"] == "c20"
    direct(*check, "--pr", 2, "--commit", "p2", "--against", "v1")
    direct(*check, "--pr", 3, "--commit", "p3", "--against", "latest", expect=1)
    change = direct.scalar("SELECT change FROM compare(:'project', 'v1', 'c30') WHERE benchmark = 'gemm'")
    assert change == pytest.approx(-0.5, abs=0.01)

    direct("rename", "copy", "memcpy")
    assert direct("baseline", "pin", "v1", "--commit", "c20", "--json").json["baseline"] == 2
    assert "--move" in direct("baseline", "pin", "v1", "--commit", "c19", expect=2).stderr


def test_a_backfill_resumes_and_its_commits_have_subjects_and_tags(cli):
    cli = cli.at(cli.cwd / "repository").with_env(CALLS=cli.cwd / "calls")
    cli.write("bench", BENCH).chmod(0o755)
    cli.git("init", "--quiet", "--initial-branch=main")
    for number in range(7):
        cli.write("gemm", "2" if number < 5 else "1")
        cli.git("rm", "--quiet", "--ignore-unmatch", "broken")
        if number == 3:
            cli.write("broken", "")
        cli.git("add", "--all")
        cli.git("commit", "--quiet", "--allow-empty", "--message", f"Change {number}")
        cli.git("tag", "--annotate", "--message", "A release", f"v{number}")
    broken = cli.git("rev-parse", "v3^{}")
    run = ["--run", "./bench", "out.json", "--json"]

    assert cli("backfill", "v0..main", "--every", 2, *run).json["measured"] == 3
    again = cli("backfill", "v0..main", *run, expect=3).json
    assert (again["measured"], again["already_measured"], again["failed"]) == (2, 3, [broken])
    assert len((cli.cwd.parent / "calls").read_text().split()) == 6 and cli.git("status", "--short") == ""

    summary = cli("summary", "v3", "--json").json
    assert (summary["from"]["subject"], summary["to"]["subject"], summary["change"]) == ("Change 2", "Change 6", -0.5)
    without_git = cli.at(cli.cwd.parent)
    assert without_git("summary", "v4", "v5", "--json").json["change"] == -0.5
    assert without_git.scalar("SELECT tags FROM bench.commits WHERE subject = 'Change 4'") == ["v4"]
    assert cli("baseline", "pin", "old", "--commit", "HEAD~4", "--json").json["commit"] == cli.git("rev-parse", "v2^{}")
    assert cli("backfill", "v0..old", *run).json["already_measured"] == 2

    cli.git("checkout", "--quiet", "-b", "topic")
    cli.git("commit", "--quiet", "--allow-empty", "--message", "Try something")
    for words, said in [
        (["main..topic", *run], "is not on the branch 'main'"),
        (["main..v1", *run], "older commit first"),
        (["v9..main", *run], "git knows no commit 'v9'"),
        (["main", *run], "a range of commits"),
        (["v0..main", "--suite", "other", "--run", "false"], "no results on the 3 newest commits"),
    ]:
        assert said in cli("backfill", *words, expect=2).stderr
