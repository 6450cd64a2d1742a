"""The neighbour and spanning-tree kernels beside their peers, on two threads."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from clouds import cloud
from report import Benchmark, Row, Settings

# A peer that needs longer than this is reported as at least this slow.
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Case:
    task: str
    shape: str
    n: int
    d: int
    k: int
    target: float = 2

    def __str__(self) -> str:
        k = f" k={self.k}" if self.task == "knn" else ""
        return f"{self.task}{k} {self.shape} n={self.n:.0e} d={self.d}".replace("e+0", "e")

    def peers(self) -> list[str]:
        if self.task == "mst":
            return ["quitefastmst"]
        trees = self.d <= 10 or self.shape in ("sheet", "clusters")
        return (
            ["quitefastmst"]
            + (["nanoflann", "scipy"] if trees else [])
            + (["faiss"] if self.d >= 10 and self.n <= 100_000 else [])
        )


HEADLINE = [
    Case("knn", "gaussian", 1_000_000, 2, 5, 2.5),
    Case("knn", "gaussian", 1_000_000, 3, 5, 2.5),
    Case("knn", "gaussian", 100_000, 5, 5, 2.5),
    Case("knn", "gaussian", 1_000_000, 3, 20, 2),
    Case("knn", "gaussian", 100_000, 10, 5, 8),
    Case("knn", "gaussian", 30_000, 50, 5, 3),
    Case("mst", "gaussian", 1_000_000, 2, 1, 2),
    Case("mst", "gaussian", 1_000_000, 3, 1, 2),
    Case("mst", "gaussian", 100_000, 5, 1, 2),
    Case("mst", "gaussian", 100_000, 10, 1, 8),
    Case("mst", "gaussian", 30_000, 50, 1, 8),
]
OTHER_CLOUDS = [
    ("gaussian", 500_000, 4),
    ("gaussian", 100_000, 7),
    ("gaussian", 30_000, 16),
    ("gaussian", 20_000, 100),
    ("clusters", 1_000_000, 3),
    ("clusters", 30_000, 50),
    ("cauchy", 1_000_000, 3),
    ("cauchy", 100_000, 10),
    ("sheet", 200_000, 20),
    ("offset", 1_000_000, 3),
    ("rounded", 1_000_000, 3),
    ("identical", 1_000_000, 3),
]
CASES = HEADLINE + [
    Case(task, *shape, k) for task, k in (("knn", 5), ("mst", 1)) for shape in OTHER_CLOUDS
]


@dataclass(frozen=True)
class Timing:
    seconds: float
    checksum: float | None  # None if it did not finish.


def command(settings: Settings, program: str, case: Case) -> list[str]:
    path = settings.scratch / f"{case.shape}-{case.n}-{case.d}"
    if not path.exists():
        cloud(case.shape, case.n, case.d, settings.seed).tofile(path)
    arguments = [case.task, str(path), str(case.d), str(case.k)]
    if program in ("kernels", "nanoflann"):
        return [str(settings.build / "bench" / f"time_{program}"), *arguments]
    return [sys.executable, str(Path(__file__).with_name("peers.py")), program, *arguments]


def measure(settings: Settings, program: str, case: Case) -> Timing:
    try:
        output = subprocess.check_output(
            command(settings, program, case),
            env=os.environ | {"OMP_NUM_THREADS": "2"},
            timeout=PATIENCE_SECONDS + 5,
        )
    except subprocess.TimeoutExpired:
        return Timing(PATIENCE_SECONDS, None)
    return Timing(*map(float, output.split()))


def race(case: Case, settings: Settings) -> Row:
    ours = measure(settings, "kernels", case)
    peers = {name: measure(settings, name, case) for name in case.peers()}
    for name, peer in peers.items():
        # faiss works in single precision, so it races without being exact.
        if name != "faiss" and peer.checksum is not None:
            assert math.isclose(ours.checksum, peer.checksum, rel_tol=1e-9), (name, ours, peer)
    name, best = min(peers.items(), key=lambda peer: peer[1].seconds)
    ratio = best.seconds / ours.seconds
    over = ">" if best.checksum is None else ""
    return Row(
        f"{ours.seconds:.3f} s, {name} {over}{best.seconds:.3f} s: {over}{ratio:.1f}x",
        f"{case.target}x",
        ratio >= case.target,
    )


def five_trees(settings: Settings) -> Row:
    one, five = (
        measure(settings, "kernels", Case("mst", "gaussian", 1_000_000, 3, trees)).seconds
        for trees in (1, 5)
    )
    return Row(f"{five:.3f} s: {five / one:.1f} MSTs", "under 10", five < 10 * one)


def peak_memory(settings: Settings) -> Row:
    arguments = command(settings, "kernels", Case("mst", "gaussian", 10_000_000, 3, 1))
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        seconds = float(process.stdout.read().split()[0])
        gigabytes = os.wait4(process.pid, 0)[2].ru_maxrss * 1024 / 1e9
    return Row(f"{seconds:.2f} s, peak {gigabytes:.2f} GB", "under 2 GB", gigabytes < 2)


def benchmarks() -> Iterator[Benchmark]:
    for case in CASES:
        yield str(case), partial(race, case)
    yield "5-mst gaussian n=1e6 d=3", five_trees
    yield "mst memory n=1e7 d=3", peak_memory
