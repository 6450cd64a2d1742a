"""Neighbours, trees, paths and fronts."""

import eikonalfm
import numpy as np
import quitefastmst
from paths import peer_times, sixteen_neighbours

from .common import Rival, close


def same_neighbours(theirs, ours):
    distances, rows = theirs
    return close(distances, ours.distances, rtol=1e-9) and close(rows, ours.neighbors)


def same_tree(theirs, ours):
    lengths, edges = theirs
    edge_sets = (np.unique(np.sort(own), axis=0) for own in (edges, ours.edges))
    return close(lengths, ours.lengths, rtol=1e-9) and close(*edge_sets)


def nearly_shortest(theirs, ours):
    """Theirs come in the order of a kd-tree, and can only be longer."""
    theirs, exact = np.sort(theirs)[1:], np.sort(ours.distances)[1:]
    return bool((theirs >= exact * (1 - 1e-9)).all() and np.quantile(theirs / exact, 0.99) < 1.01)


def eikonal(fields):
    speed, source = fields["speed"], tuple(int(i) for i in fields["sources"][0])
    cone = eikonalfm.distance(speed.shape, (1.0,) * speed.ndim, source, "ij")
    return peer_times(speed, source, 1.0, factored=True) * cone


def sample_points(fields):
    d, correlation = (fields["distribution"][key] for key in ("dimensions", "correlation"))
    root = np.linalg.cholesky(correlation + (1 - correlation) * np.eye(d))
    x = np.random.Generator(np.random.SFC64(0)).standard_normal((fields["n"], d)) @ root.T
    return x, d / 2 * np.log(2 * np.pi * np.e) + np.log(root.diagonal()).sum()


def same_law(theirs, ours):
    x, entropy = theirs
    noise = 8 / np.sqrt(len(x))
    return (
        x.shape == ours.x.shape
        and close(entropy, ours.entropy, 1e-9)
        and close(x.mean(0), ours.x.mean(0), noise)
        and close(np.cov(x.T), np.cov(ours.x.T), noise)
    )


RIVALS = {
    "neighbor_graph": Rival(
        "quitefastmst", lambda fields: quitefastmst.knn_euclid(fields["x"], 5), same_neighbours
    ),
    "spanning_tree": Rival(
        "quitefastmst", lambda fields: quitefastmst.mst_euclid(fields["x"]), same_tree
    ),
    "shortest_path": Rival(
        "SciPy, inexact", lambda fields: sixteen_neighbours(fields["x"], 2), nearly_shortest
    ),
    "eikonal": Rival(
        "eikonalfm", eikonal, lambda theirs, ours: close(theirs, ours.travel_time, rtol=2e-3)
    ),
    "sample_points": Rival("NumPy", sample_points, same_law),
}
