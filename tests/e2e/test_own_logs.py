"""Getting a program's own output read: the help with `lines` rules, and what they say of a crash."""

import re

import pytest
from harness import statuses
from reading import parse, refusal

LOG = """\
set-up took 3 s
[layernorm] N=1024  avg 1.005 ms  (8.3 GB/s)
[softmax] N=4096  avg 12.05 us  (2.7 GB/s)
[rope<half>] N=64  avg 43.67 us  (12.0 GB/s)
done.
"""
START = r"\[(?<benchmark>\S+)\] N=(?<n>\d+)"
TIMING = START + r" +avg (?<value>[\d.]+) (?<unit>\w+)"


def configure(cli, *patterns, files="*.txt"):
    lines = ", ".join(f"{{pattern: '{pattern}', metric: time}}" for pattern in patterns)
    cli.write("benchgate.yml", f"read: [{{files: '{files}', lines: [{lines}]}}]\n")
    return cli.write("out.txt", LOG)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (LOG, {("layernorm", "1024"): 1.005e-3, ("softmax", "4096"): 12.05e-6, ("rope<half>", "64"): 43.67e-6}),
        ("Kernel a's: 2ms\nKernel b(int): 3e2 ns\n", {("a's",): 2e-3, ("b(int)",): 3e-7}),
        ("| copy | 8 | 1 µs |\n| copy | 16 | 2 µs |\n", {("out", "8"): 1e-6, ("out", "16"): 2e-6}),
        ("time=4.5 ms\n", {("out",): 4.5e-3}),
    ],
)
def test_the_rule_that_is_drafted_for_an_unknown_log_reads_it(local, log, expected):
    path = local.write("out.txt", log)
    local.write("benchgate.yml", re.search("read: .*", refusal(local, path))[0])
    found = {(each["benchmark"], *each["params"].values()): each["value"] for each in parse(local, path)}
    assert found == pytest.approx(expected)


def test_a_rule_for_other_files_is_named(local):
    assert "'logs/*.log'" in refusal(local, configure(local, TIMING, files="logs/*.log"))


def test_a_pattern_that_finds_nothing_is_shown_where_it_fails(local):
    message = refusal(local, configure(local, TIMING.replace(" +avg", " avg")))
    assert "line 2 comes nearest, but has ' avg 1.005 ms" in message and "wants 'avg (?<value>" in message


def test_results_that_a_pattern_overlooks_are_named(local):
    narrow = TIMING.replace(r"\S+", r"\w+").replace(r"(?<unit>\w+)", "(?<unit>us)")
    assert re.findall(r"line (\d): left out", local("parse", configure(local, narrow)).stderr) == ["2", "4"]
    assert local("parse", configure(local, TIMING)).stderr == ""


def test_a_measurement_that_is_captured_as_a_param_is_named(local):
    log = configure(local, TIMING + r" +\((?<gbps>[\d.]+)")
    assert "the group 'gbps' is a param" in local("parse", log).stderr


def test_a_pipe_is_read_by_the_only_rule_unless_that_needs_the_files_name(local):
    log = configure(local, TIMING)
    assert parse(local, "-", stdin=LOG.encode()) == parse(local, log)
    configure(local, TIMING.replace("<benchmark>", "<kernel>"))
    assert "'*.txt'" in local("parse", "-", stdin=LOG.encode(), expect=2).stderr


@pytest.mark.parametrize(
    ("config", "hint"),
    [
        ('read: [{lines: [{pattern: "\\d"}]}]', "single quotes"),
        ("read:\n  - files: *.txt\n", "starts with '*'"),
        ("read: [{lines: [{pattern: (?<value>[\\d.]+)}]}]", "single quotes"),
        ("- files: x\n", "under 'read:'"),
    ],
)
def test_the_usual_slips_in_yaml_come_with_their_cure(local, config, hint):
    local.write("benchgate.yml", config)
    assert hint in refusal(local, local.write("out.txt", LOG))


def test_a_line_that_reports_an_error_fails_the_check(direct):
    direct("ingest", configure(direct, TIMING, START + " (?<error>CUDA error.*)"), "--branch", "main", "--commit", "a")
    crashed = direct.write("out.txt", LOG.replace(" avg 12.05 us  (2.7 GB/s)", "CUDA error: illegal address"))
    verdict = direct("check", crashed, "--pr", 1, "--commit", "b", "--base-commit", "a", "--json", expect=1).json
    assert statuses(verdict) == {"softmax": "failed", "layernorm": "unchanged", "rope<half>": "unchanged"}
    assert verdict["series"][0]["reason"].endswith("CUDA error: illegal address")


def test_a_config_under_a_near_name_is_not_passed_over_in_silence(local):
    local.write("benchgate.yaml", "version: 1\n")
    assert "name it benchgate.yml" in refusal(local, local.write("out.txt", LOG))
