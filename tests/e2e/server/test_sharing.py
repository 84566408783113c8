"""One project's requests, however slow or large, leave the server to the others."""

import gzip
import io
import json
import re
import select
import socket
import tarfile
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from harness import ROOT, steady_history
from serving import Server, make_token, read_answer, route, wait_until

TIMES = {"gemm": 0.002, "copy": 0.001}
ON_MAIN = {"commit": "c1", "branch": "main"}


@pytest.fixture
def admin(database_url):
    with psycopg.connect(database_url, autocommit=True) as connection:
        yield connection


def running(admin, text):
    query = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid() AND query ~ %s"
    return admin.execute(query, [text]).fetchone()[0]


def slow_query(project):
    """The database would not notice by itself that this one's connection has closed."""
    return f"SELECT set_config('client_connection_check_interval', '0', false), pg_sleep(55) AS {project}".encode()


def test_slow_queries_leave_room_for_checks_and_other_projects_and_end_with_their_clients(direct, project, admin):
    direct("ingest", direct.write_history("history.csv", steady_history(TIMES)), "--branch", "main")
    run, token = direct.write_run("run.json", TIMES).read_bytes(), make_token(direct, "write")
    with Server(direct) as server:
        with ExitStack() as stack:
            waiting = []

            def crowd(name, tokens, requests):
                for reader in [make_token(direct, "read", "--project", name) for _ in range(tokens)]:
                    for _ in range(requests):
                        waiting.append(
                            stack.enter_context(server.begin(route(name, "sql"), reader, slow_query(project)))
                        )
                wait_until(lambda: server.gauge("open_requests", token) == len(waiting) + 1)

            def check(pr):
                return server.request("POST", route(project, "checks"), token, run, pr=pr, commit=f"head{pr}")

            crowd(f"{project} a", 2, 10)
            wait_until(lambda: running(admin, project) >= 5)
            assert check(1).json["verdict"] == "pass"
            assert server.request("POST", route(project, "sql"), token, b"SELECT 1").status == 200
            assert running(admin, project) <= 6

            # Even when every worker for queries is taken, and by this project's own token too.
            for name in (project, *(f"{project} {letter}" for letter in "bcdefg")):
                crowd(name, 1, 3)
            wait_until(lambda: running(admin, project) == 12)
            assert check(2).json["verdict"] == "pass"
            assert select.select(waiting, [], [], 0)[0] == []

        wait_until(lambda: running(admin, project) == 0 and server.gauge("open_requests", token) == 1, 20)
        assert {event["status"] for event in server.events("request") if " " not in event["path"]} == {200, 499}


def test_one_projects_stuck_uploads_leave_room_for_anothers(direct, server, project, admin):
    run, other = direct.write_run("run.json", TIMES).read_bytes(), f"other {project}"
    tokens, token = [make_token(direct, "write") for _ in range(2)], make_token(direct, "write", "--project", other)
    with ExitStack() as stack:
        with admin.transaction():
            admin.execute("SELECT FROM store.project WHERE name = %s FOR UPDATE", [project])
            paths = [f"{route(project, 'runs')}?branch=main&commit=c{number}" for number in range(20)]
            stuck = [stack.enter_context(server.begin(path, tokens[n % 2], run)) for n, path in enumerate(paths)]
            wait_until(lambda: server.gauge("open_requests", token) == 21 and server.gauge("busy_workers", token) >= 8)
            assert server.request("POST", route(other, "runs"), token, run, **ON_MAIN).status == 201
            assert server.gauge("busy_workers", token) == 8
        assert {read_answer(connection).status for connection in stuck} == {201}


def test_any_read_ends_when_its_client_leaves_and_a_write_does_not(direct, server, project, admin, database_url):
    run, token = direct.write_run("run.json", TIMES).read_bytes(), make_token(direct, "write")
    with psycopg.connect(database_url) as locker:

        def blocked():
            query = "SELECT count(*) FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
            return admin.execute(query, [locker.info.backend_pid]).fetchone()[0]

        locker.execute("LOCK TABLE store.run")
        with (
            server.begin(route(project, "runs"), token, method="GET"),
            server.begin(f"{route(project, 'runs')}?branch=main&commit=c1", token, run),
        ):
            wait_until(lambda: blocked() == 2)
        wait_until(lambda: blocked() == 1 == server.gauge("busy_workers", token), 20)
    wait_until(lambda: direct.scalar("SELECT count(*) FROM runs") == 1)


def test_a_client_that_has_only_finished_sending_is_answered(direct, server, project):
    with server.begin(route(project, "runs"), make_token(direct, "read"), method="GET") as connection:
        connection.shutdown(socket.SHUT_WR)
        assert read_answer(connection).json["items"] == []


def test_bodies_of_queries_leave_the_buffer_to_uploads(direct, project):
    run, token = direct.write_run("run.json", TIMES).read_bytes(), make_token(direct, "write")
    reader, path, largest = make_token(direct, "read"), route(project, "sql"), (2 << 20) // 32
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {reader}\r\nContent-Length: {largest}\r\n\r\n"
    with Server(direct, "--buffer", 2) as server, ExitStack() as stack:
        too_long = b"SELECT 1".ljust(largest + 1)
        assert server.request("POST", path, reader, too_long).status == 413
        assert server.request("POST", path, reader, gzip.compress(too_long), {"Content-Encoding": "gzip"}).status == 413

        for _ in range(40):
            stack.enter_context(server.connect()).sendall(head.encode() + too_long[:-2])
        wait_until(lambda: server.gauge("open_requests", token) == 41)
        assert server.request("POST", route(project, "runs"), token, run.ljust(1 << 20), **ON_MAIN).status == 201
        assert server.request("POST", path, token, b"SELECT 1").status == 200
        assert server.gauge("held_bytes", token) <= (2 << 20) // 4


