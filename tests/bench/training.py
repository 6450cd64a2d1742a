"""Training, beside PyTorch Geometric and plain torch. Our times include all the validation."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from comparison import SKIPPED
from estimators import against, ours
from report import Benchmark, Row, Settings, with_memory
from scipy.io import mmread

NO_TORCH = Row("PyTorch is not installed; it needs micromamba", met=False)


def folder_of(name: str) -> Path | None:
    root = os.environ.get("GRAPHINFO_DATA_DIR")
    return Path(root, name) if root else None


def in_torch(settings: Settings, case: str, **arrays: np.ndarray) -> tuple[float, float] | None:
    """Seconds and peak gigabytes."""
    python = settings.build / "conda/pytorch-cpu/bin/python"
    if not python.exists():
        return None
    np.savez(settings.scratch / "torch.npz", **arrays)
    script = Path(__file__).with_name("torch_training.py")
    command = "/usr/bin/time", "-f%M", python, script, case, settings.scratch / "torch.npz"
    run = subprocess.run(command, capture_output=True, check=True)
    return float(run.stdout), int(run.stderr.split()[-1]) / 1e6


def citation_flags(folder: Path, architecture: str) -> list[str]:
    data = f"--graph={folder}/edges.csv", f"--features={folder}/features.mtx"
    if architecture == "vgae":
        return ["train-link-predictor", *data]
    labels = f"--labels={folder}/labels.csv:label", f"--split={folder}/labels.csv:split"
    return ["train-node-classifier", *data, *labels, f"--architecture={architecture}"]


def kegg_flags(folder: Path) -> list[str]:
    extra = f"--graph-features={folder}/KEGG_graph_attributes.txt"
    return [
        "train-graph-classifier",
        f"--graphs={folder}",
        extra,
        f"--split={folder}/compounds.csv:split",
    ]


def citations(name: str, case: str, target: float, settings: Settings) -> Row:
    if (folder := folder_of(name)) is None:
        return SKIPPED
    table, x = pd.read_csv(folder / "labels.csv"), mmread(folder / "features.mtx")
    peer = in_torch(
        settings,
        case,
        edges=pd.read_csv(folder / "edges.csv").to_numpy(),
        cells=np.array([x.row, x.col]),
        y=table["label"].fillna(0).to_numpy(int),
        train=np.flatnonzero(table["split"] == "train"),
        epochs=200,
    )
    flags = citation_flags(folder, case.split("_")[1])
    seconds, _ = ours(
        settings, *flags, "--epochs=200", "--patience=0", f"--hidden={32 if 'vgae' in case else 16}"
    )
    return (
        against(seconds, "PyG" if "pyg" in case else "torch", peer[0], target) if peer else NO_TORCH
    )


def large(settings: Settings) -> Row:
    rng, n = np.random.default_rng(settings.seed), 200_000
    edges = np.unique(np.sort(rng.integers(n, size=(2_000_000, 2), dtype=np.int32)), axis=0)
    arrays = {"graph": edges[edges[:, 0] != edges[:, 1]], "labels": rng.integers(8, size=n)}
    arrays["features"] = rng.standard_normal((n, 128), np.float32)
    data = dict(zip(("edges", "y", "x"), arrays.values(), strict=True), train=np.arange(n * 3 // 5))
    peers = [in_torch(settings, case, **data, epochs=20) for case in ("pyg_gcn", "pyg_gcn+csr")]
    if None in peers:
        return NO_TORCH
    theirs, memory = np.min(peers, axis=0)
    for name, array in arrays.items():
        np.save(settings.scratch / name, array)
    flags = [f"--{name}={settings.scratch}/{name}.npy" for name in arrays]
    reply, gigabytes = with_memory(settings, "train-node-classifier", *flags, "--epochs=20")
    row = against(reply["provenance"]["compute_seconds"], "PyG", theirs, 2)
    measured = f"{row.measured}; {gigabytes:.2f} GB, PyG {memory:.2f} GB"
    return Row(measured, "2x, half", row.met and 2 * gigabytes <= memory)


def kegg(settings: Settings) -> Row:
    """Torch is given the colours, of the last radius only."""
    if (folder := folder_of("kegg")) is None:
        return SKIPPED
    ends, bonds, owners, colours, extra, y = (
        np.loadtxt(folder / f"KEGG_{name}.txt", delimiter=",", dtype=np.float32)
        for name in [
            "A",
            "edge_labels",
            "graph_indicator",
            "node_labels",
            "graph_attributes",
            "graph_labels",
        ]
    )
    ends, rng = ends.astype(int) - 1, np.random.default_rng(0)
    for _ in range(2):
        colours = np.unique(colours, return_inverse=True)[1]
        keys = rng.integers(2**40, size=(colours.max() + 1, 5)).astype(float)
        around = np.bincount(ends[:, 0], keys[colours[ends[:, 1]], bonds.astype(int)], len(owners))
        colours = keys[colours, 4] + around
    peer = in_torch(
        settings,
        "molecules",
        edges=ends[ends[:, 0] < ends[:, 1]],
        colours=np.unique(colours, return_inverse=True)[1],
        owners=owners.astype(int) - 1,
        extra=(extra - extra.mean(0)) / extra.std(0),
        y=y,
        train=np.flatnonzero(pd.read_csv(folder / "compounds.csv")["split"] == "train"),
        epochs=30,
    )
    seconds, _ = ours(settings, *kegg_flags(folder), "--epochs=30", "--patience=0")
    return against(seconds, "torch", peer[0], 3) if peer else NO_TORCH


def score(name: str, how: str, least: float, settings: Settings) -> Row:
    if (folder := folder_of(name)) is None:
        return SKIPPED
    architecture, *more = how.split()
    flags = kegg_flags(folder) if name == "kegg" else citation_flags(folder, architecture) + more
    field = "test_micro_f1" if name == "kegg" else "test_auc" if how == "vgae" else "test_accuracy"
    seeds = range(10 * settings.seed, 10 * settings.seed + 10)
    values = [100 * with_memory(settings, *flags, f"--seed={seed}")[0][field] for seed in seeds]
    measured = f"{field} {np.mean(values):.1f}%, sd {np.std(values, ddof=1):.1f}"
    return Row(measured, f"{least}", np.mean(values) >= least)


def benchmarks() -> Iterator[Benchmark]:
    for name in "cora", "citeseer":
        for case in "pyg_gcn", "pyg_agnn", "pyg_vgae", "tuned_gcn":
            title = f"training: 200 epochs, {name}, {case.split('_')[1]}"
            yield title, partial(citations, name, case, 5 if "pyg" in case else 2.5)
    yield "training: 20 epochs, 2e5 nodes, 2e6 edges, 128 features", large
    yield "training: 30 epochs, kegg", kegg
    for name, how, least in [
        ("cora", "gcn", 81),
        ("cora", "chebnet", 80.5),
        ("cora", "sgc", 80.5),
        ("cora", "agnn", 81.5),
        ("cora", "tagcn", 80.5),
        ("cora", "gcn --layers=8 --links=residual", 79.2),  # 3 points below two layers.
        ("cora", "vgae", 90.5),
        ("citeseer", "gcn", 70),
        ("kegg", "gcn", 80),
    ]:
        yield f"training: 10 seeds, {name}, {how}", partial(score, name, how, least)
