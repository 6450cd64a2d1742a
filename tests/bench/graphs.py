"""Sampling graphs and propagating over them, beside the peers."""

import json
import random
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import capacity_baseline
import igraph
import networkx as nx
import numpy as np
from estimators import against, ours, timed
from report import Benchmark, Row, Settings

DEGREE = 20


def model_flags(kind: str, n: int) -> list[str]:
    if kind == "blocks":
        table = ";".join(",".join(map(str, row)) for row in block_table(n))
        return ["--model.block-model.probabilities", table]
    flags = {"distribution.family": "uniform", "distribution.dimensions": 2, "kernel": "ball"}
    return [f"--model.latent.{name}={value}" for name, value in flags.items()] + [
        f"--model.latent.width={radius(n)}"
    ]


def block_table(n: int) -> np.ndarray:
    return (0.5 + 2 * np.eye(4)) * DEGREE / n


def radius(n: int) -> float:
    return (DEGREE / np.pi / n) ** 0.5


def draw(settings: Settings, kind: str, n: int) -> tuple[float, int]:
    flags = *model_flags(kind, n), f"--n={n}", f"--seed={settings.seed}"
    seconds, reply = ours(settings, "sample-graph", *flags)
    return seconds, reply["num_edges"]


def sampling(kind: str, peer: str, target: float, settings: Settings) -> Row:
    n = 1_000_000
    random.seed(settings.seed)
    igraph.set_random_number_generator(None)  # Its own, which is quicker than Python's.
    # NetworkX's block generator is slower than its plain one.
    generate = {
        ("blocks", "igraph"): lambda: igraph.Graph.SBM(
            block_table(n).tolist(), [n // 4] * 4
        ).ecount(),
        ("ball", "igraph"): lambda: igraph.Graph.GRG(n, radius(n)).ecount(),
        ("blocks", "NetworkX"): lambda: nx.fast_gnp_random_graph(n, DEGREE / n).size(),
        ("ball", "NetworkX"): lambda: nx.random_geometric_graph(n, radius(n)).size(),
    }[kind, peer]
    seconds, edges = draw(settings, kind, n)
    theirs, their_edges = timed(generate)
    assert abs(edges / their_edges - 1) < 0.01, (edges, their_edges)
    return against(seconds, peer, theirs, target)


def sampling_growth(kind: str, settings: Settings) -> Row:
    small, large = (draw(settings, kind, n)[0] for n in (500_000, 5_000_000))
    ratio = large / small
    return Row(f"{small:.2f} s, then {large:.2f} s: {ratio:.1f}x", "at most 13x", ratio <= 13)


def large_graph(settings: Settings) -> dict[str, np.ndarray]:
    rng, n = np.random.default_rng(settings.seed), 1_000_000
    ends = np.sort(rng.integers(0, n, (10 * n, 2)))
    pairs = rng.permutation(np.unique(ends[ends[:, 0] < ends[:, 1]] @ [n, 1]))
    return {"graph": np.c_[pairs // n, pairs % n], "signal": rng.standard_normal((n, 64), "f4")}


def propagation(settings: Settings) -> Row:
    """A product takes a tenth of what ten more of them add to a call."""
    python = settings.build / "conda/pytorch-cpu/bin/python"
    if not python.exists():
        return Row("torch is not installed; it needs micromamba", "2x", False)
    arrays = large_graph(settings)
    paths = [settings.scratch / f"{name}.npy" for name in (*arrays, "theirs")]
    for path, array in zip(paths, arrays.values(), strict=False):
        np.save(path, array)
    peer = Path(__file__).with_name("torch_product.py")
    building, theirs = map(float, subprocess.check_output([python, peer, *paths]).split())
    command = "filter-signal", "--filter.operator=gcn", "--filter.coefficients"
    eleven, _ = ours(settings, *command, "0," * 11 + "1", **arrays)
    one, _ = ours(settings, *command, "0,1", "--output", settings.scratch / "out", **arrays)
    result = np.load(settings.scratch / "out/signal.npy", "r")[:1000]
    np.testing.assert_allclose(result, np.load(paths[-1]), atol=1e-5)
    row = against((eleven - one) / 10, "torch", theirs, 2)
    whole = f"; from the edge list {one:.2f} s, torch {building + theirs:.2f} s"
    return Row(row.measured + whole, row.target, row.met)


def capacity(settings: Settings) -> Row:
    """The baseline does the plug-in test only."""
    shares, tables = (
        np.full(2, 0.5),
        np.array([[[0.6, 0.2], [0.2, 0.4]], [[0.58, 0.2], [0.2, 0.42]]]),
    )
    models = {f"model{i}.block-model.probabilities": table for i, table in enumerate(tables)}
    flags = "--n=2000", "--depths=1..30", f"--seed={settings.seed}"
    seconds, reply = ours(settings, "gcn-capacity", *flags, **models)
    theirs, accuracy = timed(
        partial(capacity_baseline.accuracy, shares, tables, 2000, 100, 30, settings.seed)
    )
    np.testing.assert_allclose(reply["accuracy"]["values"], accuracy, atol=0.12)
    return against(seconds, "NumPy", theirs, 10)


def depth_profile(settings: Settings) -> Row:
    command = ["/usr/bin/time", "-f%M", settings.build / "bin/graphinfo", "depth-profile", "--json"]
    flags = [flag.replace("--model", "--graph.model") for flag in model_flags("blocks", 10**6)]
    run = subprocess.run([*command, *flags, "--graph.n=1000000"], capture_output=True, check=True)
    seconds = json.loads(run.stdout)["provenance"]["compute_seconds"]
    gigabytes = int(run.stderr.split()[-1]) / 1e6
    return Row(f"{seconds:.1f} s, {gigabytes:.2f} GB", "under 2 GB", gigabytes < 2)


def benchmarks() -> Iterator[Benchmark]:
    for kind in "blocks", "ball":
        for peer, target in ("igraph", 2), ("NetworkX", 10):
            yield f"graphs: sample 1e7 edges, {kind}, {peer}", partial(sampling, kind, peer, target)
        yield f"graphs: sample 5e6 and 5e7 edges, {kind}", partial(sampling_growth, kind)
    yield "graphs: propagate 64 features, 1e6 nodes, 1e7 edges", propagation
    yield "graphs: capacity, n=2000, 100 graphs a model, 30 depths", capacity
    yield "graphs: depth profile, 1e6 nodes, 1e7 edges", depth_profile
