"""What a person at a terminal gets: suggestions, progress, colour, completion; and what a pipe gets in their place."""

import fcntl
import os
import pty
import re
import select
import subprocess
from dataclasses import replace

import psycopg
import pytest
from collecting import BRIEFLY, on_cpu
from harness import steady_history
from serving import wait_until

TIMES = {"gemm": 1.0}
ONE_KERNEL = ("--preset", "tiny", "--filter", "^gemm", *BRIEFLY)


class Terminal:
    """Runs a command with one of its streams on a terminal."""

    def __init__(self, cli, words, stream):
        self.screen, device = pty.openpty()
        self.process = cli.start(*words, **{stream: device})
        os.close(device)
        self.text = ""

    def read(self):
        """False once the command has closed the terminal."""
        assert select.select([self.screen], [], [], 120)[0], self.text
        try:
            self.text += os.read(self.screen, 65536).decode(errors="replace")
        except OSError:
            return False
        return True

    def wait_for(self, pattern):
        while not re.search(pattern, self.text):
            assert self.read(), self.text

    def finish(self):
        while self.read():
            pass
        os.close(self.screen)
        self.process.communicate()
        return self.text


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("refresh", "'baseline refresh'"),
        ("restore", "'run restore' or 'db restore'"),
        ("tokens list", "'token'"),
        ("db-backup", "'db backup'"),
        ("baseline ref", "'baseline refresh'"),
        ("check --base-comit x", "'--base-commit'"),
        ("check --mark x", "'--markdown'"),
        ("check x --host gihub", "'github'"),
        ("token create --scope wirte", "'write'"),
        ("parse x --better lowr", "'lower'"),
        ("parse x --format hyperfin", "'hyperfine'"),
        ("collect --chekc", "'--check'"),
        ("collect --fliter gemm", "'--filter'"),
        ("collect --preset quik", "'quick'"),
    ],
)
def test_a_slip_is_answered_with_what_was_meant(local, words, meant):
    assert f"hint: did you mean {meant}?\n" in local(*words.split(), expect=2).stderr


def test_a_word_like_none_is_answered_with_the_choices(local):
    assert local("parse", "x", "--format", "x", expect=2).stderr.endswith("tensorboard, digest\n")
    assert "'alert' has list, accept" in local("alert", "silence", expect=2).stderr
    assert "one of github, gitlab, gitea" in local.with_env(BENCHGATE_HOST="bitbucket")("check", expect=2).stderr
    assert "did you mean '--budget'?" in on_cpu(local.cwd)("--bugdet", 1, expect=2).stderr


@pytest.mark.parametrize(
    ("config", "meant"),
    [
        ("policy: {max_run: 3}", "max_runs"),
        ("policy: {rules: [{match: {benchmrk: x}}]}", "benchmark"),
        ("read: [{files: x, derive: [{metric: a, fromula: b}]}]", "formula"),
    ],
)
def test_a_config_key_at_any_depth(local, config, meant):
    local.write("benchgate.yml", config)
    assert f"did you mean '{meant}'?" in local("parse", "x", expect=2).stderr


def complete(cli, line):
    script = cli("--print-completion").stdout + (
        'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); "_complete_$1"; printf "%s\\n" "${COMPREPLY[@]}"'
    )
    return replace(cli, program="bash")("-uc", script, "bash", cli.program.name, *line.split(" ")).stdout.split()


def test_completion(local):
    assert complete(local, "ba") == ["backfill", "backtest", "baseline"]
    assert complete(local, "--project db baseline ") == ["list", "pin", "refresh"]
    assert complete(local, "token create --s") == ["--scope"]
    assert complete(local, "token create --scope ") == ["admin", "pr", "read", "triage", "write"]
    assert complete(local, "check run.json --host = gitl") == ["gitlab"]
    assert complete(local, "check --comment --js") == ["--json"]
    assert complete(local, "parse ") == complete(local, "parse --config ") == complete(local, "collect -- ls --") == []
    assert complete(on_cpu(local.cwd), "--preset q") == ["quick"]


def test_collect_knows_each_of_the_collectors_flags(local):
    flags = dict(re.findall(r"^  (--[a-z-]+) (\S*)", on_cpu(local.cwd)("--help").stdout, re.MULTILINE))
    assert set(flags) - set(complete(local, "collect --")) == {"--print-manual", "--print-completion"}
    own = set(re.findall(r"^  (--[a-z-]+)", local("collect", "--help").stdout, re.MULTILINE))
    assert set(complete(local, "collect --")) == own - {"--print-manual", "--print-completion"}

    # Only after a switch is the next word an operand.
    switches = [flag for flag, value in flags.items() if not value and not re.match("--print|--help", flag)]
    for switch in switches:
        assert "'word' would be a result file" in local("collect", switch, "word", expect=2).stderr


