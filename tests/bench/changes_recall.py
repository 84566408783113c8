#!/usr/bin/env python3
"""Measures what `changes` finds, and where: changes_recall.py build/benchgate FOLDER

FOLDER holds real histories as *.csv.gz. Steps are injected into those, and into simulated noise.
"""

import csv
import gzip
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

Series = list[float]

MARGIN = 5  # a step found this near to the injected one counts
EDGE = 20  # points left on each side of an injected step
REVERTED_AFTER = 7
NOISES: dict[str, Callable[[random.Random], float]] = {
    "Gaussian": lambda generator: generator.gauss(0, 1),
    "log-normal": lambda generator: generator.lognormvariate(0, 1),
    "Pareto, shape 1.5": lambda generator: generator.paretovariate(1.5),
    "one run in ten 10 sd slower": lambda generator: generator.gauss(0, 1) + 10 * (generator.random() < 0.1),
}


def find(program: str, histories: list[Series]) -> list[list[int]]:
    """The index of each step of each series."""
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("commit,time,benchmark,metric,unit,better,value\n")
        for number, values in enumerate(histories):
            file.writelines(f"c{i},{1_700_000_000 + i},{number},time,s,lower,{x!r}\n" for i, x in enumerate(values))
        file.flush()
        output = subprocess.check_output([program, "changes", file.name, "--json"])
    found: list[list[int]] = [[] for _ in histories]
    for change in json.loads(output)["changes"]:
        found[int(change["benchmark"])].append(int(change["commit"].removeprefix("c")))
    return found


def read_histories(folder: Path) -> list[Series]:
    """Those that are long enough, and positive, so that a factor makes a step."""
    histories: list[Series] = []
    for path in sorted(folder.glob("*.csv.gz")):
        samples: dict[tuple[str, str], dict[str, Series]] = {}
        with gzip.open(path, "rt") as file:
            for row in csv.DictReader(file):
                commits = samples.setdefault((row["benchmark"], row["metric"]), {})
                commits.setdefault(row["commit"], []).append(float(row["value"]))
        histories += [[statistics.median(run) for run in commits.values()] for commits in samples.values()]
    return [values for values in histories if len(values) >= 4 * EDGE and min(values) > 0]


def scaled(values: Series, first: int, end: int, factor: float) -> Series:
    return [x * factor if first <= i < end else x for i, x in enumerate(values)]


def near(steps: list[int], index: int, margin: int = MARGIN) -> bool:
    return any(abs(step - index) <= margin for step in steps)


def percent(outcomes: Iterable[bool]) -> str:
    listed = list(outcomes)
    return f"{100 * sum(listed) / len(listed):.0f}%" if listed else "-"


def is_quiet(values: Series) -> bool:
    """Whether three jumps in four are under 2%."""
    return statistics.quantiles(abs(b / a - 1) for a, b in zip(values, values[1:], strict=False))[2] < 0.02


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def report_injected(program: str, histories: list[Series], factors: list[float]) -> None:
    """Each step goes at a random place that has no step of its own."""
    generator = random.Random(1)
    cases = []
    for values, own in zip(histories, find(program, histories), strict=True):
        free = [at for at in range(EDGE, len(values) - EDGE) if not near(own, at)]
        if free:
            cases.append((values, generator.choice(free)))
    places = [at for _, at in cases]
    quiet = [is_quiet(values) for values, _ in cases]
    print(f"{len(cases)} series, {sum(quiet)} of them quiet")

    def outcome(changed: Callable[[Series, int], Series]) -> list[tuple[list[int], int]]:
        return list(zip(find(program, [changed(*case) for case in cases]), places, strict=True))

    def report(factor: float) -> None:
        lasting = outcome(lambda values, at: scaled(values, at, len(values), factor))
        reverted = outcome(lambda values, at: scaled(values, at, at + REVERTED_AFTER, factor))
        young = [outcome(first_points(count, factor)) for count in (4, 10)]
        print_row(
            f"{100 * (factor - 1):g}%",
            percent(near(*case) for case in lasting),
            percent(near(*case) for case, wanted in zip(lasting, quiet, strict=True) if wanted),
            percent(at in steps for steps, at in lasting if near(steps, at)),
            *(percent(near(*case) for case in found) for found in young),
            percent(near(steps, at, 1) and near(steps, at + REVERTED_AFTER, 1) for steps, at in reverted),
        )

    print_row("step", "found", "in quiet series", "exact, of those found", "by 4 points", "by 10", "with its revert")
    for factor in factors:
        report(factor)


def first_points(count: int, factor: float) -> Callable[[Series, int], Series]:
    return lambda values, at: scaled(values[: at + count], at, at + count, factor)


def report_stability(program: str, histories: list[Series]) -> None:
    """Whether the steps among a history's newest points are still there once it is complete."""
    final = find(program, histories)
    young = []
    for end in range(2 * EDGE, max(map(len, histories)) - EDGE, EDGE):
        going = [number for number, values in enumerate(histories) if end + EDGE <= len(values)]
        for number, steps in zip(going, find(program, [histories[number][:end] for number in going]), strict=True):
            young += [(final[number], step) for step in steps if step >= end - EDGE]
    rate = 1000 * sum(map(len, final)) / sum(map(len, histories))
    print(f"unaltered: {rate:.1f} steps per 1,000 points")
    print(f"of {len(young)} steps seen within {EDGE} points,", end=" ")
    print(f"{percent(near(*case, 0) for case in young)} stayed put", end=" ")
    print(f"and {percent(near(*case) for case in young)} stayed within {MARGIN}")


def report_flat(program: str) -> None:
    generator = random.Random(2)
    lengths = (20, 100, 1000)
    print_row("of 1,000 flat series, with a step", *(f"{length} points" for length in lengths))
    for name, noise in NOISES.items():
        counts = []
        for length in lengths:
            histories = [[100 + 5 * noise(generator) for _ in range(length)] for _ in range(1000)]
            counts.append(sum(map(bool, find(program, histories))))
        print_row(name, *counts)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program = sys.argv[1]
    histories = read_histories(Path(sys.argv[2]))
    if not histories:
        sys.exit(f"no history of {4 * EDGE} positive values or more in {sys.argv[2]}/*.csv.gz")
    print("Real histories")
    report_injected(program, histories, [1.02, 1.05, 1.1, 1.25, 2])
    report_stability(program, histories)

    print("\nGaussian noise of 1%")
    generator = random.Random(3)
    simulated = [[generator.gauss(100, 1) for _ in range(300)] for _ in range(500)]
    report_injected(program, simulated, [1.015, 1.02, 1.03, 1.04, 1.06])
    print()
    report_flat(program)


if __name__ == "__main__":
    main()
