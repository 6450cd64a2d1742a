"""64 clients of 8 users call, upload, cancel and err at random. Every answer is checked."""

import argparse
import collections
import os
import random
import re
import sys
import tempfile
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import graphinfo
import grpc
import numpy as np
from conftest import Server
from sweeps import ENDLESS, until, workers_of
from workloads import WORKLOADS

CLIENTS = 64


def numbers_of(result):
    """Its numbers and arrays, as bytes."""
    values = (getattr(result, name) for name in type(result).__annotations__)
    return [np.asarray(v).tobytes() for v in values if isinstance(v, float | int | np.ndarray)]


class Visitor:
    def __init__(self, user, seed, expected):
        self.user = user
        self.random = random.Random(seed)
        self.expected = expected
        self.client = graphinfo.connect(user.address, token=user.token, timeout=300)

    def call(self):
        method, fields, answer = self.random.choice(self.expected)
        assert numbers_of(getattr(self.client, method)(**fields)) == answer, method

    def small_call(self):
        x = [self.random.random() for _ in range(50)]
        assert np.isclose(self.client.spanning_tree(x).total_length, max(x) - min(x))

    def job(self):
        method, fields, answer = self.random.choice(self.expected)
        job = self.client.submit(method, **fields)
        assert numbers_of(job.wait(600).result()) == answer, method
        job.delete()

    def cancelled_job(self):
        job = self.client.sweep("entropy", **ENDLESS)
        time.sleep(self.random.random() / 10)
        job.cancel().delete()

    def upload(self):
        values = np.arange(self.random.randrange(1, 400_000)) + self.random.random()
        stored = self.user.upload(values)
        assert self.user.download(stored["dataset_id"]) == values.tobytes()
        self.user.call("Datasets.Delete", **stored)

    def broken_upload(self):
        stub, chunk = self.user.rpc("Upload")
        go_on = threading.Event()

        def chunks():
            yield chunk(layout={"shape": [10**6]}, data=bytes(80_000))
            go_on.wait()

        future = stub.future(chunks())
        time.sleep(self.random.random() / 20)
        assert future.cancel()
        go_on.set()

    def cancelled_call(self):
        slow = {"sample": {"n": 60_000, "distribution": {"dimensions": 30}}}
        future = self.user.start("SpanningTree", x=slow, timeout=self.random.random() / 5)
        assert future.code() in (grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED)

    def bad_request(self):
        future = self.user.start("Entropy", x={"values": [np.nan] * 9}, timeout=300)
        assert future.code() == grpc.StatusCode.INVALID_ARGUMENT
        future = self.user.with_token("gi_0").start("Entropy", timeout=300)
        assert future.code() == grpc.StatusCode.UNAUTHENTICATED

    def page(self):
        assert self.user.page(self.random.choice(["/status.json", "/metrics"]))[0] == 200

    def run(self, end):
        actions = [self.call] * 5 + [self.small_call] * 10 + [self.job, self.cancelled_job]
        actions += [
            self.upload,
            self.broken_upload,
            self.cancelled_call,
            self.bad_request,
            self.page,
        ]
        done = collections.Counter()
        with self.client:
            while time.monotonic() < end:
                action = self.random.choice(actions)
                action()
                done[action.__name__] += 1
        return done


def held(server):
    """Megabytes, threads and open files."""
    process = Path(f"/proc/{server.process.pid}")
    status = (process / "status").read_text()
    kilobytes, threads = (
        int(re.search(rf"{k}:\s*(\d+)", status)[1]) for k in ("RssAnon", "Threads")
    )
    # Up to 8 workers rest between calls, each with a socket and a log.
    files = len(os.listdir(process / "fd")) - 2 * len(workers_of(server))
    return round(kilobytes / 1000), threads, files


def soak(server, seconds, expected):
    """Returns what the server held at rest after each of five rounds."""
    users = [server.user(f"user{i}") for i in range(8)]
    done = collections.Counter()
    rests = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        for turn in range(5):
            end = time.monotonic() + seconds / 5
            visitors = [Visitor(users[i % 8], CLIENTS * turn + i, expected) for i in range(CLIENTS)]
            done += sum(pool.map(Visitor.run, visitors, [end] * CLIENTS), collections.Counter())
            until(lambda: server.metric('calls{state="running"}') + server.metric("jobs") == 0)
            until(lambda: not any((server.state / "work").iterdir()))
            until(lambda: not any((server.state / "datasets/.partial").iterdir()))
            time.sleep(0.3)
            rests.append(held(server))
            print("at rest: {} MB, {} threads, {} files".format(*rests[-1]), flush=True)
    print(done.total(), "actions:", dict(done))
    return rests


def check(scratch, seconds, sanitized):
    with graphinfo.local() as quiet:
        requests = [(m, w.fields(quiet, max(w.usual // 20, 2))) for m, w in WORKLOADS.items()]
        expected = [(m, f, numbers_of(getattr(quiet, m)(**f))) for m, f in requests]
    assert all(answer for *_, answer in expected)
    # A worker's limit must leave room for a sanitizer's shadow memory.
    server = Server(scratch, *["--memory-limit=1e6"] * sanitized)
    try:
        _, first, *_, last = soak(server, seconds, expected)
    finally:
        status = server.stop()
    assert status == 0
    assert not [entry for entry in server.entries() if entry["level"] == "error"]
    # A sanitizer keeps freed memory aside, and gRPC's timers start and end a few threads.
    assert sanitized or last[0] <= 1.1 * first[0] + 20, "memory grows"
    assert last[1] <= first[1] + 3 and last[2] <= first[2] + 3, "threads or files leak"


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--sanitized", help="the folder of a server that has a sanitizer")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", graphinfo.GraphinfoWarning)

    if arguments.sanitized:
        os.environ["PATH"] = arguments.sanitized + os.pathsep + os.environ["PATH"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GRAPHINFO_STATE_DIR"] = f"{scratch}/unused"
        for kind in "ASAN", "UBSAN", "TSAN":
            os.environ[f"{kind}_OPTIONS"] = f"log_path={scratch}/finding:print_stacktrace=1"
        # What gRPC and oneTBB themselves touch is theirs to guard.
        os.environ["TSAN_OPTIONS"] += ":ignore_noninstrumented_modules=1"
        try:
            check(Path(scratch), arguments.seconds, bool(arguments.sanitized))
        finally:
            findings = [path.read_text() for path in Path(scratch).glob("finding*")]
            print(*findings, sep="\n", end="", file=sys.stderr)
    assert not findings


if __name__ == "__main__":
    main()
