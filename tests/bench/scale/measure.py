"""Measures benchgate beside its limits, on stores of several sizes. docs/measurements.md has the method and figures.

Times are medians, as wall / CPU. Whether a target holds goes by CPU time, which other jobs disturb less.
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import sizes
import works
from meter import Timing, Work, time_in_turns
from pages import page_loads
from peer import lnt_ingest
from stores import Program, Store, open_store
from workload import SWEEP, sha

ROOT = Path(__file__).resolve().parents[3]
MB = 1e6
QUERIED_RESULTS = 10_000_000
SLOW_ROUNDS = 3


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str = ""
    holds: bool | None = None

    def __str__(self) -> str:
        outcome = {None: "", True: "holds", False: "MISSED"}[self.holds]
        return f"| {self.work} | {self.measured} | {self.target} | {outcome} |"


@dataclass(frozen=True)
class Bench:
    stores: list[Store]  # smallest first
    rounds: int
    lnt: Path | None

    @property
    def queried(self) -> Store:
        """The largest, up to the size that the targets for queries name."""
        return [self.stores[0], *(store for store in self.stores if store.results <= QUERIED_RESULTS)][-1]

    def time(self, *makers: Callable[[Store], Work]) -> list[list[Timing]]:
        """For each maker, its timing on each store."""
        pieces = {(maker, store.results): maker(store) for store in self.stores for maker in makers}
        timings = time_in_turns(pieces, self.rounds)
        return [[timings[maker, store.results] for store in self.stores] for maker in makers]


def within(work: str, timing: Timing, seconds: float) -> Row:
    return Row(work, str(timing), f"{seconds * 1000:.0f} ms", timing.cpu <= seconds)


def beside_limit(work: str, own: Timing, bare: Timing) -> Row:
    return Row(work, f"{own.cpu / bare.cpu:.2f} times {bare}", "1.5 times", own.cpu <= 1.5 * bare.cpu)


def growth(work: str, stores: list[Store], timings: list[Timing]) -> Iterator[Row]:
    for (smaller, before), (larger, after) in pairwise(zip(stores, timings, strict=True)):
        ratio = after.cpu / before.cpu
        yield Row(f"{work}, {larger.label} over {smaller.label}", f"{ratio:.2f} times", "1.5 times", ratio <= 1.5)


def measure_ingest(bench: Bench) -> Iterator[Row]:
    own, bare = bench.time(works.ingest, works.bare_copy)
    for store, timing, limit in zip(bench.stores, own, bare, strict=True):
        rate = SWEEP.size / timing.cpu
        yield Row(f"ingest, {store.label}", f"{timing}; {rate:,.0f} results/s", "30,000 results/s", rate >= 30_000)
        yield beside_limit("over a bare COPY", timing, limit)
    yield from growth("ingest", bench.stores, own)


def measure_lnt(bench: Bench) -> Iterator[Row]:
    if not bench.lnt:
        yield Row("ingest, beside LNT", "skipped: give --lnt")
        return
    store = bench.stores[0]
    with (
        tempfile.TemporaryDirectory() as home,
        lnt_ingest(bench.lnt, Program(store.program.path, Path(home)), store.history) as peer,
    ):
        own, lnt = time_in_turns({"own": works.ingest(store), "lnt": peer}, min(bench.rounds, SLOW_ROUNDS)).values()
    ratio = lnt.cpu / own.cpu
    yield Row("ingest, beside LNT", f"{ratio:.0f} times its rate: {own} against {lnt}", "100 times", ratio >= 100)


def measure_check(bench: Bench) -> Iterator[Row]:
    own, bare, with_upload = bench.time(works.check, works.bare_read, works.check_with_upload)
    for store, timing, limit, whole in zip(bench.stores, own, bare, with_upload, strict=True):
        yield within(f"check, {store.label}", timing, 0.3)
        yield beside_limit("over a bare read", timing, limit)
        yield within("with its run's upload", whole, 0.3)
    yield from growth("check", bench.stores, own)
    trips = works.round_trips_of_check(bench.stores[0])
    yield Row("round trips to the database in a passing check", str(trips), "12", trips <= 12)


def measure_queries(bench: Bench) -> Iterator[Row]:
    store = bench.stores[-1]
    name = 'testbed = \'h100\' AND benchmark = \'kernels_7\' AND params = \'{"m": "512", "dtype": "fp8"}\''
    series_id = store.scalar(f"SELECT series_id FROM bench.series WHERE {name}")
    history = "SELECT commit, committed_at, value FROM bench.results WHERE kind = 'base' AND {} ORDER BY committed_at"
    queries = {
        "by series_id": history.format(f"series_id = {series_id}"),
        "by name": history.format(name),
        "by bench.history()": f"SELECT commit, committed_at, value FROM bench.history({series_id})",
        "by bench.recent(), 1,000 points": f"SELECT commit, committed_at, value FROM bench.recent({series_id}, 1000)",
    }
    pieces = {title: works.user_query(store, query) for title, query in queries.items()}
    pieces["by `benchgate history`"] = works.command(store, "history", "h100", "kernels_7", "m=512", "dtype=fp8")
    for title, timing in time_in_turns(pieces, bench.rounds).items():
        yield within(f"one series' history {title}, {store.label}", timing, 0.2)


def measure_pages(bench: Bench) -> Iterator[Row]:
    """By wall time, since the CPU time leaves the browser out."""
    store = bench.queried
    with page_loads(store) as pieces:
        for title, timing in time_in_turns(pieces, bench.rounds).items():
            yield Row(f"dashboard: {title}, {store.label}", str(timing), "300 ms", timing.wall <= 0.3)


def measure_named_queries(bench: Bench) -> Iterator[Row]:
    store = bench.queried
    tip = store.history.commits - 1
    parameters = {
        "commits": [f"from={sha(tip - 1)[:8]}", f"to={sha(tip)[:8]}"],
        "day": [f"date={store.history.time(tip):%Y-%m-%d}"],
        "kernel": ["name=gemm"],
        "testbeds": ["a=a100", "b=h100"],
    }
    pieces = {
        path.stem: works.command(
            store, "sql", path.stem, *(f"--param={each}" for each in parameters.get(path.stem, []))
        )
        for path in sorted(ROOT.glob("sql/queries/*.sql"))
    }
    for name, timing in time_in_turns(pieces, min(bench.rounds, SLOW_ROUNDS)).items():
        yield within(f"`benchgate sql {name}`, {store.label}", timing, 1)


def measure_storage(bench: Bench) -> Iterator[Row]:
    store = bench.stores[-1]
    count = store.scalar("SELECT sum(result_count) FROM store.run")
    results = store.scalar("SELECT pg_total_relation_size('store.result') + pg_total_relation_size('store.packed_run')")
    results /= count
    everything = store.scalar("SELECT pg_database_size(current_database())") / count
    yield Row(f"a result, indexed and packed, {store.label}", f"{results:.0f} bytes", "230 bytes", results <= 230)
    yield Row("with its share of runs, checks and all else", f"{everything:.0f} bytes")


def measure_commands(bench: Bench) -> Iterator[Row]:
    store = bench.queried
    commands = [["db", "url"], ["baseline", "list"], ["sql", "SELECT 1"]]
    pieces = {" ".join(words): works.command(store, *words) for words in commands}
    for title, timing in time_in_turns(pieces, bench.rounds * 3).items():
        yield within(f"`benchgate {title}`", timing, 0.03)


def measure_memory(bench: Bench) -> Iterator[Row]:
    store = bench.stores[-1]
    resident = works.resident_bytes(store.server) / MB
    yield Row("the server, idle after all this", f"{resident:.0f} MB", "30 MB", resident <= 30)
    size, peak = (count / MB for count in works.reading_bytes(store))
    allowed = 30 + 12 * size
    yield Row(f"reading a run file of {size:.1f} MB", f"{peak:.0f} MB", f"{allowed:.0f} MB", peak <= allowed)


def tenfold(
    place: sizes.Place, name: str, work: Callable[[sizes.Place, int], dict[str, sizes.Cost]], usual: int
) -> Generator[Row, None, dict[str, sizes.Cost]]:
    """Gives back the costs at the larger size."""
    before, after = work(place, usual), work(place, 10 * usual)
    for title, cost in after.items():
        ratio = cost.cpu / before[title].cpu
        measured = f"{ratio:.1f} times; {cost.cpu:.2f} s, {cost.peak_bytes / MB:.0f} MB"
        yield Row(f"{title}, {10 * usual:,} {name} over {usual:,}", measured, "12 times", ratio <= 12)
    return after


def measure_sizes(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home, sizes.open_place(bench.stores[0].program.path, Path(home)) as place:
        # First, while the planner has no statistics.
        imported = sizes.with_commits(place, 5000)
        for title in ("`benchgate history`", "a history in SQL"):
            cpu = imported[title].cpu
            yield Row(f"{title}, just after importing 5,000 commits", f"{cpu * 1000:.0f} ms", "200 ms", cpu <= 0.2)

        yield from tenfold(place, "jobs", sizes.with_jobs, 4)
        [(rows,)] = place.database.execute("SELECT count(*) FROM store.check_result").fetchall()
        series = (4 + 40) * sizes.JOB_SERIES
        yield Row("rows stored by matrices of 4 and 40 jobs of 10 series", str(rows), str(series), rows <= series)

        yield from tenfold(place, "commits", sizes.with_commits, 1000)
        yield from tenfold(place, "samples", sizes.with_samples, 100)
        wide = yield from tenfold(place, "series", sizes.with_series, 5000)
        for title in ("check", "accept", "refresh"):
            peak = wide[title].peak_bytes / MB
            yield Row(f"memory for the {title} of 50,000 series", f"{peak:.0f} MB", "250 MB", peak <= 250)


PARTS = {
    "storage": measure_storage,
    "ingest": measure_ingest,
    "lnt": measure_lnt,
    "check": measure_check,
    "queries": measure_queries,
    "pages": measure_pages,
    "named": measure_named_queries,
    "commands": measure_commands,
    "memory": measure_memory,
    "sizes": measure_sizes,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 10], help="of results; 100 takes 20 GB")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the stores here, and use those already here")
    parser.add_argument("--lnt", type=Path, metavar="VENV", help="with llvm-lnt, gunicorn and psycopg2-binary")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--program", type=Path, default=ROOT / "build/benchgate")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    with ExitStack() as stack:
        folder = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        counts = sorted({round(millions * 1e6) for millions in options.millions})
        stores = [stack.enter_context(open_store(options.program.resolve(), folder, size)) for size in counts]
        bench = Bench(stores, options.rounds, options.lnt and options.lnt.resolve())
        print("| work | measured | target | |\n| --- | --- | --- | --- |")
        for part in options.only:
            for row in PARTS[part](bench):
                print(row, flush=True)
            for store in stores:
                store.forget_measurements()
        print(f"\n{os.cpu_count()} cores; load average over five minutes: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
