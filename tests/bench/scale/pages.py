"""The dashboard's pages in headless Chromium, each loaded as from a shared link until it is drawn."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from meter import Work
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from stores import PROJECT, Store
from workload import sha

FLAGS = [
    "--headless=new",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
AWAIT_DRAWN = """
    const [selector, done] = arguments;
    const look = () => document.querySelector("main[aria-busy=false]")
        ? done(document.querySelector(selector) ? "" : document.body.innerText)
        : setTimeout(look, 2);
    look();
"""
SETUPS = 100
STEPS = 1000


def add_plotted_results(store: Store) -> None:
    """The workload has only times. The Pareto front, the roofline and the curves need more."""
    units = {"median_intvty": "token/s", "tput_per_gpu": "token/s", "flops": "FLOP/s", "bandwidth": "B/s"}
    results = [
        {
            "benchmark": "plotted",
            "params": {"n": str(n)},
            "metric": metric,
            "unit": unit,
            "better": "higher",
            "value": n,
        }
        for n in range(1, SETUPS + 1)
        for metric, unit in units.items()
    ]
    tip, time = store.history.commits - 1, store.history.end.isoformat()
    origin: dict[str, object] = {"commit": "plotted", "parent": sha(tip), "commit_time": time, "branch": "main"}
    store.post("runs", origin | {"suite": "plotted"}, json.dumps({"benchgate": 1, "results": results}).encode())

    steps = list(range(1, STEPS + 1))
    curve = {"benchmark": "train", "metric": "loss", "unit": "1", "steps": steps, "samples": [9 / n for n in steps]}
    (store.program.home / "curve.json").write_text(json.dumps({"benchgate": 1, "results": [curve]}))
    pull = ["--pr", str(tip + 2), "--commit", "curve", "--base-commit", sha(tip), "--suite", "training"]
    store.program("check", "curve.json", "--golden", "curve.json", *pull)


def addresses(store: Store) -> dict[str, tuple[str, str]]:
    """Each page's address, and an element that it has only if it found its data."""
    tip = store.history.commits - 1
    check = store.scalar("SELECT max(check_id) FROM bench.checks WHERE pr = %s", tip + 1)
    return {
        "overview": ("", "tbody tr"),
        "series": ("series", "tbody tr"),
        "a search": ("series?q=kernels+dtype=fp8", "tbody tr"),
        "a history": (f"series/{store.scalar('SELECT min(series_id) FROM bench.series')}", "canvas"),
        "checks": ("checks", "tbody tr"),
        "a check": (f"checks/{check}", "tbody tr"),
        "two commits": (f"compare?base={sha(tip - 1)}&commit={sha(tip)}", "tbody tr"),
        "curves": ("curves", "canvas"),
        "Pareto front": ("pareto", "canvas"),
        "roofline": ("roofline", "canvas"),
    }


@contextmanager
def page_loads(store: Store) -> Iterator[dict[str, Work]]:
    add_plotted_results(store)
    store.program("project", "set", "--visibility", "public")
    options = webdriver.ChromeOptions()
    options.arguments.extend(FLAGS)

    with webdriver.Chrome(service=Service(shutil.which("chromedriver") or ""), options=options) as browser:
        browser.set_window_size(1280, 900)

        def load(path: str, selector: str) -> Work:
            def act() -> None:
                browser.get(f"http://127.0.0.1:{store.port}/#/{PROJECT}/{path}")
                shown = browser.execute_async_script(AWAIT_DRAWN, selector)
                assert not shown, f"{path} has no {selector}: {shown}"

            def prepare(round: int) -> Callable[[], object]:
                browser.get("about:blank")
                return act

            return Work(prepare, store.processes)

        yield {title: load(*page) for title, page in addresses(store).items()}
