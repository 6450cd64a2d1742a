"""Delaunay graphs of jittered points, for retrieval, and noisy copies of graphs."""

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay


def triangulate(points):
    corners = Delaunay(points).simplices
    pairs = np.concatenate([corners[:, [0, 1]], corners[:, [1, 2]], corners[:, [0, 2]]])
    return np.unique(np.sort(pairs, axis=1), axis=0)


def mesh(n, seed):
    graph = nx.empty_graph(n)
    graph.add_edges_from(triangulate(np.random.default_rng(seed).random((n, 2))).tolist())
    return graph


def collection(seed):
    """100 edge lists in 30 classes. A class is 60 points, of which a member lacks up to 6."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(30), [4] * 10 + [3] * 20)
    classes = rng.random((30, 60, 2))
    members = (rng.permutation(classes[label])[: 60 - rng.integers(7)] for label in labels)
    return [triangulate(p + rng.normal(0, 0.015, p.shape)) for p in members], labels


def rewired(graph, share, seed):
    rng, copy = np.random.default_rng(seed), graph.copy()
    edges = rng.permutation(list(graph.edges))
    copy.remove_edges_from(edges[: round(share * len(edges))].tolist())
    while copy.number_of_edges() < len(edges):
        copy.add_edge(*rng.choice(len(graph), 2, replace=False).tolist())
    return copy


def relabelled(graph, seed):
    """With other ids, and its nodes and edges in another order. Also the new id of each node."""
    rng = np.random.default_rng(seed)
    ids = dict(zip(graph, rng.permutation(len(graph)).tolist(), strict=True))
    edges = list(graph.edges(data=True))
    copy = nx.empty_graph(len(graph))
    copy.add_edges_from(
        (ids[v], ids[u], data) for u, v, data in (edges[e] for e in rng.permutation(len(edges)))
    )
    return copy, ids
