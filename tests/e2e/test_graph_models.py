"""SampleGraph, and graphs that are drawn on the server."""

import graphinfo
import numpy as np
import pytest
from scipy import stats
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist, squareform

TABLE = np.array([[0.6, 0.02, 1], [0.02, 0.1, 0], [1, 0, 0.35]])
BLOCKS = {"block_model": {"shares": [0.2, 0.5, 0.3], "probabilities": TABLE}}
GRAPHONS = {
    "constant": lambda u, v: 1 + 0 * u * v,
    "product": lambda u, v: u * v,
    "mean": lambda u, v: (u + v) / 2,
    "distance": lambda u, v: 1 - abs(u - v),
    "logistic": lambda u, v: 1 / (1 + np.exp(-u - v)),
    "sine": lambda u, v: (1 + np.sin(5 * np.pi * (u + v - 1) + 1)) / 2,
}


def assert_follows(sample, chances):
    """Edges are simple, and as many as expected among the pairs of each chance."""
    edges = sample.graph.edges
    assert (edges[:, 0] < edges[:, 1]).all() and len(np.unique(edges, axis=0)) == len(edges)
    joined = np.zeros(chances.shape, bool)
    joined[*edges.T] = True
    upper = np.triu_indices(len(chances), 1)
    chances, joined = chances[upper], joined[upper]
    groups = np.digitize(chances, [1e-300, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1])
    expected, variance = (np.bincount(groups, w) for w in (chances, chances * (1 - chances)))
    found = np.bincount(groups, joined)
    # A count that is seldom 1 is far from normal, so it gets Poisson's tail at the same level.
    rare = (expected < 1) & (found <= stats.poisson.isf(stats.norm.sf(4.5), expected))
    assert (rare | (abs(found - expected) <= 4.5 * np.sqrt(variance))).all()


@pytest.mark.parametrize(
    "sparsity, alpha",
    [
        ({}, 1),
        ({"regime": "sparse", "scale": 30}, 30 / 1500),
        ({"regime": "relatively_sparse", "scale": 4}, 4 * np.log(1500) / 1500),
        ({"decay": 0.5, "scale": 4}, 4 / 1500**0.5),
    ],
)
def test_a_block_model_has_its_probabilities_in_each_regime(client, sparsity, alpha):
    sample = client.sample_graph(BLOCKS | sparsity, n=1500)
    assert sample.sparsity == pytest.approx(alpha)
    np.testing.assert_allclose(np.bincount(sample.blocks) / 1500, [0.2, 0.5, 0.3], atol=0.05)
    assert_follows(sample, alpha * TABLE[sample.blocks][:, sample.blocks])


@pytest.mark.parametrize("name", GRAPHONS)
def test_a_named_graphon_has_its_formula(client, name):
    sample = client.sample_graph({"graphon": {"name": name}, "scale": 0.5}, n=800)
    assert_follows(sample, 0.5 * GRAPHONS[name](sample.positions, sample.positions.T))


def test_a_gridded_graphon_is_a_step_function(client):
    sample = client.sample_graph({"graphon": {"values": TABLE}}, n=600)
    cells = (3 * sample.positions[:, 0]).astype(int)
    assert_follows(sample, TABLE[cells][:, cells])


@pytest.mark.parametrize("kernel", ["gaussian", "ball"])
@pytest.mark.parametrize("dimensions, width, scale", [(1, 0.05, 1), (2, 0.1, 0.4), (6, 1.5, 0.05)])
def test_a_radial_kernel_reaches_far_pairs_too(client, kernel, dimensions, width, scale):
    latent = {"distribution": {"dimensions": dimensions}, "kernel": kernel, "width": width}
    sample = client.sample_graph({"latent": latent, "scale": scale}, n=2500)
    r = squareform(pdist(sample.positions)) / width
    assert_follows(sample, scale * (np.exp(-(r**2) / 2) if kernel == "gaussian" else r < 1))


def test_a_large_geometric_graph_has_exactly_the_near_pairs(client):
    space = {"family": "uniform", "dimensions": 2, "location": 1e6}
    latent = {"distribution": space, "kernel": "ball", "width": 0.008}
    sample = client.sample_graph({"latent": latent}, n=40_000)
    assert set(map(tuple, sample.graph.edges)) == cKDTree(sample.positions).query_pairs(0.008)


def test_a_block_kernel_follows_the_parts_of_a_mixture(client):
    space = {"mixture": {"shifts": [0, 10, 20]}}
    latent = {"distribution": space, "kernel": "block", "probabilities": TABLE}
    sample = client.sample_graph({"latent": latent, "signal": "norm"}, n=500)
    np.testing.assert_array_equal(np.round(sample.positions[:, 0] / 10), sample.blocks)
    np.testing.assert_array_equal(sample.signal, abs(sample.positions))
    assert_follows(sample, TABLE[sample.blocks][:, sample.blocks])


def test_a_graph_input_is_the_same_sample_and_can_be_swept(client, cli):
    graph = client.sample_graph(BLOCKS, n=300, seed=3).graph
    entropy = client.graph_entropy(graph).value
    assert client.graph_entropy({"model": BLOCKS, "n": 300}, seed=3).value == entropy
    job = client.sweep("graph_entropy", graph={"model": BLOCKS}, vary={"graph.n": [9, 300]}, seed=3)
    assert job.wait().to_dataframe()["value"][1] == entropy
    flags = "--graph.model.graphon.name", "constant", "--vary", "graph.n=4,8"
    output = cli("sweep", "graph-entropy", *flags).stdout
    assert f"{np.log(4):.6g}" in output and f"{np.log(8):.6g}" in output


def test_samples_do_not_depend_on_the_threads(client):
    models = BLOCKS, {"latent": {"distribution": {"dimensions": 2}, "width": 0.2}}
    with graphinfo.local(threads=1) as single:
        for model in models:
            first, second = (own.sample_graph(model, n=2000).graph for own in (client, single))
            np.testing.assert_array_equal(first.edges, second.edges)


@pytest.mark.parametrize(
    "flags, message",
    [
        (["probabilities=0.5,0.2;0.2,1.5"], "probabilities: row 1, column 1 is 1.5"),
        (["probabilities=0.5,-0.2;-0.2,1"], "row 0, column 1 is -0.2"),
        (["probabilities=0.5,0.2;0.3,1"], "row 0, column 1 is 0.2, but row 1, column 0 is 0.3"),
        (["probabilities=1,0,0,1", "shares=0.5,0.6"], "shares: sum to 1.1"),
        (["probabilities=1,0,0,1", "shares=1.5,-0.5"], "shares: entry 0 is 1.5"),
        (["probabilities=1,0,0,1", "shares=0.5,0.3,0.2"], "3 blocks need 3 rows of 3"),
    ],
)
def test_a_bad_model_is_refused_by_its_entry(cli, flags, message):
    assert message in cli.error(
        "sample-graph", "--n=9", *(f"--model.block-model.{f}" for f in flags)
    )


def test_a_scale_past_probability_one_and_a_huge_graph_are_refused(client):
    with pytest.raises(graphinfo.InvalidInput, match="highest edge probability 2"):
        client.sample_graph(BLOCKS | {"regime": "sparse", "scale": 20}, n=10)
    with pytest.raises(graphinfo.GraphinfoError, match="limit"):
        client.sample_graph(BLOCKS, n=10**8)
