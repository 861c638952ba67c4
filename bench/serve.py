"""Measure the HTTP server with no model: requests a second from many clients, and small requests beside slow ones."""

import argparse
import contextlib
import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from loky import cpu_count

from bench.casefiles import Case, read_cases

PROJECT = Path(__file__).parent.parent
SMALL = json.dumps({"initial_code": "a = 1\nb = 2\n", "edit_snippet": "a = 1\nb = 3\n"}).encode()
_WARM_UP = 0.1  # of the cases, the shortest: they load the grammars
_WINDOW = 5  # seconds of small requests, and the longest that one is waited for


class Timed(NamedTuple):
    status: int | None  # None if the client gave up
    seconds: float


@contextlib.contextmanager
def serving(checkout: Path) -> Iterator[int]:
    """Its port."""
    main = "from applier.cli.main import main; main()"
    line = [sys.executable, "-c", main, "serve", "--port", "0", "--engine", "structure"]
    with subprocess.Popen(line, cwd=checkout, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            if not (port := re.search(r":(\d+)/v1", said := server.stderr.readline())):
                sys.exit(said + server.stderr.read())
            threading.Thread(target=sys.stderr.writelines, args=(server.stderr,), daemon=True).start()
            yield int(port[1])
        finally:
            server.kill()


def post(port: int, body: bytes, timeout: float | None = None) -> Timed:
    started, status = time.perf_counter(), None
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
    with contextlib.closing(connection), contextlib.suppress(TimeoutError, ConnectionError):
        connection.request("POST", "/v1/code/apply", body)
        response = connection.getresponse()
        response.read()
        status = response.status
    return Timed(status, time.perf_counter() - started)


def body_of(case: Case, *, with_path: bool) -> bytes:
    fields = {"initial_code": case["original"], "edit_snippet": case["snippet"], "instruction": case["instruction"]}
    return json.dumps(fields | ({"path": case["path"]} if with_path else {})).encode()


def slow_body(entries: int = 3000) -> bytes:
    """A whole file of similar lines, with every tenth version raised."""

    def listing(raised: int) -> str:
        rows = (
            f"  <item>\n    <group>g{at % 7}</group>\n    <name>n{at}</name>\n"
            f"    <version>{at % 5}.{raised * (at % 10 == 3)}</version>\n  </item>\n"
            for at in range(entries)
        )
        return f"<items>\n{''.join(rows)}</items>\n"

    return json.dumps({"initial_code": listing(0), "edit_snippet": listing(9), "path": "items.xml"}).encode()


def described(answers: list[Timed]) -> str:
    times = sorted(own.seconds * 1000 for own in answers)
    statuses = Counter(str(own.status or "unanswered") for own in answers)
    counts = ", ".join(f"{status}: {count}" for status, count in sorted(statuses.items()))
    return (
        f"median {statistics.median(times):.1f} ms, 99th percentile {times[len(times) * 99 // 100]:.1f} ms ({counts})"
    )


def throughput(checkout: Path, bodies: list[bytes], clients: int) -> float:
    """Each server gets the same requests in the same order. A refusal is an answer too."""
    with serving(checkout) as port, ThreadPoolExecutor(clients) as pool:
        list(pool.map(lambda body: post(port, body), sorted(bodies, key=len)[: int(len(bodies) * _WARM_UP)]))
        started = time.perf_counter()
        answers = list(pool.map(lambda body: post(port, body), bodies))
        rate = sum(own.status in (200, 422) for own in answers) / (time.perf_counter() - started)
    print(f"  {clients} clients: {rate:.1f} requests a second; {described(answers)}", flush=True)
    return rate


def small_beside_slow(checkout: Path, slow_clients: int) -> None:
    slow, over = slow_body(), threading.Event()

    def keep_busy(port: int) -> None:
        while not over.is_set():
            post(port, slow)

    with ThreadPoolExecutor(slow_clients or 1) as pool, serving(checkout) as port:
        post(port, SMALL)
        try:
            for _ in range(slow_clients):
                pool.submit(keep_busy, port)
            time.sleep(0.2)
            answers, end = list[Timed](), time.perf_counter() + _WINDOW
            while time.perf_counter() < end:
                answers.append(post(port, SMALL, _WINDOW))
                time.sleep(0.02)
        finally:
            over.set()
    print(f"  a two-line edit beside {slow_clients} slow requests: {described(answers)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.serve", description=__doc__)
    parser.add_argument("cases", type=Path, help="JSON lines, as `python -m bench.real` prints them")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="another version, to measure the same way")
    parser.add_argument("--clients", type=int, default=32, metavar="N")
    parser.add_argument("--sample", type=int, metavar="N", help="so many of the cases, and not all")
    parser.add_argument("--paths", action="store_true", help="name each file, which Morph's clients do not")
    args = parser.parse_args()
    bodies = [body_of(case, with_path=args.paths) for case in read_cases(args.cases)]
    random.Random(0).shuffle(bodies)
    rates = []
    for checkout in filter(None, (PROJECT, args.against)):
        print(f"{checkout}, on {cpu_count()} cores", flush=True)
        rates.append(throughput(checkout, bodies[: args.sample], args.clients))
        for slow_clients in (0, cpu_count(), 2 * cpu_count()):
            small_beside_slow(checkout, slow_clients)
    if args.against:
        print(f"{rates[0] / rates[1]:.1f} times the requests a second of {args.against}")


if __name__ == "__main__":
    main()
