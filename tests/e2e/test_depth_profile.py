"""DepthProfile against dense formulas, and on citation graphs."""

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import public_data
from scipy.spatial.distance import pdist, squareform

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")
PLANTED = {"block_model": {"probabilities": 0.002 + 0.012 * np.eye(3)}}


def awkward():
    """Weighted, with a loop, a bipartite component and an isolated node."""
    parts = nx.karate_club_graph(), nx.path_graph(14), nx.empty_graph(1)
    a = nx.to_numpy_array(nx.disjoint_union_all(parts))
    a[3, 3] = 2.5
    return a


@pytest.mark.parametrize("self_loops", [True, False])
def test_measures_match_the_dense_formulas(client, self_loops):
    a, x = awkward(), np.random.default_rng(0).normal(1, 1, (49, 6))
    r = client.depth_profile(a, x, self_loops=self_loops, depths=[0, 1, 2, 9])
    assert (r.num_components, r.largest_component) == (3, 34)
    assert (r.isolated_nodes, r.bipartite_components) == (1, 1)
    edges = np.triu(a, 1) > 0
    a /= a[edges].mean()
    a += np.diag(a.diagonal() == 0) * self_loops
    d = np.where(a.any(1), a.sum(1), 1)
    s = a / np.sqrt(np.outer(d, d))
    values, vectors = np.linalg.eigh(s)
    lasting = vectors[:, values > 1 - 1e-9]
    limit = lasting @ lasting.T @ x
    assert r.second_eigenvalue == pytest.approx(np.sort(abs(np.linalg.eigvalsh(s[:34, :34])))[-2])
    for k, depth in enumerate(r.depths):
        h = np.linalg.matrix_power(s, depth) @ x
        cosines = squareform(pdist(h, "cosine"))
        assert r.dirichlet_quotient[k] == pytest.approx(1 - (h * (s @ h)).sum() / (h * h).sum())
        assert r.mad[k] == pytest.approx(cosines[edges].mean())
        assert r.mad_all_pairs[k] == pytest.approx(np.nanmean(pdist(h, "cosine")))
        gaps = [np.linalg.norm(own - limit) for own in (h, x)]
        assert r.distance_to_stationarity[k] == pytest.approx(gaps[0] / gaps[1])
        walk = np.linalg.matrix_power(a / d[:, None], depth).mean(0)[:48]
        long_run = np.r_[34 * d[:34] / d[:34].sum(), 14 * d[34:48] / d[34:48].sum()] / 49
        assert r.walk_distance[k] == pytest.approx(abs(walk - long_run).sum())
    assert (r.mixing_time_upper is None) == (r.mixing_time_lower is None) == (not self_loops)


@pytest.mark.parametrize(
    "graph",
    [nx.karate_club_graph(), nx.path_graph(30), nx.complete_graph(5), nx.barbell_graph(8, 2)],
)
@pytest.mark.parametrize("tolerance", [0.25, 1e-4])
def test_the_exact_mixing_time_lies_within_the_bounds(client, graph, tolerance):
    a = nx.to_numpy_array(graph)
    a = a / a[a > 0].mean() + np.eye(len(graph))
    rows, steps = np.eye(len(a)), 0
    while abs(rows - a.sum(1) / a.sum()).sum(1).max() / 2 > tolerance:
        rows, steps = rows @ (a / a.sum(1, keepdims=True)), steps + 1
    r = client.depth_profile(graph, tolerance=tolerance)
    assert r.mixing_time_lower <= steps <= r.mixing_time_upper
    reach = 2 * tolerance * np.sqrt(a.sum(1).min() / a.sum())
    assert r.second_eigenvalue ** (r.mixing_time_upper - 1) > reach


def test_a_long_ring_has_its_known_gap(client):
    gap = client.depth_profile(nx.cycle_graph(3000)).spectral_gap
    assert gap == pytest.approx(2 / 3 * (1 - np.cos(2 * np.pi / 3000)), rel=1e-4)


def test_the_graph_alone_sets_a_ceiling(client):
    assert client.depth_profile(nx.complete_graph(9)).recommended_depths == [1]
    assert client.depth_profile(nx.path_graph(50)).recommended_depths == [2, 3, 4]
    lone = client.depth_profile(nx.empty_graph(3))
    assert lone.recommended_depths == [0] and lone.mixing_time_upper == 0


def test_advice_follows_the_labels_and_ignores_units(client):
    sample = client.sample_graph(PLANTED, n=1500)
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(1500, 3))
    x = noise + 0.5 * np.eye(3)[sample.blocks]
    r = client.depth_profile(sample.graph, x, sample.blocks)
    assert r.validation_accuracy[0] < 0.55 < 0.8 < r.validation_accuracy[4]
    assert r.recommended_depths[0] >= 2 and len(r.recommended_depths) <= 4
    moved = client.depth_profile(sample.graph, x * [1, 1e4, 1e-3] + 50, sample.blocks)
    np.testing.assert_allclose(moved.validation_accuracy, r.validation_accuracy, atol=0.003)
    unrelated = client.depth_profile(sample.graph, noise, noise.argmax(1))
    assert unrelated.recommended_depths == [0]
    assert client.depth_profile(sample.graph, labels=sample.blocks).validation_accuracy[4] > 0.8
    shuffled = client.depth_profile(sample.graph, labels=rng.permutation(sample.blocks))
    assert shuffled.validation_accuracy.max() < 0.4


