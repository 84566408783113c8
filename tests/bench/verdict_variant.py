#!/usr/bin/env python3
"""Stands between a gate scorer and benchgate, to score cases that the scorer does not make.

    score_gate.py DATA --cmd "verdict_variant.py --commits 5 build/benchgate"

The scorer appends `compare HISTORY --to CANDIDATE --json`. Both files are its own temporary ones, and are edited in
place before benchgate takes over.
"""

import argparse
import csv
import os
import random
from pathlib import Path

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Rows) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def keep_newest(rows: Rows, count: int) -> Rows:
    newest = set(list(dict.fromkeys((row["commit"], row["time"]) for row in rows))[-count:])
    return [row for row in rows if (row["commit"], row["time"]) in newest]


def speed_up(rows: Rows, count: int, factor: float) -> Rows:
    """The commit picks the series, so that each rerun of a PR speeds up the same ones."""
    series = sorted({(row["benchmark"], row["metric"]) for row in rows})
    chosen = random.Random(rows[0]["commit"]).sample(series, count)
    for row in rows:
        if (row["benchmark"], row["metric"]) in chosen:
            row["value"] = repr(float(row["value"]) * (factor if row["better"] == "lower" else 1 / factor))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--commits", type=int, help="keep only this much history")
    parser.add_argument("--speed-up", type=int, metavar="SERIES", help="make this many series of the PR 30%% faster")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    history, candidate = Path(args.command[2]), Path(args.command[4])
    if args.commits:
        write(history, keep_newest(read(history), args.commits))
    if args.speed_up:
        write(candidate, speed_up(read(candidate), args.speed_up, 0.7))
    os.execv(args.command[0], args.command)


if __name__ == "__main__":
    main()
