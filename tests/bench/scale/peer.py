"""LNT, under gunicorn with one worker, on an embedded PostgreSQL of its own."""

import json
import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from meter import Work
from psycopg.conninfo import conninfo_to_dict
from stores import Program, fetch
from workload import SWEEP, History, Run

TOKEN = "benchmark"
# benchgate's ingest does not look for regressions either.
ROUTE = "/api/db_default/v4/nts/runs?ignore_regressions=1"


def report(run: Run) -> bytes:
    tests = [
        {"name": "/".join([run.suite.benchmark(series), *run.suite.params(series).values()]), "execution_time": row}
        for series, row in zip(run.series.tolist(), run.samples().tolist(), strict=True)
    ]
    time = f"{run.measured_at:%Y-%m-%d %H:%M:%S}"
    about = {"start_time": time, "end_time": time, "llvm_project_revision": str(run.number)}
    document = {"format_version": "2", "machine": {"name": run.suite.testbed}, "run": about, "tests": tests}
    return json.dumps(document).encode()


@contextmanager
def lnt_ingest(tools: Path, program: Program, history: History) -> Iterator[Work]:
    """`tools` is a virtual environment, and `program.home` an empty folder."""
    with program.database() as (url, postmaster), socket.create_server(("127.0.0.1", 0)) as listener:
        address = conninfo_to_dict(url)
        variables = {"PGHOST": "host", "PGPORT": "port", "PGUSER": "user", "PGDATABASE": "dbname"}
        environment = {"PATH": os.environ["PATH"]} | {name: str(address[key]) for name, key in variables.items()}
        instance = program.home / "lnt"
        create = [f"{tools}/bin/lnt", "create", str(instance), "--api-auth-token", TOKEN]
        create += ["--db-dir", f"postgresql://{address['user']}@", "--default-db", environment["PGDATABASE"]]
        create += ["--wsgi", "site_lnt.py"]
        subprocess.run(create, env=environment, stdout=subprocess.DEVNULL, check=True)

        def prepare(round: int) -> Callable[[], object]:
            body = report(history.whole(SWEEP, history.commits + round))
            return lambda: fetch(listener.getsockname()[1], "POST", ROUTE, body, {"AuthToken": TOKEN})

        serve = [f"{tools}/bin/gunicorn", "site_lnt", "--timeout", "600", "--bind", f"fd://{listener.fileno()}"]
        with (
            (program.home / "lnt.log").open("w") as log,
            subprocess.Popen(serve, cwd=instance, env=environment, pass_fds=[listener.fileno()], stderr=log) as server,
        ):
            try:
                yield Work(prepare, [postmaster, server.pid])
            finally:
                server.terminate()
