"""Training on tables as they come: mixed columns, outliers, marks and leaks."""

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm
from test_networks import planted

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def test_a_year_among_many_indicators_keeps_its_meaning(client):
    rng = np.random.default_rng(0)
    y = np.arange(600) % 3
    x = np.c_[2000 + 5 * y + rng.normal(size=600), np.eye(50)[rng.integers(50, size=600)]]
    lonely = nx.empty_graph(600)
    lonely.add_edge(0, 3)
    trained = client.train_node_classifier(lonely, features=x, labels=y)
    assert trained.test_accuracy > 0.85
    x[:, 0] = (x[:, 0] - 2000) * 365
    in_days = client.train_node_classifier(lonely, features=x, labels=y)
    assert np.mean(in_days.predictions == trained.predictions) > 0.98


@pytest.mark.parametrize("rows", [[5], range(0, 600, 50)])
def test_wild_rows_spoil_only_their_neighbourhood(client, rows):
    a, x, y = planted(600)
    x[list(rows)] = -9999
    assert client.train_node_classifier(a, features=x, labels=y).test_accuracy > 0.75


def test_marks_among_amounts_are_no_labels(client):
    a, x, y = planted()
    amounts = y + 0.1 * np.random.default_rng(0).normal(size=len(y))
    scores = []
    for mark in np.nan, -999:
        amounts[::20] = mark
        scores.append(client.train_node_classifier(a, features=x, labels=amounts).test_r2)
    assert scores[0] == scores[1] > 0.5


def test_counts_that_may_be_classes_are_asked_about(client):
    a, x, y = planted()
    ages = np.random.default_rng(0).poisson(25 + 10 * y)
    with pytest.raises(graphinfo.InvalidInput, match="may be amounts or classes"):
        client.train_node_classifier(a, features=x, labels=ages)
    assert client.train_node_classifier(a, features=x, labels=ages, regression=True).test_r2 > 0.3


def test_small_counts_are_asked_about_but_numbered_classes_are_not(client):
    a, x, y = planted(600)
    counts = np.random.default_rng(0).poisson(1 + 3 * y)
    with pytest.raises(graphinfo.InvalidInput, match="may be amounts or classes"):
        client.train_node_classifier(a, features=x, labels=counts)
    trained = client.train_node_classifier(a, features=x, labels=np.arange(600) % 40, epochs=2)
    assert len(trained.classes) == 40


def test_leaked_labels_and_a_constant_answer_are_named(client):
    a, x, y = planted()
    table = pd.DataFrame(x, columns=list("abcd")).assign(kind=7 - y)
    with pytest.warns(graphinfo.GraphinfoWarning, match="column kind gives away every label"):
        client.train_node_classifier(a, features=table, labels=y)
    assert not client.train_node_classifier(a, features=x, labels=y).warnings
    with pytest.warns(graphinfo.GraphinfoWarning, match='every node is predicted to be "0"'):
        client.train_node_classifier(a, features=x, labels=1 * (np.arange(300) % 25 == 0))


def test_predict_finds_its_columns_by_name(client):
    a, x, y = planted()
    table = pd.DataFrame(x, columns=list("abcd"))
    trained = client.train_node_classifier(a, features=table, labels=y)
    found = client.predict(trained.model, a, features=table.assign(y=y)[list("ydcab")])
    assert np.array_equal(found.probabilities, trained.probabilities)


@pytest.mark.parametrize("seed", range(4))
def test_a_decisive_graph_feature_beats_learning_by_heart(client, seed):
    rng = np.random.default_rng(seed)
    trees = [nx.from_prufer_sequence(rng.integers(14, size=12).tolist()) for _ in range(600)]
    y = rng.integers(2, size=600)
    feature = y + 0.2 * rng.normal(size=600)
    trained = client.train_graph_classifier(trees, labels=y, graph_features=feature, seed=seed)
    assert trained.test_accuracy > 0.9


def test_labels_may_be_a_frame_of_truth_values(client):
    graphs = [make(n) for make in (nx.path_graph, nx.star_graph) for n in range(4, 14)]
    labels = pd.DataFrame({"path": np.arange(20) < 10, "large": np.arange(20) % 10 > 4})
    trained = client.train_graph_classifier(graphs, labels=labels, epochs=2)
    assert list(trained.classes) == ["path", "large"]


@pytest.mark.parametrize("seed", range(4))
def test_patience_outlasts_the_first_plateau(client, seed):
    graph = nx.planted_partition_graph(3, 200, 0.04, 0.004, seed=0)
    assert client.train_link_predictor(graph, seed=seed).test_auc > 0.65


def test_missing_links_keep_a_graph_bipartite(client):
    graph = nx.bipartite.random_graph(40, 40, 0.2, seed=0)
    pairs = client.predict(client.train_link_predictor(graph).model, graph, top=50).pairs
    assert len(pairs) == 50 and np.all((pairs[:, 0] < 40) != (pairs[:, 1] < 40))