def is_erased(text):
    return re.fullmatch(r"(\r[^\r\n\x1b]*)+\r +\r", text)


def test_long_work_shows_on_a_terminal_and_not_in_a_pipe(local, empty_database):
    cli = local.with_env(BENCHGATE_DB=empty_database, TERM="dumb")
    cli("db", "migrate")
    cli("db", "backup", "empty.dump")
    history = cli.write_history("history.csv", steady_history(TIMES))

    def run_slowly(work):
        """A lock holds each command until it has shown its line, and a copy in a pipe for as long."""
        with psycopg.connect(empty_database) as holder:
            holder.execute("LOCK TABLE store.project")
            piped = cli.start("db", "prune")
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'store.project'::regclass"
            wait_until(lambda: holder.execute(waiting).fetchone()[0])
            terminals = {shown: Terminal(cli, words, "stderr") for shown, words in work.items()}
            for shown, terminal in terminals.items():
                terminal.wait_for(rf"{shown}\.\.\. \d+ s")
        assert piped.communicate()[1] == b""
        for terminal in terminals.values():
            assert is_erased(terminal.finish()), terminal.text

    run_slowly({"restoring": ["db", "restore", "empty.dump"]})
    cli("ingest", history, "--branch", "main")
    run_slowly(
        {
            "storing runs 1 to 30 of 30": ["ingest", history, "--branch", "main"],
            "replaying the history": ["backtest"],
            "refreshing the baseline": ["baseline", "refresh"],
            "backing up": ["db", "backup", "full.dump"],
            "pruning": ["db", "prune"],
        }
    )


def test_the_first_start_of_the_database_shows_too(private):
    with private.write("home/postgres/command.lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        terminal = Terminal(private, ["db", "url"], "stderr")
        terminal.wait_for("starting the database")
    assert is_erased(terminal.finish()), terminal.text
    assert terminal.process.returncode == 0


@pytest.mark.parametrize("words", [["doctor"], ["compare", "history.csv", "--to", "run.json"]], ids=lambda w: w[0])
def test_colour_is_for_a_terminal_that_wants_it(local, words):
    local.write_history("history.csv", steady_history(TIMES))
    local.write_run("run.json", {"gemm": 2.0})

    def is_coloured(**variables):
        return "\x1b" in Terminal(local.with_env(**variables), words, "stdout").finish()

    assert is_coloured(TERM="xterm")
    assert not is_coloured(TERM="xterm", NO_COLOR=1)
    assert not is_coloured(TERM="dumb")
    assert "\x1b" not in local.with_env(TERM="xterm")(*words, expect=None).stdout


def test_a_reader_that_has_left_changes_no_exit_code(direct):
    history = direct.write_history("history.csv", steady_history(TIMES))
    run = direct.write_run("run.json", {"gemm": {"error": "crashed"}})
    reader, gone = os.pipe()
    os.close(reader)
    for code, *words in [
        (0, "--help"),
        (0, "parse", history),
        (0, "ingest", history, "--branch", "main"),
        (1, "compare", history, "--to", run),
        (1, "check", run, "--pr", 1, "--commit", "head", "--base-commit", "c30"),
        (0, "backtest"),
        (0, "changes", "--json"),
        (0, "history", "gemm"),
        (0, "baseline", "refresh"),
        (0, "sql", "SELECT generate_series(1, 100000)"),
        (0, "token", "list"),
        (0, "doctor"),
        (0, "collect", "--list", "--device", "cpu"),
        (0, "collect", "--device", "cpu", *ONE_KERNEL),
        (0, "collect", "--device", "cpu", *ONE_KERNEL, "--ingest", "--branch", "main", "--commit", "c31"),
    ]:
        assert direct.start(*words, stdin=subprocess.DEVNULL, stdout=gone, stderr=gone).wait() == code, words
    os.close(gone)
    assert direct.scalar("SELECT count(*) FROM bench.runs WHERE commit = 'c31'") == 1


def test_a_wrapped_command_still_ends_when_its_own_reader_leaves(local):
    done = on_cpu(local.cwd)("--time-as", "mask", "--", "grep", "SigIgn", "/proc/self/status")
    assert not int(re.search(r"SigIgn:\s+(\w+)", done.stderr)[1], 16) & 1 << 12
