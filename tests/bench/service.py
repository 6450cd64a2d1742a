"""What the transport adds, and how soon it lets go."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from clouds import cloud
from report import Benchmark, Row, Settings


@contextmanager
def server(settings: Settings) -> Iterator[tuple[str, int]]:
    command = [settings.build / "bin/graphinfo-server", "--listen", "127.0.0.1:0", "--threads", "2"]
    with (
        TemporaryDirectory(dir=settings.scratch) as state,
        (settings.scratch / "server.log").open("w") as log,
        subprocess.Popen(
            [*command, "--state-dir", state],
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process,
    ):
        try:
            address = process.stdout.readline().split()[-1]
            os.environ["GRAPHINFO_TOKEN"] = Path(state, "token").read_text().strip()
            yield address, process.pid
        finally:
            process.terminate()


def milliseconds(task: str, settings: Settings) -> list[float]:
    with server(settings) as (address, pid):
        command = [settings.build / "bench/time_service", address, str(pid), task]
        return [1000 * float(word) for word in subprocess.check_output(command).split()]


def empty_call(settings: Settings) -> Row:
    median, tail = milliseconds("empty", settings)
    return Row(f"median {median:.3f} ms, p99 {tail:.2f} ms", "under 0.3 ms", median < 0.3)


def throughput(settings: Settings) -> Row:
    rate, value = (number / 1000 for number in milliseconds("throughput", settings))
    command = [sys.executable, Path(__file__).with_name("scipy_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        timer = [settings.build / "bench/time_service", peer.stdout.readline().strip()]
        theirs, answer = map(float, subprocess.check_output([*timer, "0", "throughput"]).split())
    assert abs(value - answer) < 1e-6
    measured = f"{rate:.0f} a second, Python and SciPy {theirs:.0f}: {rate / theirs:.1f}x"
    return Row(measured, "3000, 5x", rate >= max(3000, 5 * theirs))


def beside_long_calls(settings: Settings) -> Row:
    median, tail = milliseconds("beside", settings)
    return Row(f"median {median:.2f} ms, p99 {tail:.1f} ms", "p99 under 20 ms", tail < 20)


def cancel(task: str, settings: Settings) -> Row:
    [longest] = milliseconds(task, settings)
    return Row(f"idle after at most {longest:.0f} ms", "under 100 ms", longest < 100)


def through_the_cli(method: str, n: int, settings: Settings) -> Row:
    """Reading the file included; the core's own time is in the response."""
    path = settings.scratch / "x.npy"
    np.save(path, cloud("gaussian", n, 3, settings.seed))
    command = [settings.build / "bin/graphinfo", method, "--x", path, "--json"]

    def best(*flags: str) -> tuple[float, float]:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            reply = subprocess.check_output([*command, *flags], stderr=subprocess.DEVNULL)
            wall = time.perf_counter() - start
            times.append((wall, json.loads(reply)["provenance"]["compute_seconds"]))
        return min(times)

    with server(settings) as (address, _):
        (embedded, core), (remote, _) = best(), best("--server", address)
    return Row(f"computing {core:.3f} s, embedded {embedded:.3f} s, by gRPC {remote:.3f} s")


def benchmarks() -> Iterator[Benchmark]:
    yield "service: empty call from C++", empty_call
    yield "service: small entropy calls", throughput
    yield "service: the same beside two long calls", beside_long_calls
    for task in ("knn", "mst", "entropy", "mutual-information", "kl", "two-sample-test", "lapack"):
        yield f"service: cancel {task}", partial(cancel, task)
    for method in ("neighbor-graph", "spanning-tree"):
        for power in (3, 6):
            yield f"cli: {method} n=1e{power} d=3", partial(through_the_cli, method, 10**power)