@pytest.mark.parametrize(
    "graph",
    [nx.random_regular_graph(4, 20, seed=2), nx.path_graph(20), nx.cycle_graph(20)],
    ids=["regular", "path", "cycle"],
)
def test_of_many_graphs_with_one_basis_the_covariance_picks_its_own(client, graph):
    a = nx.to_numpy_array(graph)
    blur = np.eye(20) + 0.1 * a + 0.05 * a @ a
    assert np.allclose(client.infer_topology(covariance=blur @ blur).adjacency, a, atol=1e-3)


@pytest.mark.parametrize("graph", [nx.random_regular_graph(4, 20, seed=2), nx.path_graph(20)])
def test_of_many_graphs_within_the_noise_signals_give_the_sparse_one(client, graph):
    a = nx.to_numpy_array(graph)
    blur = np.eye(20) + 0.1 * a + 0.05 * a @ a
    signals = np.random.default_rng(0).normal(size=(100_000, 20)) @ blur
    assert np.mean((client.infer_topology(signals=signals).adjacency > 0) != a) < 0.05


def test_a_job_gives_its_model_to_the_command_line(cli, tmp_path):
    nx.write_edgelist(nx.path_graph(8), tmp_path / "edges.csv", delimiter=",", data=False)
    words = "--graph=edges.csv", "--labels=0;0;0;0;1;1;1;1", "--detach"
    job = cli("train-node-classifier", *words).stdout.strip()
    cli("jobs", "wait", job)
    cli("jobs", "results", job, "--row=0", "--output=trained")
    assert cli("predict", "--model=trained", "--graph=edges.csv").returncode == 0


@pytest.mark.parametrize("process", ["heat", "uneven gains"])
def test_a_graph_is_found_where_the_filter_has_a_diagonal_of_its_own(client, process):
    rng = np.random.default_rng(0)
    a = nx.to_numpy_array(nx.gnm_random_graph(20, 38, seed=11))
    blur = {
        "heat": expm(0.4 * (a - np.diag(a.sum(1)))),
        "uneven gains": (np.eye(20) + 0.1 * a) * rng.uniform(0.9, 1.1, 20),
    }[process]
    found = client.infer_topology(rng.normal(size=(20_000, 20)) @ blur)
    assert np.array_equal(found.adjacency > 0, a > 0)


@pytest.mark.parametrize(("sides", "size", "chance"), [(2, 60, 0.3), (2, 400, 0.02), (3, 100, 0.1)])
def test_missing_links_join_unlike_nodes_where_edges_do(client, sides, size, chance):
    table = chance * np.where(np.eye(sides), 0.03, 1)
    graph = nx.stochastic_block_model([size] * sides, table.tolist(), seed=5)
    links = client.train_link_predictor(graph)
    pairs = client.predict(links.model, graph, top=100).pairs // size
    assert np.mean(pairs[:, 0] != pairs[:, 1]) > 0.95
    signs = np.repeat(
        [1, -1], [16 - links.model.opposed_dimensions, links.model.opposed_dimensions]
    )
    logits = links.embedding[links.test_pairs].prod(axis=1) @ signs
    edges, others = logits.reshape(2, -1)
    assert links.test_auc == pytest.approx(np.mean(edges[:, None] > others), abs=1e-3)


def test_links_without_a_pattern_are_flagged(client):
    links = client.train_link_predictor(nx.random_regular_graph(10, 600, seed=0))
    assert "near_chance" in [w.code for w in links.warnings]
    assert links.model.opposed_dimensions == 0


def test_graphs_are_told_apart_by_the_size_of_their_weights(client):
    rng = np.random.default_rng(0)
    labels = np.arange(120) % 2
    shapes = [nx.to_numpy_array(nx.gnm_random_graph(12, 24, seed=i)) for i in range(120)]
    weights = [a * (rng.uniform(1, 2) + 2 * k) for a, k in zip(shapes, labels, strict=True)]

    def graphs(unit):
        return [nx.from_numpy_array(unit * a) for a in weights]

    for unit in 1e-6, 1:
        trained = client.train_graph_classifier(graphs(unit), labels=labels)
        assert trained.test_accuracy == 1
    assert np.array_equal(client.predict(trained.model, graphs=graphs(1)).predictions, labels)
    with pytest.raises(graphinfo.InvalidInput, match="same unit"):
        client.predict(trained.model, graphs=graphs(1000))
    bare = client.predict(trained.model, graphs=[nx.path_graph(12)])
    assert "no_weights" in [w.code for w in bare.warnings]


def test_amounts_are_not_taken_for_classes(client):
    graphs = [nx.gnp_random_graph(20, 0.2, seed=i) for i in range(100)]
    with pytest.raises(graphinfo.InvalidInput, match="look like amounts"):
        client.train_graph_classifier(graphs, labels=[g.number_of_edges() for g in graphs])
    with pytest.raises(graphinfo.InvalidInput, match="look like amounts"):
        client.depth_profile(nx.path_graph(200), labels=np.linspace(0, 3, 200).round(1))