def peak_megabytes(server):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) >> 10


def test_a_huge_row_or_error_is_refused_before_it_is_held(direct, project):
    path, token = route(project, "sql"), make_token(direct, "read")
    with Server(direct) as server:
        assert server.request("POST", path, token, b"SELECT 1").status == 200
        before = peak_megabytes(server)
        huge = "repeat(repeat('x', 1000), 200000)"
        for query in (f"SELECT {huge}", f"SELECT {huge}::boolean"):
            answer = server.request("POST", path, token, query)
            assert (answer.status, answer.error["message"]) == (413, "a row is over the limit of 64 MiB")
        assert peak_megabytes(server) - before < 200
        fits = server.request("POST", path, token, "SELECT repeat(repeat('x', 1000), 10000) AS x", output="csv")
        assert len(fits.body) == 10_000_003


def large_files(count):
    """One for each library that a request may be abandoned in."""
    names = [f"kernel_{number}_{'x' * 200}" for number in range(count)]
    results = [{"benchmark": name, "metric": "time", "unit": "s", "value": 1} for name in names]
    run = json.dumps({"benchgate": 1, "results": results}).encode()
    cases = "".join(f'<testcase name="{name}" time="1"/>' for name in names)
    padded, archive = run.ljust(20 << 20), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        member = tarfile.TarInfo("run.json")
        member.size = len(run)
        tar.addfile(member, io.BytesIO(run))
    return {
        "run.json": run,
        "padded.json": padded,
        "run.json.gz": gzip.compress(padded, 1),
        "run.tar": archive.getvalue(),
        "table.csv": ("name,time_ms\n" + "".join(f"{name},1\n" for name in names)).encode(),
        "junit.xml": f'<testsuite name="s">{cases}</testsuite>'.encode(),
    }


def test_a_request_past_its_memory_gets_an_error_and_leaves_nothing_behind(direct, project):
    """Leaving the server's block also shows that nothing leaked, wherever the work was abandoned."""
    run, token = direct.write_run("run.json", TIMES).read_bytes(), make_token(direct, "write")
    with Server(direct, "--memory", 16) as server:

        def post(name, body):
            return server.request(
                "POST", route(project, "runs"), token, body, filename=name, commit=name, branch="main"
            )

        for count in (6000, 14000):
            for name, body in large_files(count).items():
                answer = post(name, body)
                assert (answer.status, name) == (413, name)
                assert "8 MiB of the server's memory" in answer.error["message"] and "--memory" in answer.error["hint"]

        client = direct.with_env(BENCHGATE_DB=None, BENCHGATE_URL=server.url, BENCHGATE_TOKEN=token)
        for first_rows in (0, 2000):
            growing = f"SELECT repeat('x', CASE WHEN n > {first_rows} THEN 9e6 ELSE 1000 END::int)"
            done = client("sql", f"{growing} FROM generate_series(1, 3000) AS n", "--csv", expect=2)
            assert "the server's memory" in done.stderr and bool(done.stdout) == bool(first_rows)

        assert post("small.json", run).status == 201
        assert client.rows("SELECT commit FROM runs") == [{"commit": "small.json"}]
        wait_until(lambda: server.gauge("memory_bytes", token) < 200_000)


def test_large_answers_leave_half_the_memory_to_uploads(direct, project):
    token, path = make_token(direct, "write"), route(project, "sql")
    large = b"SELECT repeat('x', 10000000) FROM generate_series(1, 9)"
    with Server(direct, "--memory", 128) as server, ExitStack() as stack:
        statuses = []
        for _ in range(4):
            unread = stack.enter_context(server.begin(path, make_token(direct, "read"), large))
            statuses.append(int(unread.recv(12, socket.MSG_WAITALL)[-3:]))
        assert (statuses[0], statuses[-1]) == (200, 503)
        assert server.gauge("memory_bytes", token) < 66 << 20
        run = direct.write_run("run.json", {f"kernel{number}": 1 for number in range(5000)}).read_bytes()
        assert server.request("POST", route(project, "runs"), token, run, **ON_MAIN).status == 201


def test_the_time_limit_also_ends_a_large_row_that_is_read_slowly(direct, server, project):
    size, token = 50_000_000, make_token(direct, "read")
    with server.begin(f"{route(project, 'sql')}?timeout=5", token, f"SELECT repeat('x', {size})".encode()) as slow:
        assert slow.recv(12, socket.MSG_WAITALL).endswith(b"200")
        time.sleep(5)
        rest = slow.makefile("rb").read()
    assert len(rest) < size and b"the time limit passed" in rest[-500:]


def test_a_visitor_of_a_public_project_gets_only_the_built_in_queries(direct, server, project):
    direct("project", "set", "--visibility", "public")
    visitor = direct.with_env(BENCHGATE_DB=None, BENCHGATE_URL=server.url)
    assert visitor("sql", "slower", "days=7", "--json").json == []
    assert "only the built-in queries" in visitor("sql", "SELECT 1", expect=2).stderr

    path, dashboards = route(project, "sql"), (ROOT / "dashboard/queries/project.sql").read_text()
    assert server.request("POST", path, None, dashboards).status == 200
    assert server.request("POST", path, None, dashboards + "LIMIT 1").status == 401
    assert server.request("POST", path, None, dashboards, query="SELECT 1").status == 401
    assert server.request("POST", path, make_token(direct, "read"), "SELECT 1").status == 200
