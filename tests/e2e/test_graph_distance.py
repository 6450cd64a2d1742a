"""The cut norm and the cut distance, against brute force."""

import itertools

import graphinfo
import networkx as nx
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def random_graph(n, seed, p=0.5):
    return nx.to_numpy_array(nx.gnp_random_graph(n, p, seed))


def cut_norm(m):
    sets = np.array(list(itertools.product([0, 1], repeat=len(m))))
    return abs(sets @ m @ sets.T).max() / m.size


@pytest.mark.parametrize("seed", range(4))
def test_small_cases_are_exact(client, seed):
    a, b = np.random.default_rng(seed).normal(size=(2, 9, 9))
    r = client.graph_distance(a, b, kind="cut_norm")
    assert r.exactness == "exact" and r.value == pytest.approx(cut_norm(a - b))
    a, b = random_graph(6, seed), random_graph(6, seed + 10)
    orders = map(list, itertools.permutations(range(6)))
    r = client.graph_distance(a, b)
    assert r.exactness == "exact"
    assert r.value == pytest.approx(min(cut_norm(a - b[p][:, p]) for p in orders))


def test_a_large_cut_norm_is_found_and_labelled_as_a_bound(client):
    """Blowing each node up into copies leaves the cut norm as it is."""
    a, b = random_graph(10, 0), random_graph(10, 1)
    r = client.graph_distance(*(np.kron(m, np.ones((8, 8))) for m in (a, b)), kind="cut_norm")
    assert r.exactness == "lower_bound"
    assert r.value == r.lower_bound == pytest.approx(cut_norm(a - b)) and r.value < r.upper_bound


def test_nodes_are_matched_by_id_for_the_norm(client):
    path = [("a", "b"), ("b", "c")]
    assert client.graph_distance(path, nx.Graph(path[::-1]), kind="cut_norm").value == 0
    assert client.graph_distance(path, [*path, ("c", "d")], kind="cut_norm").value == 2 / 16
    with pytest.raises(graphinfo.InvalidInput, match="shares no node id"):
        client.graph_distance(path, [(0, 1)], kind="cut_norm")


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnp_random_graph(300, 0.05, 0),
        nx.hypercube_graph(6),
        nx.star_graph(30),
        nx.karate_club_graph(),
        nx.empty_graph(20),
    ],
)
def test_a_relabelled_copy_is_at_distance_zero(client, graph):
    a = nx.to_numpy_array(graph)
    order = np.random.default_rng(0).permutation(len(a))
    r = client.graph_distance(a, a[order][:, order])
    assert r.value == 0 and r.exactness == "exact"


def test_samples_of_any_size_are_about_as_far_apart_as_their_models(client):
    tables = [[0.6, 0.2], [0.2, 0.4]], [[0.4, 0.4], [0.4, 0.2]]
    first, twin = ({"block_model": {"probabilities": table}} for table in tables)
    capacity = client.gcn_capacity(first, twin, n=20)
    assert capacity.delta == 0 and 0.025 < capacity.cut_distance <= 0.05 + 1e-12
    for n in 600, 450:
        near, far = (
            client.graph_distance({"model": first, "n": 600}, {"model": model, "n": n})
            for model in (first, twin)
        )
        assert far.exactness == "estimate" and far.lower_bound < far.value < far.upper_bound
        assert near.value < 0.025 < far.value < 0.065


@pytest.mark.parametrize("graph", [nx.grid_2d_graph(7, 9), nx.barabasi_albert_graph(60, 2, seed=1)])
def test_a_relabelled_copy_less_an_edge_is_that_edge_away(client, graph):
    a = nx.to_numpy_array(graph)
    order = np.random.default_rng(0).permutation(len(a))
    b = a[order][:, order]
    i, j = np.argwhere(b)[40]
    b[i, j] = b[j, i] = 0
    assert client.graph_distance(a, b).value * a.size == pytest.approx(2)


@pytest.mark.parametrize(
    "graph", [nx.random_regular_graph(3, 32, seed=1), nx.hypercube_graph(5), nx.star_graph(40)]
)
def test_labels_do_not_move_the_distance_between_unlike_graphs(client, graph):
    a, b = nx.to_numpy_array(graph), nx.to_numpy_array(nx.gnm_random_graph(32, 80, seed=5))
    values = []
    for seed in range(6):
        p, q = (np.random.default_rng(seed).permutation(len(m)) for m in (a, b))
        values.append(client.graph_distance(a[p][:, p], b[q][:, q]).value)
    assert max(values) < 1.02 * min(values)
