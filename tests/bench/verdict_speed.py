#!/usr/bin/env python3
"""Measures the CPU time of a verdict on 100 points of history and 3 runs: verdict_speed.py build/benchgate

`compare` also reads the files, so the same history is compared with a single series too, and that time is taken off.
What is left includes writing the verdict as JSON and reading it back.
"""

import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = 5


def write_runs(path: Path, series: int, runs: range) -> Path:
    """Series that share a noisy machine, which is the costly case."""
    generator = random.Random(runs.start)
    with path.open("w") as file:
        file.write("commit,time,benchmark,metric,unit,better,value\n")
        for run in runs:
            machine = generator.gauss(1, 0.03)
            for number in range(series):
                value = machine * generator.gauss(1, 0.005)
                file.write(f"c{run},{1_700_000_000 + run},kernel/{number},time,ms,lower,{value:.6f}\n")
    return path


def cpu_so_far() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least_milliseconds(program: str, history: Path, candidate: Path) -> float:
    times = []
    for _ in range(REPEATS):
        before = cpu_so_far()
        done = subprocess.run([program, "compare", history, "--to", candidate], capture_output=True, check=False)
        if done.returncode not in (0, 1, 3):
            sys.exit(done.stderr.decode())
        times.append(1000 * (cpu_so_far() - before))
    return min(times)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("series  compare, ms  of which the verdict")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for series in (1000, 2000, 4000):
            history = write_runs(folder / "history.csv", series, range(100))
            whole = least_milliseconds(sys.argv[1], history, write_runs(folder / "all.csv", series, range(100, 103)))
            reading = least_milliseconds(sys.argv[1], history, write_runs(folder / "one.csv", 1, range(100, 103)))
            print(f"{series:6}  {whole:11.0f}  {whole - reading:20.0f}")


if __name__ == "__main__":
    main()
