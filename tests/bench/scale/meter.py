"""Times pieces of work in turns, so that a busy machine slows them alike."""

import os
import resource
import time
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Work:
    prepare: Callable[[int], Callable[[], object]]  # given the round, gives what is timed
    processes: list[int]  # whose CPU time counts, with their children's, beside this one's


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall * 1000:.0f} / {self.cpu * 1000:.0f} ms"


def process_clock(pid: int) -> float:
    """What clock_getcpuclockid(3) gives on Linux; Python has no binding for it."""
    return time.clock_gettime(~pid << 3 | 2)


def family_cpu(pid: int) -> float:
    """Children that have ended are counted in ticks of 10 ms; the rest is exact."""
    while True:
        with suppress(OSError):  # a child ended meanwhile
            children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            status = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
            ended = (int(status[13]) + int(status[14])) / os.sysconf("SC_CLK_TCK")
            return ended + sum(process_clock(int(member)) for member in [str(pid), *children])
        os.kill(pid, 0)


def own_cpu() -> float:
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + commands.ru_utime + commands.ru_stime


def time_once(work: Work, round: int) -> Timing:
    act = work.prepare(round)
    cpu_before = sum(map(family_cpu, work.processes)) + own_cpu()
    started = time.perf_counter()
    act()
    wall = time.perf_counter() - started
    return Timing(wall, own_cpu() + sum(map(family_cpu, work.processes)) - cpu_before)


def time_in_turns(works: Mapping[Key, Work], rounds: int) -> dict[Key, Timing]:
    """The medians of `rounds`, after one that warms the caches."""
    timings: dict[Key, list[Timing]] = {key: [] for key in works}
    for round in range(rounds + 1):
        for key, work in works.items():
            timings[key].append(time_once(work, round))
    return {
        key: Timing(median(each.wall for each in taken[1:]), median(each.cpu for each in taken[1:]))
        for key, taken in timings.items()
    }
