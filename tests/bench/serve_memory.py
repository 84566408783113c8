"""The server's resident memory, idle and over many good requests: serve_memory.py [REQUESTS]

It uses the release build and a throwaway database. Seven requests in ten read; two store a run; one checks a PR.
"""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build/benchgate"
CLIENTS = 4
STEPS = 10


def resident_megabytes(pid: int) -> float:
    line = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmRSS"))
    return int(line.split()[1]) / 1000


def request_for(number: int) -> tuple[str, str, str | None]:
    results = [
        {"benchmark": f"k{k}", "unit": "s", "better": "lower", "value": 1 + number % 7 / 1000} for k in range(10)
    ]
    body = json.dumps({"benchgate": 1, "results": results})
    if number < 100:
        return "POST", f"runs?branch=main&commit=c{number}&parent=c{number - 1}", body
    if number % 10 == 0:
        return "POST", f"checks?pr={number}&commit=head{number}&base_commit=c20", body
    if number % 10 < 3:
        return "POST", f"runs?pr={number}&commit=head{number}", body
    return "GET", "series?limit=10", None


def send(port: int, token: str, number: int) -> None:
    method, path, body = request_for(number)
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request(method, f"/api/v1/projects/bench/{path}", body, {"Authorization": f"Bearer {token}"})
    response = connection.getresponse()
    answer = response.read()
    connection.close()
    if response.status not in (200, 201):
        raise RuntimeError(f"request {number}: {response.status} {answer!r}")


def measure(server: "subprocess.Popen[str]", token: str, requests: int) -> None:
    assert server.stdout
    port = int(server.stdout.readline().rsplit(":", 1)[1])
    print(f"{'requests':>9} {'MB':>6} {'a second':>9}\n{0:9} {resident_megabytes(server.pid):6.1f}")
    step = requests // STEPS
    with ThreadPoolExecutor(CLIENTS) as pool:
        for first in range(0, requests, step):
            started = time.monotonic()
            list(pool.map(lambda number: send(port, token, number), range(first, first + step)))
            rate = step / (time.monotonic() - started)
            print(f"{first + step:9} {resident_megabytes(server.pid):6.1f} {rate:9.0f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "BENCHGATE_HOME": home, "BENCHGATE_PROJECT": "bench"}
        create = [str(PROGRAM), "token", "create", "--scope", "write"]
        token = subprocess.run(create, env=environment, capture_output=True, text=True, check=True).stdout.strip()
        serve = [str(PROGRAM), "serve", "--listen", "127.0.0.1:0", "--rate", "1000000"]
        server = subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        try:
            measure(server, token, int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
        finally:
            server.terminate()
            server.wait()
            subprocess.run([PROGRAM, "db", "stop"], env=environment, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main()
