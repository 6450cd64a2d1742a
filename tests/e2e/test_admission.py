"""Limits, turns, and what one user cannot do to another."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import graphinfo
import grpc
import numpy as np
import pytest
from conftest import Stub
from grpc import StatusCode
from sweeps import ENDLESS, GAUSSIAN, until, workers_of

SMALL = {"values": [0, 1, 3]}
RUNNING, WAITING = 'calls{state="running"}', 'calls{state="waiting"}'


def sample(n, dimensions=24):
    """By default, minutes of work."""
    return {"sample": {"n": n, "distribution": {"dimensions": dimensions}}}


def length_delimited(number, body):
    size, head = len(body), [number << 3 | 2]
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + body


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


@pytest.fixture
def capped(start_server):
    return start_server(wrapper=["prlimit", "--data=1500000000"])


def test_the_real_limit_is_the_default(capped):
    assert capped.metric("memory_limit_bytes") == 0.8 * 1.5e9
    future = capped.start("SpanningTree", x=sample(30_000_000, 2), timeout=1)
    assert future.code() == StatusCode.RESOURCE_EXHAUSTED
    assert "the limit is 1.2 GB" in future.details()


@pytest.mark.parametrize(
    ("rpc", "request_bytes"),
    [
        ("Estimators/Entropy", lambda: bytes(65 << 20)),
        ("Estimators/Entropy", lambda: b"\x7b" * 10_000_000),
        ("Estimators/CompareGraphs", lambda: length_delimited(1, b"") * 30_000_000),
        ("Jobs/Submit", lambda: length_delimited(2, length_delimited(1, b"") * 30_000_000)),
    ],
    ids=["oversized", "nested", "many graphs", "many axes"],
)
def test_a_hostile_request_is_refused_within_a_second(capped, rpc, request_bytes):
    stub = Stub(capped.channel.unary_unary(f"/graphinfo.v1.{rpc}"), capped.token)
    code = stub.future(request_bytes(), timeout=1).code()
    assert code in (StatusCode.RESOURCE_EXHAUSTED, StatusCode.INVALID_ARGUMENT)
    assert capped.call("SpanningTree", x=SMALL).total_length == 3
    assert peak_megabytes(capped) < 400


@pytest.mark.parametrize("data", [b"", bytes(1 << 20)], ids=["empty", "full"])
def test_an_endless_upload_is_refused_within_a_second(capped, data):
    stub, chunk = capped.rpc("Upload")
    chunks = itertools.chain([chunk(layout={"shape": [10**6]})], itertools.repeat(chunk(data=data)))
    assert stub.future(chunks, timeout=1).code() == StatusCode.INVALID_ARGUMENT


def test_endless_headers_are_cut_off(server):
    site = urlsplit(server.site)
    with socket.create_connection((site.hostname, site.port), 5) as line:
        line.sendall(b"GET / HTTP/1.1\r\n")
        with pytest.raises(ConnectionError):
            for _ in range(100_000):
                line.sendall(b"Name: " + b"x" * 1000 + b"\r\n")
    assert server.page("/livez")[0] == 200


def test_calls_wait_for_memory(start_server):
    server = start_server("--memory-limit=1")
    first = server.start("SpanningTree", x=sample(700_000))
    admitted = until(lambda: server.metric('memory_admitted_bytes{for="calls"}'))
    assert 5e8 < admitted < 1e9
    second = server.user("bob").start("NeighborGraph", x=sample(7_000_000, 1), k=1)
    time.sleep(0.3)
    assert server.metric(WAITING) == 1
    assert server.call("SpanningTree", x=SMALL).total_length == 3
    first.cancel()
    assert second.code() == StatusCode.OK


def test_one_users_backlog_does_not_hold_up_another(start_server):
    server = start_server("--max-running=1", "--max-queued=5")
    ann, bob = server.user("ann"), server.user("bob")
    backlog = []
    for count in range(6):
        backlog.append(ann.start("SpanningTree", x=sample(600_000)))
        until(lambda count=count: server.metric(WAITING) == count and server.metric(RUNNING) == 1)
    assert "busy" in ann.start("SpanningTree", x=sample(600_000)).details()
    assert bob.call("SpanningTree", x=sample(100_000, 2), timeout=20).total_length > 0
    assert all(future.cancel() for future in backlog)


def test_one_users_jobs_do_not_hold_up_another(start_server):
    server = start_server("--workers=1", "--max-jobs=40")
    ann, bob = (graphinfo.connect(server.address, token=server.user(n).token) for n in "ab")
    jobs = [ann.sweep("entropy", **ENDLESS) for _ in range(40)]
    with pytest.raises(graphinfo.LimitExceeded, match="limit of 40 jobs"):
        ann.submit("entropy", x={"n": 100})
    assert bob.submit("entropy", x={**GAUSSIAN, "n": 100}).wait(20).result().value > 0
    jobs[0].cancel()
    ann.submit("entropy", x={"n": 100})


def test_the_quota_is_each_users_own_and_deleting_frees_it(start_server):
    server = start_server("--quota=0.012")
    ann, bob = server.user("ann"), server.user("bob")
    x = ann.upload(np.arange(1e6))
    with pytest.raises(grpc.RpcError, match="quota of 0.012 GB"):
        ann.upload(np.ones(10**6))
    assert "quota" in ann.start("SpanningTree", x=x).details()
    bob.upload(np.ones(10**6))
    ann.call("Datasets.Delete", **x)
    ann.upload(np.ones(10**6))


def test_a_job_that_fills_the_quota_fails_and_keeps_its_rows(start_server):
    server = start_server("--quota=0.01")
    client = graphinfo.connect(server.address)
    job = client.sweep("entropy", x={"n": 50}, estimator="knn", repeats=1_000_000)
    with pytest.raises(graphinfo.LimitExceeded, match="quota"):
        job.wait(60)
    assert job.status().finished_rows > 0
    job.delete()
    assert client.submit("entropy", x={"n": 100}).result().value > 0


def test_a_call_that_cannot_look_up_is_still_cancelled(server):
    """A stopped process stands for one that is inside LAPACK."""
    future = server.start("SpanningTree", x=sample(600_000))
    [worker] = until(lambda: workers_of(server))
    time.sleep(0.2)
    os.kill(worker, signal.SIGSTOP)
    future.cancel()
    until(lambda: not workers_of(server) and server.metric(RUNNING) == 0, 5)


def test_a_killed_worker_fails_its_call_alone(server):
    future = server.start("SpanningTree", x=sample(600_000))
    [worker] = until(lambda: workers_of(server))
    os.kill(worker, signal.SIGKILL)
    assert future.code() == StatusCode.RESOURCE_EXHAUSTED and "killed" in future.details()
    assert server.call("SpanningTree", x=sample(100_000, 2)).total_length > 0


def test_sigterm_lets_running_calls_finish(start_server):
    server = start_server("--grace=60")
    future = server.start("SpanningTree", x=sample(1_000_000, 2))
    [worker] = until(lambda: workers_of(server))
    os.kill(worker, signal.SIGSTOP)
    server.process.terminate()
    until(lambda: server.page("/readyz")[0] == 503)
    assert server.page("/livez")[0] == 200
    assert server.start("SpanningTree", x=SMALL).code() == StatusCode.UNAVAILABLE
    os.kill(worker, signal.SIGCONT)
    assert len(server.download(future.result().lengths.dataset_id)) == 8 * 999_999
    assert server.process.wait(20) == 0
    assert not Path(f"/proc/{worker}").exists()


def test_a_short_soak():
    subprocess.run([sys.executable, Path(__file__).with_name("soak.py"), "5"], check=True)
