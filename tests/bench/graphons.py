"""Block models and graphons, beside the peers and baselines."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import block_baseline
import goodness_baseline
import numpy as np
import pandas as pd
from estimators import against, ours, timed
from report import Benchmark, Row, Settings, with_memory
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh
from sklearn.metrics import adjusted_rand_score

PEER = """
import sys, time, numpy as np, graph_tool.all as gt
graph = gt.Graph(np.load(sys.argv[1]), directed=False)
start = time.perf_counter()
gt.minimize_blockmodel_dl(graph, state_args={"deg_corr": False})
print(time.perf_counter() - start)
"""


def planted(settings: Settings, n: int, inside: float) -> tuple[Path, list[str]]:
    """Eight blocks at mean degree 30. Returns their folder, and the flags that fit them."""
    folder = settings.scratch / "planted"
    table = 240 / n * np.where(np.eye(8), inside, (1 - inside) / 7)
    flags = f"--n={n}", f"--seed={settings.seed}", f"--output={folder}"
    ours(settings, "sample-graph", *flags, **{"model.block-model.probabilities": table})
    return folder, ["fit-block-model", f"--graph={folder}/graph.edges.npy", f"--output={folder}"]


def agreement(folder: Path) -> float:
    return adjusted_rand_score(*(np.load(folder / f"{n}.npy") for n in ("blocks", "assignments")))


def blocks(n: int, inside: float, peer: str, target: float, settings: Settings) -> Row:
    folder, command = planted(settings, n, inside)
    seconds, reply = ours(settings, *command)
    edges = folder / "graph.edges.npy"
    if peer == "SciPy":
        theirs, _ = timed(partial(block_baseline.fit, np.load(edges), n))
    else:
        python = settings.build / "conda/graph-tool-base/bin/python"
        if not python.exists():
            return Row("graph-tool is not installed; it needs micromamba", f"{target}x", False)
        theirs = float(subprocess.check_output([python, "-W", "ignore", "-c", PEER, edges]))
    row, score, least = (
        against(seconds, peer, theirs, target),
        agreement(folder),
        0.99 if inside == 0.5 else 0.82,
    )
    return Row(
        f"{row.measured}; {reply['num_blocks']} blocks, Rand index {score:.3f}",
        f"{row.target}, {least}",
        row.met and reply["num_blocks"] == 8 and round(score, 2) >= least,
    )


def million(settings: Settings) -> Row:
    folder, command = planted(settings, 10**6, 0.5)
    reply, gigabytes = with_memory(settings, *command)
    found = f"{reply['num_blocks']} blocks, Rand index {agreement(folder):.3f}"
    seconds = reply["provenance"]["compute_seconds"]
    return Row(f"{seconds:.0f} s, {gigabytes:.1f} GB; {found}", "under 4 GB", gigabytes < 4)


def blogs(settings: Settings) -> Row:
    if "GRAPHINFO_DATA_DIR" not in os.environ:
        return Row("skipped without GRAPHINFO_DATA_DIR")
    edges, pairs = (
        Path(os.environ["GRAPHINFO_DATA_DIR"], f"blogs/{n}.csv") for n in ("edges", "pairs")
    )
    flags = f"--graph={edges}", f"--pair-covariates={pairs}", f"--seed={settings.seed}"
    seconds, reply = ours(
        settings, "goodness-of-fit", *flags, "--drop-isolated-nodes", "--no-standardize"
    )
    ends, table = pd.read_csv(edges).to_numpy(), pd.read_csv(pairs).to_numpy()
    y, x = np.zeros((196, 196)), np.zeros((196, 196, 3))
    y[*ends.T] = y[*ends.T[::-1]] = 1
    x[table[:, 0], table[:, 1]] = x[table[:, 1], table[:, 0]] = table[:, 2:]
    kept = np.ix_(*[np.unique(ends)] * 2)
    theirs, value = timed(partial(goodness_baseline.log10_null, y[kept], x[kept]))
    assert max(value, reply["log10_probability_null"]) < -160
    return against(seconds, "NumPy", theirs, 10)


def thresholding(settings: Settings) -> Row:
    """Ours starts from the edge list, and SciPy from the quicker of two ready matrices."""
    rng, n = np.random.default_rng(settings.seed), 3000
    u = rng.random(n)
    upper = np.triu(rng.random((n, n)) < (1 + np.sin(5 * np.pi * (u[:, None] + u - 1) + 1)) / 2, 1)
    y = (upper | upper.T).astype(float)
    flags = "--estimator=usvt", "--edge-probabilities"
    seconds, reply = ours(settings, "estimate-graphon", *flags, graph=np.argwhere(upper))

    def route(matrix):
        values, vectors = eigsh(matrix, 8)
        kept = abs(values) >= 2.01 * np.sqrt(n * y.mean() * (1 - y.mean()))
        np.clip(vectors[:, kept] * values[kept] @ vectors[:, kept].T, 0, 1)
        return kept.sum()

    theirs, rank = min(timed(partial(route, matrix)) for matrix in (y, csr_array(y)))
    assert rank == reply["rank"]
    return against(seconds, "eigsh", theirs, 2)


def benchmarks() -> Iterator[Benchmark]:
    yield "graphons: 8 blocks, n=2000", partial(blocks, 2000, 0.5, "graph-tool", 50)
    yield "graphons: 8 blocks, n=20000", partial(blocks, 20_000, 0.5, "SciPy", 3)
    yield "graphons: 8 faint blocks, n=20000", partial(blocks, 20_000, 0.35, "SciPy", 3)
    yield "graphons: 8 blocks, n=1e6", million
    yield "graphons: goodness of fit, blogs", blogs
    yield "graphons: thresholding, n=3000", thresholding
