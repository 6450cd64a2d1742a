"""Shortest paths and fast marching, beside SciPy, eikonalfm and scikit-fmm."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial

import eikonalfm
import graphinfo
import numpy as np
import skfmm
from clouds import cloud
from estimators import against, ours, timed
from report import Benchmark, Row, Settings
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree


def local(settings: Settings) -> graphinfo.Client:
    return graphinfo.local(program=settings.build / "bin/graphinfo-server", threads=2)


def peak_bytes(settings: Settings, method: str, *flags: str, **arrays: np.ndarray) -> float:
    """Of the whole command, its input included."""
    command = ["time", "-f", "%M", settings.build / "bin/graphinfo", method, *flags]
    for name, array in arrays.items():
        np.save(settings.scratch / f"{name}.npy", array)
        command += [f"--{name}", settings.scratch / f"{name}.npy"]
    return 1024 * float(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1])


def sixteen_neighbours(x: np.ndarray, gamma: float) -> np.ndarray:
    tree = cKDTree(x, balanced_tree=False, compact_nodes=False)
    ordered = x[tree.indices]  # For the cache, here and in the search.
    lengths, rows = cKDTree(ordered, balanced_tree=False).query(ordered, range(2, 18), workers=2)
    starts = np.arange(0, rows.size + 1, 16)
    graph = csr_array((lengths.ravel() ** gamma, rows.ravel(), starts), (len(x), len(x)))
    return dijkstra(graph, directed=False, indices=int(tree.indices.argmin()))


def all_distances(
    shape: str, n: int, d: int, gamma: float, target: float, settings: Settings
) -> Row:
    x = cloud(shape, n, d, settings.seed)
    seconds, _ = ours(settings, "shortest-path", "--source=0", f"--gamma={gamma}", x=x)
    theirs, _ = timed(partial(sixteen_neighbours, x, gamma))
    row = against(seconds, "SciPy's inexact route", theirs, target)
    return row if target else Row(row.measured)


def growth(settings: Settings) -> Row:
    found = []
    for n in 500_000, 5_000_000:
        x = cloud("gaussian", n, 3, settings.seed)
        seconds, _ = ours(settings, "shortest-path", "--source=0", x=x)
        found.append((seconds, peak_bytes(settings, "shortest-path", "--source=0", x=x) / n))
    text = "; ".join(f"{seconds:.2f} s, {size:.0f} bytes a point" for seconds, size in found)
    return Row(text, "linear memory", found[1][1] <= found[0][1])


def near_target(settings: Settings) -> Row:
    x = cloud("gaussian", 500_000, 3, settings.seed)
    near = np.linalg.norm(x - x[0], axis=1).argsort()[1000]
    every, _ = ours(settings, "shortest-path", "--source=0", x=x)
    one, _ = ours(settings, "shortest-path", "--source=0", f"--targets={near}", x=x)
    return Row(f"{one:.2f} s, all distances {every:.2f} s", "less", one < every)


def peer_times(
    speed: np.ndarray, source: tuple, spacing: float, factored: bool, order: int = 2
) -> np.ndarray:
    steps = (spacing,) * speed.ndim
    march = eikonalfm.factored_fast_marching if factored else eikonalfm.fast_marching
    try:
        return march(speed, source, steps, order)
    except RuntimeError:  # "Negative discriminant", at high contrast.
        return np.full(speed.shape, np.nan)


def race(speed: np.ndarray, spacing: float, factored: bool, settings: Settings):
    """Each side's seconds and times, from the middle node. The peer's exclude its factor."""
    node = (len(speed) // 2,) * speed.ndim
    source = [spacing * index for index in node]
    with local(settings) as client:
        options = {"sources": source, "spacing": spacing, "factored": factored}
        runs = [client.eikonal(speed, **options) for _ in range(3 if speed.size > 5e5 else 9)]
    seconds = min(run.provenance.compute_seconds for run in runs)
    theirs, times = timed(partial(peer_times, speed, node, spacing, factored))
    if factored:
        times = times * eikonalfm.distance(speed.shape, (spacing,) * speed.ndim, node, "ij")
    return seconds, runs[0].travel_time, theirs, times


def gradient(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    """The speed 1 + x on the unit cube, and the true times."""
    axes = np.meshgrid(*[np.linspace(0, 1, n)] * d, indexing="ij")
    middle = n // 2 / (n - 1)
    speed = 1 + axes[0]
    squares = sum((axis - middle) ** 2 for axis in axes)
    return speed, 2 * np.arcsinh(np.sqrt(squares / (4 * speed * (1 + middle))))


def smooth(n: int, d: int, factored: bool, settings: Settings) -> Row:
    speed, truth = gradient(n, d)
    seconds, times, theirs, other = race(speed, 1 / (n - 1), factored, settings)
    error, peer_error = (np.abs(found - truth).max() for found in (times, other))
    row = against(seconds, "eikonalfm", theirs, 2.2 if speed.size >= 1e6 else 1.5)
    met = row.met and error <= 1.02 * peer_error
    return Row(f"{row.measured}; errors {error:.2g} and {peer_error:.2g}", row.target, met)


def accuracy(settings: Settings) -> Row:
    errors = []
    with local(settings) as client:
        for n in 125, 250, 500, 1000:
            speed, truth = gradient(n, 2)
            found = client.eikonal(speed, sources=[n // 2 / (n - 1)] * 2, spacing=1 / (n - 1))
            gap = np.abs(found.travel_time - truth)
            errors.append([gap.max(), np.sqrt(np.mean(gap**2))])
    largest, rms = -np.polyfit(range(4), np.log2(errors), 1)[0]
    ratio = np.abs(skfmm.travel_time(truth, speed, 1 / 999) - truth).max() / errors[-1][0]
    return Row(
        f"order {largest:.2f} (RMS {rms:.2f}); {ratio:.0f}x below scikit-fmm at 1000 by 1000",
        "1.4, 100x",
        largest >= 1.4 and ratio >= 100,
    )


def rough_speed(kind: str, n: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    if kind == "noise":
        return np.exp(1.5 * rng.normal(size=(n, n)))
    if kind == "layers":
        return np.tile(np.exp(rng.normal(size=n)).repeat(5)[:n], (n, 1))
    return np.kron(np.where(rng.random((n, n)) < 0.45, 1e-6, 1), np.ones((4, 4)))[:n, :n].copy()


def rough(kind: str, settings: Settings) -> Row:
    """Beside the peer's fastest mode that works. The reference is scikit-fmm, on split cells."""
    speed = rough_speed(kind, 1000, settings.seed)
    seconds, times, _, _ = race(speed, 1.0, True, settings)
    runs = [
        timed(partial(peer_times, speed, (500, 500), 1.0, f, o)) for f in (0, 1) for o in (1, 2)
    ]
    theirs = min(took for took, found in runs if not np.isnan(found).any())
    bounded = (times * speed.max() >= np.hypot(*np.indices(speed.shape) - 500) * (1 - 1e-12)).all()

    coarse = rough_speed(kind, 61, settings.seed)

    def split(count: int) -> np.ndarray:
        return np.kron(coarse, np.ones((count, count)))

    start = np.ones((61 * 45,) * 2)
    start[61 * 45 // 2, 61 * 45 // 2] = 0
    order = 1 if "contrast" in kind else 2  # There its second order gives NaN.
    reference = skfmm.travel_time(start, split(45), 1 / 45, order=order)[22::45, 22::45]
    gaps = []
    for count in 1, 3, 9:
        found = race(split(count), 1 / count, True, settings)[1::2]
        nodes = np.s_[count // 2 :: count, count // 2 :: count]
        gaps.append([np.abs(f[nodes] - reference).mean() / reference.mean() for f in found])
    own, other = (
        ", ".join(f"{gap:.1%}".replace("nan%", "fails") for gap in side)
        for side in np.transpose(gaps)
    )
    row = against(seconds, "eikonalfm", theirs, 1)
    return Row(
        f"{row.measured}; mean error at 1, 3 and 9 splits {own}, its factored {other}",
        "1x, bounded, converging",
        row.met and bounded and gaps[2][0] < gaps[0][0] / 2,
    )


def memory(n: int, d: int, settings: Settings) -> Row:
    flags = "--sources=" + ",".join(["1"] * d)
    small, large = (peak_bytes(settings, "eikonal", flags, speed=gradient(m, d)[0]) for m in (3, n))
    each = (large - small) / n**d
    return Row(f"{each:.1f} bytes a cell, with input and output", "under 40", each < 40)


def independent(settings: Settings) -> Row:
    speed = gradient(700, 2)[0]
    sources = np.random.default_rng(settings.seed).uniform(0, 699, (8, 2))
    cores = sorted(os.sched_getaffinity(0))
    seconds = []
    for allowed in cores[:1], cores:
        os.sched_setaffinity(0, allowed)
        seconds.append(ours(settings, "eikonal", "--independent", speed=speed, sources=sources)[0])
    one, two = seconds
    return Row(f"{one:.2f} s on one thread, {two:.2f} s on two", "1.6x", one / two >= 1.6)


def benchmarks() -> Iterator[Benchmark]:
    for shape, n, d, gamma, target in [
        ("gaussian", 500_000, 2, 2, 3),
        ("gaussian", 500_000, 3, 2, 3),
        ("clusters", 500_000, 3, 3, 0),
        ("cauchy", 500_000, 2, 1.5, 0),
        ("gaussian", 100_000, 5, 2, 0),
    ]:
        name = f"path: {shape} n={n:,} d={d} gamma={gamma}"
        yield name, partial(all_distances, shape, n, d, gamma, target)
    yield "path: n=500,000 and ten times that", growth
    yield "path: a near target", near_target
    yield "eikonal: error in a speed gradient", accuracy
    for n, d in (70_000, 1), (265, 2), (41, 3), (16, 4), (1000, 2), (2000, 2), (128, 3), (16, 5):
        for factored in False, True:
            name = f"eikonal: {n}^{d} {'factored' if factored else 'plain'}"
            yield name, partial(smooth, n, d, factored)
    for kind in "noise", "layers", "1e6 contrast":
        yield f"eikonal: 1000^2 {kind}", partial(rough, kind)
    for n, d in (2000, 2), (150, 3):
        yield f"eikonal: memory {n}^{d}", partial(memory, n, d)
    yield "eikonal: 8 independent sources", independent
