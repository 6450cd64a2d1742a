"""Graphs and their tables as they really come."""

import networkx as nx
import numpy as np
import pytest
from scipy.stats import entropy

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def test_a_tree_of_many_equal_eigenvalues_is_embedded(client):
    tree = nx.balanced_tree(3, 7)
    # A mode that is odd between sibling branches lives on the levels below their parent.
    degrees = np.array([4.0] * 6 + [1])
    beside = np.sqrt(3 / (degrees[:-1] * degrees[1:]))
    levels = np.eye(7) - np.diag(beside, 1) - np.diag(beside, -1)
    lowest = [np.linalg.eigvalsh(levels[top:, top:])[0] for top in (0, 1)]
    assert client.embed_graph(tree).eigenvalues == pytest.approx(np.repeat(lowest, [2, 6]))


@pytest.mark.parametrize("bridge", [1e-3, 1e-12])
def test_a_directed_walk_crosses_a_weak_link(client, bridge):
    a = np.zeros((61, 61))  # With a node that has no edge.
    a[1:31, 1:31] = a[31:, 31:] = np.roll(np.eye(30), 1, axis=1)
    a[1, 31], a[31, 1] = 3 * bridge, bridge
    # The flows across balance, so the second ring has three times the share of the first.
    wanted = entropy(np.repeat([1, 3], 30))
    assert client.graph_entropy(a).value == pytest.approx(wanted, abs=max(bridge, 1e-9))


def test_a_matrix_that_is_symmetric_in_single_precision_is_undirected(client):
    rng = np.random.default_rng(0)
    a = np.triu(rng.random((30, 30)), 1)
    rough = a + a.T * (1 + 1e-7 * rng.uniform(-1, 1, a.shape))
    exact, found = (client.graph_entropy(m, kind="von_neumann").value for m in (a + a.T, rough))
    assert found == pytest.approx(exact)


def test_whole_ids_match_as_floats(client):
    path = nx.path_graph(5)
    assert client.graph_distance(path, nx.relabel_nodes(path, float), kind="hamming").value == 0


def test_a_list_of_text_is_a_category(client):
    club = nx.karate_club_graph()
    sides = nx.get_node_attributes(club, "club")
    by_id, listed = (
        client.goodness_of_fit(club, node_covariates=given).coefficients
        for given in (sides, list(sides.values()))
    )
    assert listed == pytest.approx(by_id)


def test_a_few_wild_features_ask_for_little_more_depth(client):
    rng = np.random.default_rng(1)
    graph = nx.planted_partition_graph(3, 300, 0.025, 0.002, seed=1)
    labels = np.arange(900) // 300
    x = np.eye(3)[labels] + rng.normal(size=(900, 3))
    clean, wild = (
        client.depth_profile(graph, features=given, labels=labels).best_depth
        for given in (x, np.where(rng.random(x.shape) < 0.005, 9999, x))
    )
    assert abs(wild - clean) <= 1
