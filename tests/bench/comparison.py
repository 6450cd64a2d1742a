"""Graph entropy, alignment and distances, beside netrd and the baselines."""

import itertools
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import comparison_baseline
import meshes
import networkx as nx
import numpy as np
import pandas as pd
from estimators import against, ours, timed
from report import Benchmark, Row, Settings, with_memory
from scipy.spatial.distance import pdist, squareform
from scipy.special import entr

SKIPPED = Row("skipped without GRAPHINFO_DATA_DIR")


def product(settings: Settings) -> Row:
    """SciPy gets the fewest steps that make it as accurate, or good to 0.1%."""
    parts = [nx.barabasi_albert_graph(1000, m, settings.seed + m) for m in (2, 3)]
    values = np.add.outer(*map(nx.laplacian_spectrum, parts)).clip(0)
    truth = np.log(1e6) - entr(values / values.sum()).sum()
    first, second = (np.array(part.edges, np.int32) for part in parts)
    nodes = np.arange(1000, dtype=np.int32)[:, None, None]
    edges = np.r_[(1000 * first + nodes).reshape(-1, 2), (second + 1000 * nodes).reshape(-1, 2)]
    flags = "graph-entropy", "--kind=von-neumann"
    seconds, reply = ours(settings, *flags, graph=edges)
    error = abs((np.log(1e6) - reply["value"]) / truth - 1)
    np.save(settings.scratch / "product.npy", edges)
    _, gigabytes = with_memory(settings, *flags, f"--graph={settings.scratch}/product.npy")
    for steps in itertools.count(3):
        if abs(comparison_baseline.shortfall(edges, 10**6, steps) / truth - 1) < max(error, 1e-3):
            break
    theirs, _ = timed(partial(comparison_baseline.shortfall, edges, 10**6, steps))
    row = against(seconds, "SciPy", theirs, 3)
    measured = f"{row.measured}; error {error:.2%}, {gigabytes:.2f} GB"
    return Row(measured, "3x, 1%", row.met and error < 0.01)


def retrieval(name: str, least: float, settings: Settings) -> Row:
    if "GRAPHINFO_DATA_DIR" not in os.environ:
        return SKIPPED
    command = "compare-graphs", f"--graphs={os.environ['GRAPHINFO_DATA_DIR']}/{name}"
    found = {
        measure: with_memory(settings, *command, f"--measure={measure}")[0]
        for measure in ("similarity", "netlsd", "entropy-gap")
    }
    measured = ", ".join(
        f"{measure} {reply['retrieval_auc']:.3f} ({reply['nearest_accuracy']:.0%})"
        for measure, reply in found.items()
    )
    return Row(measured, f"{least or ''}", found["similarity"]["retrieval_auc"] >= least)


def fresh_meshes(seed: int, settings: Settings) -> tuple[list[np.ndarray], list[str]]:
    graphs, labels = meshes.collection(seed)
    rows = np.concatenate([np.c_[np.full(len(edges), i), edges] for i, edges in enumerate(graphs)])
    path = settings.scratch / "meshes.csv"
    pd.DataFrame(rows, columns=["graph", "source", "target"]).to_csv(path, index=False)
    return graphs, ["compare-graphs", f"--graphs={path}", "--labels=" + ",".join(map(str, labels))]


def fresh_retrieval(settings: Settings) -> Row:
    scores = [
        with_memory(settings, *fresh_meshes(5 * settings.seed + i, settings)[1])[0]["retrieval_auc"]
        for i in range(5)
    ]
    return Row(f"{min(scores):.3f} to {max(scores):.3f}", "0.8", min(scores) >= 0.8)


def all_pairs(settings: Settings) -> Row:
    graphs, command = fresh_meshes(settings.seed, settings)
    theirs, _ = timed(partial(comparison_baseline.all_pairs, graphs))
    return against(ours(settings, *command)[0], "NumPy and pycpd", theirs, 5)


def netlsd(settings: Settings) -> Row:
    """netrd's signatures are found once each, which its own interface does not allow."""
    if "GRAPHINFO_DATA_DIR" not in os.environ:
        return SKIPPED
    sys.modules["ortools.linear_solver"] = Mock()  # Only another distance needs it.
    from netrd.distance import NetLSD

    folder = Path(os.environ["GRAPHINFO_DATA_DIR"], "mutag")
    ends = np.loadtxt(folder / "MUTAG_A.txt", int, delimiter=",")
    owners = np.loadtxt(folder / "MUTAG_graph_indicator.txt", int)[ends[:, 0] - 1]
    graphs = [nx.Graph(ends[owners == g].tolist()) for g in range(1, 189)]

    def route():
        peer, signatures = NetLSD(), []
        for pair in zip(graphs[::2], graphs[1::2], strict=True):
            peer.dist(*pair)
            signatures += peer.results["signatures"]
        return squareform(pdist(signatures))

    theirs, matrix = timed(route)
    flags = f"--graphs={folder}", "--measure=netlsd", f"--output={settings.scratch}/netlsd"
    seconds, _ = ours(settings, "compare-graphs", *flags)
    assert np.allclose(np.load(settings.scratch / "netlsd/matrix.npy"), matrix, atol=1e-9)
    return against(seconds, "netrd", theirs, 10)


def large_pair(settings: Settings) -> Row:
    for name, seed in ("graph", 0), ("other", 1):
        points = np.random.default_rng([settings.seed, seed]).random((5000, 2))
        np.save(settings.scratch / f"{name}.npy", meshes.triangulate(points))
    flags = [f"--{name}={settings.scratch}/{name}.npy" for name in ("graph", "other")]
    reply, gigabytes = with_memory(
        settings, "graph-mutual-information", "--correspondence=align", *flags
    )
    seconds = reply["provenance"]["compute_seconds"]
    return Row(f"{seconds:.1f} s, {gigabytes:.2f} GB", "under 1 GB", gigabytes < 1)


def benchmarks() -> Iterator[Benchmark]:
    yield "comparison: von Neumann entropy, 1e6 nodes, 5e6 edges", product
    yield "comparison: similarity, all pairs of 100 meshes", all_pairs
    yield "comparison: NetLSD, all pairs of MUTAG", netlsd
    yield "comparison: aligning unrelated meshes, n=5000", large_pair
    yield "comparison: AUC, five fresh sets of meshes", fresh_retrieval
    yield "comparison: AUC (nearest), delaunay100", partial(retrieval, "delaunay100", 0.8)
    yield "comparison: AUC (nearest), MUTAG", partial(retrieval, "mutag", 0)
