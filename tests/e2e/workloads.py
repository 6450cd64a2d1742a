"""A request of any size for each method, with default options, on untidy made-up data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import Delaunay

BLOCKS = 4
LATENT = {"latent": {"distribution": {"family": "uniform", "dimensions": 2}, "width": 0.2}}


def table(n, rng, columns=4):
    """Correlated, skewed, in two clumps, and in units that differ."""
    mixing = np.eye(columns) + 0.4 * np.tri(columns, k=-1)
    x = rng.normal(size=(n, columns)) @ mixing.T + 2.5 * (rng.random((n, 1)) < 0.3)
    x[:, 1::3] = np.exp(x[:, 1::3] / 3)
    return x * 1.5 ** (np.arange(columns) % 4)


def noisy(x, rng):
    return np.sin(x[:, 0]) + 0.2 * x[:, 1] + 0.5 * rng.normal(size=len(x))


def classes(x, rng):
    return np.digitize(noisy(x, rng), [0, 1])


def graph(n, rng, degree=12):
    """Connected, with uneven degrees. Three edges in four stay in a block, i % BLOCKS."""
    weight = rng.lognormal(0, 0.5, n)
    a, b = rng.choice(n, (2, n * (degree - 2) // 2), p=weight / weight.sum())
    b = np.where(rng.random(len(b)) < 2 / 3, (b + (a - b) % BLOCKS) % n, b)
    chain = np.concatenate([rng.permutation(np.arange(k, n, BLOCKS)) for k in range(BLOCKS)])
    ends = np.sort(np.r_[np.c_[a, b], np.c_[chain[1:], chain[:-1]]], axis=1)
    keys = rng.permutation(np.unique((ends @ [n, 1])[ends[:, 0] != ends[:, 1]]))
    return {"edges": np.c_[keys // n, keys % n].astype(np.int32)}


def mesh(n, rng):
    corners = Delaunay(rng.random((n, 2))).simplices
    ends = np.sort(np.r_[corners[:, :2], corners[:, 1:], corners[:, ::2]], axis=1)
    return {"edges": np.unique(ends, axis=0).astype(np.int32)}


def thinned(whole, rng):
    return {"edges": whole["edges"][rng.random(len(whole["edges"])) < 0.95]}


def pair(make):
    def fields(n, rng):
        one = make(n, rng)
        return {"graph": one, "other": thinned(one, rng)}

    return fields


def nodes(n, rng):
    labels = np.arange(n) % BLOCKS
    features = rng.normal(size=(n, 32)) + 0.25 * rng.normal(size=(BLOCKS, 32))[labels]
    return {"graph": graph(n, rng), "features": features, "labels": labels}


def unlabelled(n, rng):
    return {key: value for key, value in nodes(n, rng).items() if key != "labels"}


def molecules(count, rng):
    labels = np.arange(count) % 2
    return {"graphs": [graph(rng.integers(12, 40), rng, 3 + c) for c in labels], "labels": labels}


def block_model(inside):
    return {"block_model": {"shares": [0.3, 0.7], "probabilities": [[inside, 0.1], [0.1, 0.25]]}}


def with_response(name, make, columns=4):
    def fields(n, rng):
        x = table(n, rng, columns)
        return {"x": x, name: make(x, rng)}

    return fields


def two_samples(n, rng):
    return {"x": table(n, rng), "y": 1.1 * table(n, rng)}


def perturbed(n, rng):
    steps = 0.5 * np.array([[1.0, 0], [0, 1], [1, 1]])
    samples = np.concatenate([table(n, rng, 2) + step for step in steps])
    return {"reference": table(n, rng, 2), "perturbed": samples, "steps": steps.repeat(n, axis=0)}


def medium(cells, rng):
    axis = np.linspace(0, 1, round(cells**0.5))
    waves = sum(np.sin(a * axis[:, None] + b * axis + c) for a, b, c in rng.uniform(-9, 9, (5, 3)))
    return {"speed": np.exp(waves / 4), "sources": np.array([[len(axis) // 3] * 2], float)}


def filtering(n, rng):
    smooth = {"coefficients": [1, -0.9, 0.4, -0.1]}
    return {"graph": graph(n, rng), "signal": rng.normal(size=(n, 8)), "filter": smooth}


def diffused(n, rng):
    adjacency = np.zeros((n, n))
    adjacency[*graph(n, rng, 4)["edges"].T] = 1
    adjacency += adjacency.T
    return {"signals": rng.normal(size=(20_000, n)) @ (np.eye(n) + 0.12 * adjacency)}


@dataclass(frozen=True)
class Workload:
    usual: int
    unit: str
    make: Callable

    def fields(self, client, size, seed=0):
        fields = self.make(size, np.random.default_rng(seed))
        if "model" in fields and fields["model"] is None:
            few = nodes(300, np.random.default_rng(seed))
            fields["model"] = client.train_node_classifier(**few, epochs=5).model
        return fields


def on_graph(usual):
    return Workload(usual, "nodes", lambda n, rng: {"graph": graph(n, rng)})


def on_table(usual, columns=4, **more):
    return Workload(usual, "rows", lambda n, rng: {"x": table(n, rng, columns), **more})


WORKLOADS = {
    "neighbor_graph": on_table(50_000),
    "spanning_tree": on_table(50_000),
    "entropy": on_table(20_000),
    "divergence": Workload(10_000, "rows", two_samples),
    "mutual_information": Workload(10_000, "rows", with_response("y", noisy, 3)),
    "rank_features": Workload(5000, "rows", with_response("labels", classes, 20)),
    "two_sample_test": Workload(5000, "rows", two_samples),
    "bayes_error": Workload(10_000, "rows", with_response("labels", classes)),
    "fisher_information": Workload(5000, "rows", perturbed),
    "shortest_path": on_table(30_000, 2, source=0),
    "eikonal": Workload(200_000, "cells", medium),
    "sample_points": Workload(
        200_000,
        "rows",
        lambda n, _: {"n": n, "distribution": {"dimensions": 5, "correlation": 0.3}},
    ),
    "sample_graph": Workload(
        50_000,
        "nodes",
        lambda n, _: {"n": n, "model": {**block_model(0.4), "regime": "sparse", "scale": 60}},
    ),
    "filter_signal": Workload(30_000, "nodes", filtering),
    "gcn_capacity": Workload(
        300, "nodes", lambda n, _: {"n": n, "model0": block_model(0.4), "model1": block_model(0.42)}
    ),
    "depth_profile": Workload(3000, "nodes", nodes),
    "gnn_limit": Workload(400, "nodes", lambda n, _: {"model": LATENT, "sizes": [n // 2, n]}),
    "gnn_stability": Workload(
        10,
        "deformations",
        lambda n, _: {"model": LATENT, "deformations": np.linspace(0.3 / n, 0.3, n)},
    ),
    "fit_block_model": on_graph(2000),
    "estimate_graphon": on_graph(2000),
    "motif_frequencies": on_graph(2000),
    "goodness_of_fit": Workload(
        100, "nodes", lambda n, rng: {"graph": graph(n, rng), "node_covariates": table(n, rng, 2)}
    ),
    "graph_entropy": on_graph(50_000),
    "embed_graph": on_graph(3000),
    "graph_distance": Workload(100, "nodes", pair(graph)),
    "graph_mutual_information": Workload(400, "nodes", pair(mesh)),
    "compare_graphs": Workload(
        20, "graphs", lambda n, rng: {"graphs": [mesh(rng.integers(40, 80), rng) for _ in range(n)]}
    ),
    "train_node_classifier": Workload(3000, "nodes", nodes),
    "train_graph_classifier": Workload(200, "graphs", molecules),
    "train_link_predictor": Workload(2000, "nodes", unlabelled),
    "predict": Workload(20_000, "nodes", lambda n, rng: {**unlabelled(n, rng), "model": None}),
    "infer_topology": Workload(20, "nodes", diffused),
}