def test_test_labels_and_the_order_of_nodes_change_nothing(client):
    sample = client.sample_graph(PLANTED, n=600)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 3)) + np.eye(3)[sample.blocks]
    split = rng.choice(["train", "val", "test"], 600)
    r = client.depth_profile(sample.graph, x, sample.blocks, split)
    order = rng.permutation(600)
    graph = {"edges": sample.graph.edges[::-1, ::-1], "nodes": order}
    hidden = np.where(split == "test", np.nan, sample.blocks)
    other = client.depth_profile(graph, x[order], hidden[order], split[order])
    assert other.test_accuracy is None and other.recommended_depths == r.recommended_depths
    np.testing.assert_allclose(other.to_frame(), r.to_frame().drop(columns="test_accuracy"))


@pytest.mark.parametrize("column", ["node", "paper_id"])
def test_shuffled_tables_follow_their_column_of_ids(client, cli, tmp_path, column):
    sample = client.sample_graph(PLANTED, n=600)
    x = np.random.default_rng(0).normal(size=(600, 3)) + np.eye(3)[sample.blocks]
    labels = np.where(np.arange(600) % 9 == 0, "?", sample.blocks.astype(str))
    wanted = client.depth_profile(sample.graph, x, labels)
    assert wanted.classes == ["0", "1", "2"]
    frame = pd.DataFrame(x, columns=list("abc")).assign(**{column: range(600), "label": labels})
    frame = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    edges = pd.DataFrame(sample.graph.edges, columns=["source", "target"])
    for own in frame, frame.sort_values(column):
        r = client.depth_profile(edges, own.drop(columns="label"), own["label"])
        np.testing.assert_array_equal(r.validation_accuracy, wanted.validation_accuracy)
    edges.to_csv(tmp_path / "e.csv", index=False)
    frame.to_csv(tmp_path / "n.csv")
    r = cli.json("depth-profile", "--graph=e.csv", "--features=n.csv", "--labels=n.csv:label")
    np.testing.assert_allclose(r["validation_accuracy"]["values"], wanted.validation_accuracy)


def test_the_unit_of_the_weights_changes_nothing(client):
    x = np.random.default_rng(0).normal(size=(49, 3))
    first, *others = (client.depth_profile(awkward() * unit, x) for unit in (1, 1e-3, 500))
    for other in others:
        assert other.mad == pytest.approx(first.mad)
        assert list(other.recommended_depths) == list(first.recommended_depths)


def test_advice_that_rests_on_little_says_so(client):
    graph = {"edges": client.sample_graph(PLANTED, n=300).graph.edges, "nodes": range(300)}
    faint = graph | {"weights": np.r_[1e6, np.ones(len(graph["edges"]) - 1)]}
    r = client.depth_profile(faint, labels=np.arange(300) % 2)
    assert [warning.code for warning in r.warnings] == ["faint_edges", "probe_at_chance"]


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"graph": [(0, 1, 1), (1, 2, -2)]}, 'from "1" to "2" has the weight -2'),
        ({"graph": nx.path_graph(3, nx.DiGraph)}, "set directed to false"),
        ({"labels": [-1, 0, 1]}, "may be a class or no label"),
        ({"labels": [0, 1, 0], "split": ["train", "val", "holdout"]}, 'has "holdout"'),
        ({"depths": [2, 1]}, "has 1 after 2"),
        ({"graph": [(0, 1), (1, 2)], "features": [1, 2, 3], "labels": {2: 0, 1: 1, 0: 0}}, "order"),
    ],
)
def test_bad_input_is_named(client, fields, message):
    with pytest.raises(graphinfo.InvalidInput, match=message):
        client.depth_profile(**{"graph": nx.path_graph(3)} | fields)


def citations(cli, name, *flags):
    folder = public_data(name)
    return cli.json(
        "depth-profile",
        *(f"--graph={folder}/edges.csv", f"--features={folder}/features.mtx"),
        *(f"--labels={folder}/labels.csv:label", f"--split={folder}/labels.csv:split"),
        *flags,
    )


def test_cora_has_its_known_measures(cli):
    r = citations(cli, "cora", "--normalize-rows", "--depths=0,2,32")
    assert r["num_components"] == 78 and round(r["second_eigenvalue"], 5) == 0.99638
    for name, known in (
        ("dirichlet_quotient", [0.617, 0.104, 0.0022]),
        ("mad", [0.832, 0.162, 0.0045]),
        ("mad_all_pairs", [0.944, 0.779, 0.284]),
    ):
        np.testing.assert_allclose(r[name]["values"], known, rtol=0.02)


@pytest.mark.parametrize("architecture", ["gcn", "sgc"])
def test_the_range_on_cora_holds_a_depth_near_the_best(cli, architecture):
    r = citations(cli, "cora", f"--architecture={architecture}")
    accuracy = dict(zip(r["depths"]["integers"], r["test_accuracy"]["values"], strict=True))
    assert max(map(accuracy.get, r["recommended_depths"])) >= max(accuracy.values()) - 0.01 > 0.8


def test_citeseer_keeps_its_isolated_and_unlabelled_nodes(cli):
    r = citations(cli, "citeseer", "--depths=0..5")
    assert r["isolated_nodes"] == 48 and 2 in r["recommended_depths"]
