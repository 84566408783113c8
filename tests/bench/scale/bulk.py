"""Writes the rows that benchgate would, straight into its tables: far cheaper than uploading 100 million results."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import psycopg
from workload import CONTEXT, SAMPLES, SUITES, History, Integers, Run, Suite, sha

Connection = psycopg.Connection[Any]
SeriesIds = dict[Suite, Integers]

PROJECT_ID = 1
FLOAT8_OID = 701
COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
COPY_END = b"\xff\xff"
COPY_RESULTS = "COPY store.result (run_id, series_id, value, samples) FROM STDIN (FORMAT binary{})"

# In COPY's binary format every value follows its length.
BIGINT = [("length", ">i4"), ("data", ">i8")]
DOUBLE = [("length", ">i4"), ("data", ">f8")]
RESULT_ROW = np.dtype(
    [
        ("columns", ">i2"),
        ("run_id", BIGINT),
        ("series_id", BIGINT),
        ("value", DOUBLE),
        ("array_header", ">i4", 6),
        ("samples", DOUBLE, SAMPLES),
    ]
)

RUN_COLUMNS = """project_id, kind, key, content_key, shape_key, commit, head_commit, base_commit, branch, base_branch,
    pr, suite, shard, shard_count, rerun, committed_at, measured_at, received_at, context, testbeds, result_count"""

# Every PR gets a copy of the one check that benchgate has made.
REPEAT_CHECK = """
CREATE TEMPORARY TABLE model AS SELECT * FROM store.check;
CREATE TEMPORARY TABLE model_result AS SELECT * FROM store.check_result;
TRUNCATE store.check, store.check_result RESTART IDENTITY CASCADE;
INSERT INTO store.check OVERRIDING SYSTEM VALUE
SELECT repeated.*
FROM (SELECT pr AS id, pr, head_commit, base_commit, array_agg(id) AS run_ids, max(measured_at) AS checked_at
      FROM store.run WHERE kind = 'pr' GROUP BY pr, head_commit, base_commit ORDER BY pr) AS own,
     model, jsonb_populate_record(ROW(model.*)::store.check, to_jsonb(own)) AS repeated;
SELECT setval('store.check_id_seq', max(id)) FROM store.check;
INSERT INTO store.checked_commit SELECT project_id, head_commit, checked_at FROM store.check ON CONFLICT DO NOTHING;
ALTER TABLE model_result DROP COLUMN check_id;
INSERT INTO store.check_result
SELECT checked.id, result.*
FROM (SELECT id FROM store.check ORDER BY id) AS checked,
     LATERAL (SELECT * FROM model_result WHERE checked.id > 0 ORDER BY series_id) AS result; -- in key order
"""


def find_series(database: Connection) -> SeriesIds:
    rows = database.execute("SELECT testbed, benchmark, params, id FROM store.series")
    ids = {(testbed, benchmark, frozenset(params.items())): id for testbed, benchmark, params, id in rows}
    return {
        suite: np.array(
            [ids[suite.testbed, suite.benchmark(n), frozenset(suite.params(n).items())] for n in range(suite.size)]
        )
        for suite in SUITES
    }


def result_rows(run: Run, run_id: int, series_ids: SeriesIds) -> bytes:
    ids = series_ids[run.suite][run.series]
    order = np.argsort(ids)
    samples = run.samples()[order]
    middle = np.sort(samples)[:, SAMPLES // 2 - 1 : SAMPLES // 2 + 1]
    columns = {
        "run_id": run_id,
        "series_id": ids[order],
        "value": (middle[:, 0] + middle[:, 1]) / 2,
        "samples": samples,
    }
    rows = np.zeros(len(ids), RESULT_ROW)
    rows["columns"] = 4
    for name, data in columns.items():
        rows[name]["length"] = 8
        rows[name]["data"] = data
    rows["array_header"] = (20 + 12 * SAMPLES, 1, 0, FLOAT8_OID, SAMPLES, 1)
    return rows.tobytes()


def run_row(run: Run, series_ids: SeriesIds) -> list[object]:
    """The keys of the upload and of its content are random: only their size and spread matter."""
    shape = np.sort(series_ids[run.suite][run.series]).astype("<i8").tobytes()
    keys = [uuid.uuid4().hex, uuid.uuid4(), hashlib.blake2b(shape, digest_size=16).hexdigest()]
    place = [sha(run.number), None, "main"] if run.pr else [None, "main", None]
    part = [run.suite.name, run.shard, 2 if run.shard else None, run.rerun]
    times = [run.time, run.measured_at, run.measured_at]
    content = [json.dumps(CONTEXT), f"{{{run.suite.testbed}}}", len(run.series)]
    return [
        PROJECT_ID,
        "pr" if run.pr else "base",
        *keys,
        run.commit,
        run.commit,
        *place,
        run.pr,
        *part,
        *times,
        *content,
    ]


def copy_results(database: Connection, blocks: Iterable[bytes], freeze: bool = False) -> None:
    database.pgconn.nonblocking = 0  # or libpq would hold all that the server has yet to read
    with database.cursor().copy(COPY_RESULTS.format(", FREEZE" if freeze else "")) as copy:
        copy.write(COPY_HEADER)
        for block in blocks:
            copy.write(block)
        copy.write(COPY_END)


def copy_rows(database: Connection, target: str, rows: Iterable[Sequence[object]]) -> None:
    with database.cursor().copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def replace_runs(database: Connection, history: History, commits: int, series_ids: SeriesIds) -> None:
    """Leaves the runs of the first `commits` and no others, frozen as autovacuum would have left them."""

    def runs() -> Iterator[Run]:
        return (run for number in range(commits) for run in history.runs(number))

    with database.transaction():
        database.execute("SET LOCAL session_replication_role = replica")  # no foreign-key checks
        database.execute("TRUNCATE store.commit, store.run RESTART IDENTITY CASCADE")
        chain = ([PROJECT_ID, sha(n), sha(n - 1) if n else None, n == 0, history.time(n), True] for n in range(commits))
        copy_rows(database, "store.commit (project_id, sha, parent, is_root, committed_at, time_is_exact)", chain)
        copy_rows(database, f"store.run ({RUN_COLUMNS})", (run_row(run, series_ids) for run in runs()))
        copy_results(database, (result_rows(run, id, series_ids) for id, run in enumerate(runs(), 1)), freeze=True)
        database.execute("INSERT INTO store.claim SELECT id, '{}', false, NULL, '{}' FROM store.run WHERE kind = 'pr'")
        database.execute("ANALYZE")


def repeat_check(database: Connection) -> None:
    with database.transaction():
        database.execute("SET LOCAL session_replication_role = replica")
        database.execute(REPEAT_CHECK)
