"""What a sweep adds, how well it fills the cores, and what it costs short calls."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import graphinfo
import numpy as np
import quitefastmst
from joblib import Parallel, delayed, parallel_config
from report import Benchmark, Row, Settings
from scipy.spatial import cKDTree
from service import server

SIZES = [2_000, 20_000, 200_000]
REPEATS = 40
GAUSSIAN = {"distribution": {"dimensions": 3}}


@contextmanager
def connected(settings: Settings) -> Iterator[tuple[graphinfo.Client, int]]:
    with server(settings) as (address, pid), graphinfo.connect(address) as client:
        yield client, pid


def cpu_seconds_of_workers(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[15]) + int(fields[16])) / 100


def tiny_points(settings: Settings) -> Row:
    """The whole wall time counts as overhead, the points' own work included."""
    fields = {"x": {"n": 10}, "estimator": "knn", "interval": False, "seed": settings.seed}
    found = []
    for points in 100_000, 1_000_000:
        with connected(settings) as (client, pid):
            start = time.perf_counter()
            job = client.sweep("entropy", vary={"k": [1, 2, 3, 4]}, repeats=points // 4, **fields)
            job.wait(progress=False)
            each = (time.perf_counter() - start) / points * 1000
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
            found.append((each, int(peak) / 1000))
    (each, memory), (_, more) = found
    return Row(
        f"{each:.4f} ms a point; server {memory:.0f} MB, and {more:.0f} MB for ten times as many",
        "under 0.2 ms, flat memory",
        each < 0.2 and more < 1.25 * memory,
    )


def peer_point(peer: str, n: int, seed: int) -> float:
    """The log of the lengths that the estimate is made from."""
    x = np.random.default_rng(seed).normal(size=(n, 3))
    if peer == "quitefastmst tree":
        return np.log((quitefastmst.mst_euclid(x)[0] ** 1.5).sum())
    if peer == "quitefastmst neighbours":
        return np.log(quitefastmst.knn_euclid(x, 5)[0][:, -1]).mean()
    tree = cKDTree(x, balanced_tree=False, compact_nodes=False)
    return np.log(tree.query(x[tree.indices], [6])[0]).mean()


def joblib_seconds(peer: str) -> float:
    """With its pool already running, and one thread in each of two processes."""
    with parallel_config("loky", inner_max_num_threads=1), Parallel(2) as pool:
        pool(delayed(peer_point)(peer, 1000, seed) for seed in range(200))
        start = time.perf_counter()
        pool(delayed(peer_point)(peer, n, seed) for n in SIZES[::-1] for seed in range(REPEATS))
        return time.perf_counter() - start


def cpu_bound(options: dict, peers: list[str], settings: Settings) -> Row:
    fields = {"x": GAUSSIAN, "interval": False, "seed": settings.seed, **options}
    with connected(settings) as (client, pid):
        start = time.perf_counter()
        job = client.sweep("entropy", vary={"x.n": SIZES}, repeats=REPEATS, **fields)
        job.wait(progress=False).to_dataframe()
        seconds = time.perf_counter() - start
        time.sleep(0.1)  # For the last worker's time to be counted.
        used = cpu_seconds_of_workers(pid) / (2 * seconds)
    theirs, peer = min((joblib_seconds(peer), peer) for peer in peers)
    return Row(
        f"{seconds:.2f} s on {used:.0%} of both cores, joblib over {peer} {theirs:.2f} s: "
        f"{theirs / seconds:.1f}x",
        "90%, 3x",
        used >= 0.9 and theirs / seconds >= 3,
    )


def calls_beside_a_sweep(settings: Settings) -> Row:
    x = np.random.default_rng(settings.seed).normal(size=(1000, 3))
    with connected(settings) as (client, _):
        job = client.sweep("entropy", x={**GAUSSIAN, "n": 100_000}, repeats=10**6)
        time.sleep(0.5)
        times = []
        for _ in range(1000):
            time.sleep(0.005)
            start = time.perf_counter()
            client.entropy(x, estimator="knn")
            times.append(1000 * (time.perf_counter() - start))
        assert job.status().finished_rows > 0
        job.delete()
    median, tail = np.percentile(times, [50, 99])
    return Row(f"median {median:.1f} ms, p99 {tail:.1f} ms", "p99 under 20 ms", tail < 20)


def benchmarks() -> Iterator[Benchmark]:
    yield "sweep: 100,000 tiny points", tiny_points
    tree = {"estimator": "mst", "kind": "renyi"}
    yield "sweep: MST entropy", partial(cpu_bound, tree, ["quitefastmst tree"])
    peers = ["quitefastmst neighbours", "cKDTree"]
    yield "sweep: kNN entropy", partial(cpu_bound, {"estimator": "knn"}, peers)
    yield "sweep: small calls meanwhile", calls_beside_a_sweep
