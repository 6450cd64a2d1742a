"""TrainNodeClassifier and Predict. The forward passes are checked against dense formulas."""

import time

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import public_data
from scipy.io import mmread
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.metrics import f1_score

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def planted(n=300, seed=0, columns=4):
    """Three blocks, whose features say little one node at a time."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3
    a = np.triu(rng.random((n, n)) < np.where(y[:, None] == y, 24 / n, 2 / n), 1)
    return 1.0 * (a | a.T), np.eye(3, columns)[y] + rng.normal(size=(n, columns)), y


class Weights:
    def __init__(self, model):
        self.left = model.weights.astype(float)

    def __call__(self, rows, columns):
        taken, self.left = np.split(self.left, [rows * columns])
        return taken.reshape(rows, columns)


def normalized(a):
    return a / np.sqrt(np.outer(a.sum(1), a.sum(0)).clip(1e-30))


def dense_logits(model, a, x):
    take, n = Weights(model), len(a)
    a = a / a[a > 0].mean()
    s, m, eye = normalized(a + np.eye(n)), normalized(a), np.eye(n)
    filters = {
        "chebnet": [eye, -m, 2 * m @ m - eye, 3 * m - 4 * m @ m @ m],
        "tagcn": [eye, m, m @ m, m @ m @ m],
        "sgc": [np.linalg.matrix_power(s, model.layers)],
        "gln": [np.linalg.matrix_power(s, model.layers)],
    }.get(model.architecture, [s])[::-1]
    filters += [f.T for f in filters if model.get("directed")]

    def layer(inputs, width, filters=filters):
        return sum(f @ h @ take(h.shape[1], width) for f in filters for h in inputs) + take(
            1, width
        )

    inputs = [(x - x.mean(0)) / x.std(0)]
    if model.architecture == "agnn":
        h = layer(inputs, model.hidden, [eye]).clip(0)
        for _ in range(model.layers):
            units = h / np.linalg.norm(h, axis=1, keepdims=True).clip(1e-30)
            p = (a + eye) * np.exp(take(1, 1) * (units @ units.T))
            h = p / p.sum(1, keepdims=True) @ h
        return layer([h], 3, [eye])
    if model.architecture == "gln":
        inputs = [inputs[0] @ take(x.shape[1], model.hidden)]
    for k in range(0 if model.architecture in ("sgc", "gln") else model.layers - 1):
        h = layer(inputs, model.hidden).clip(0)
        if k and model.links == "residual":
            h = inputs[0] + h / model.layers
        inputs = [*inputs, h] if k and model.links == "dense" else [h]
    return layer(inputs, 3)


@pytest.mark.parametrize(
    ("architecture", "links", "directed"),
    [(name, "none", False) for name in ("gcn", "chebnet", "sgc", "gln", "agnn", "tagcn")]
    + [("gcn", "residual", True), ("tagcn", "dense", True), ("sgc", "none", True)],
)
def test_the_forward_pass_is_the_dense_formula(client, architecture, links, directed):
    a, x, y = planted(60)
    a *= np.random.default_rng(0).uniform(1, 9, a.shape)
    a[7], a[:, 7] = 0, 0
    a = a if directed else a + a.T
    options = {"architecture": architecture, "links": links, "layers": 3, "order": 3, "hidden": 11}
    r = client.train_node_classifier(a, x, y, epochs=5, **options)
    assert r.probabilities == pytest.approx(softmax(dense_logits(r.model, a, x), 1), abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [{"architecture": name} for name in ("gcn", "chebnet", "sgc", "gln", "agnn", "structural")]
    + [{"architecture": "tagcn", "weight_dropout": 0.2, "hop_dropout": 0.2}],
    ids=str,
)
def test_what_is_learned_holds_on_a_new_graph(client, options):
    r = client.train_node_classifier(*planted(600), **options)
    a, x, y = planted(450, seed=1)
    least = 0.8 if options["architecture"] == "structural" else 0.85
    assert r.test_accuracy > least
    assert np.mean(client.predict(r.model, a, x).predictions == y) > least


def test_scores_follow_from_the_predictions_and_the_split(client):
    a, x, y = planted()
    names = np.array(["ant", "bee", "fly", None])[np.where(np.arange(300) < 30, 3, y)]
    r = client.train_node_classifier(a, x, names, layers=0)
    assert pd.Series(r.split).value_counts().to_dict() == dict(train=162, val=54, test=54, none=30)
    test = r.split == "test"
    truth = names[test].astype(str)
    assert r.test_accuracy == np.mean(r.predictions[test] == truth) < 0.8
    assert r.test_macro_f1 == pytest.approx(f1_score(truth, r.predictions[test], average="macro"))
    assert (
        r.best_epoch == (r.history.validation_score - 0.1 * r.history.validation_loss).argmax() + 1
    )
    assert list(r.to_frame())[:2] == ["predictions", "probabilities_ant"]
    assert len(r.plot().lines) == 3 and r.plot(show="score")


def test_test_labels_play_no_part(client):
    a, x, y = planted()
    split = np.repeat(["train", "val", "test"], 100)
    r, other = (
        client.train_node_classifier(a, x, labels, split)
        for labels in (y, np.r_[y[:200], y[:100] * 0])
    )
    assert np.array_equal(r.model.weights, other.model.weights)


def test_units_offsets_form_and_threads_change_nothing(client):
    a, x, y = planted(3000, columns=40)
    a = csr_array(a)
    first = client.train_node_classifier(a, x, y, epochs=10).probabilities
    moved = client.train_node_classifier(1e-6 * a, x * np.logspace(-5, 5, 40) + 1e3, y, epochs=10)
    assert moved.probabilities == pytest.approx(first, abs=1e-3)
    words = 1.0 * (x > 2)
    with graphinfo.local(threads=1) as single:
        for architecture in "gcn", "agnn":
            options = {"architecture": architecture, "epochs": 5}
            for dense, other in (x, x), (words, csr_array(words)):
                assert np.array_equal(
                    client.train_node_classifier(a, dense, y, **options).probabilities,
                    single.train_node_classifier(a, other, y, **options).probabilities,
                )


def test_numbers_are_regressed(client):
    a, x, _ = planted(600)
    y = 500 + 40 * normalized(a + np.eye(600)) @ x[:, 0]
    known = np.where(np.arange(600) % 7 == 0, np.nan, y)
    r = client.train_node_classifier(a, x, known, architecture="tagcn")
    test = r.split == "test"
    assert r.test_r2 > 0.9 and r.test_accuracy is None and np.isfinite(r.predictions).all()
    assert r.test_rmse == pytest.approx(np.sqrt(np.mean((r.predictions - y)[test] ** 2)), 1e-4)


def test_without_features_nodes_are_known_by_id(client):
    a, _, y = planted()
    graph = nx.relabel_nodes(nx.from_numpy_array(a), "n{}".format)
    r = client.train_node_classifier(graph, labels=y)
    assert r.test_accuracy > 0.9
    grown = nx.Graph([("new", "n0"), ("new", "n3"), *reversed(list(graph.edges))])
    found = client.predict(r.model, grown)
    assert found.predictions[0] == 0 and found.warnings[0].code == "new_nodes"
    with pytest.raises(graphinfo.InvalidInput, match="none of the nodes"):
        client.predict(r.model, a)


def test_a_structural_network_finds_blocks_of_equal_degree_in_a_new_graph(client):
    model = {"shares": [0.35, 0.65], "probabilities": [[0.7, 0.1615], [0.1615, 0.4515]]}
    first, new = (client.sample_graph({"block_model": model}, n=n, seed=n) for n in (300, 400))
    r = client.train_node_classifier(first.graph, labels=first.blocks, architecture="structural")
    assert np.mean(client.predict(r.model, new.graph).predictions == new.blocks) > 0.95


def test_attention_is_a_graph_whose_rows_sum_to_one(client):
    club = nx.relabel_nodes(nx.karate_club_graph(), "n{}".format)
    labels = nx.get_node_attributes(club, "club")
    attention = client.train_node_classifier(club, labels=labels, architecture="agnn").attention
    assert attention.edges.shape == (2 * 78 + 34, 2)
    assert np.allclose(pd.Series(attention.weights).groupby(attention.edges[:, 0]).sum(), 1)


def test_a_saved_model_predicts_alike_after_a_restart_and_in_either_client(cli, tmp_path):
    a, x, y = planted()
    for name, array in dict(a=a, x=x, y=y).items():
        np.save(tmp_path / name, array)
    data = "--graph=a.npy", "--features=x.npy"
    cli.json("train-node-classifier", *data, "--labels=y.npy", "--output=trained")
    expected = np.load(tmp_path / "trained/probabilities.npy")
    model = graphinfo.Model.load(tmp_path / "trained")
    with graphinfo.local() as client:
        assert np.array_equal(client.predict(model, a, x).probabilities, expected)
    model.save(tmp_path / "copy.pb")
    cli.json("predict", "--model=copy.pb", *data, "--output=again")
    assert np.array_equal(np.load(tmp_path / "again/probabilities.npy"), expected)
    (tmp_path / "cut.pb").write_bytes((tmp_path / "copy.pb").read_bytes()[:-9])
    assert "cut short" in cli.error("predict", "--model=cut.pb", *data)


def test_errors_name_their_cause(client):
    a, x, y = planted(60)
    frame = pd.DataFrame(x, columns=list("abcd"))
    good = {"graph": a, "features": frame, "labels": y}
    for change, message in [
        ({"features": x[:50]}, "features: has 50 rows, but graph has 60"),
        ({"labels": y[:50]}, "labels: has 50 rows"),
        ({"labels": y * 0}, "has 1 classes"),
        ({"graph": -a}, "has the weight -1"),
        ({"features": csr_array(np.where(x > 2, np.nan, 0))}, "not a finite number"),
        ({"learning_rate": 1e5}, "diverged in epoch .* lower learning_rate"),
        ({"learning_rate": 1e30}, "diverged"),
        ({"split": ["test"] * 60}, "marked train"),
        ({"architecture": "vgae"}, "for predicting links"),
        ({"dropout": 1}, "dropout: is 1"),
    ]:
        with pytest.raises(graphinfo.InvalidInput, match=message):
            client.train_node_classifier(**good | change)
    model = client.train_node_classifier(**good).model
    for change, features, message in [
        ({}, x[:, :3], "has 3 columns, but the model was trained on 4"),
        ({}, frame.rename(columns={"a": "e"}), 'is "e", but in training it was "a"'),
        ({}, x * 1e200, "in the same unit"),
        ({}, x * [1, 1, 1, 100], "column 3 is mostly far"),
        ({"format": 2}, x, "format 2"),
        ({"hidden": 17}, x, "but its network has"),
    ]:
        with pytest.raises(graphinfo.InvalidInput, match=message):
            client.predict(model | change, a, features)


def test_a_job_shows_its_progress_and_can_be_cancelled(client):
    a, x, y = planted(1500)
    fields = {"graph": csr_array(a), "features": x, "labels": y}
    job = client.submit("train_node_classifier", **fields, epochs=100_000, patience=0)
    start = time.monotonic()
    while job.status().progress == 0 and time.monotonic() - start < 60:
        time.sleep(0.02)
    assert 0 < job.status().progress < 1 and job.cancel().status().state == "cancelled"
    sweep = client.sweep("train_node_classifier", **fields, vary={"layers": [0, 2]}, repeats=2)
    accuracy = sweep.wait().to_dataframe().groupby("layers")["test_accuracy"].mean()
    assert accuracy[2] > accuracy[0] + 0.2 and sweep.plot().get_xlabel() == "layers"


def citations(name):
    folder = public_data(name)
    table = pd.read_csv(folder / "labels.csv", index_col="node")
    x = mmread(folder / "features.mtx")
    return pd.read_csv(folder / "edges.csv"), x, table["label"], table["split"]


def mean_accuracy(client, data, seeds=10, **options):
    runs = (client.train_node_classifier(*data, seed=seed, **options) for seed in range(seeds))
    return 100 * np.mean([r.test_accuracy for r in runs])


@pytest.mark.parametrize(
    ("name", "architecture", "least"),
    [
        ("cora", "gcn", 81),
        ("cora", "chebnet", 80.5),
        ("cora", "sgc", 80.5),
        ("cora", "agnn", 81.5),
        ("cora", "tagcn", 80.5),
        ("citeseer", "gcn", 70),
    ],
)
def test_published_accuracy(client, name, architecture, least):
    assert mean_accuracy(client, citations(name), architecture=architecture) >= least


def test_residual_links_keep_a_deep_network_good(client):
    data = citations("cora")
    deep = mean_accuracy(client, data, layers=8, links="residual")
    assert deep > mean_accuracy(client, data) - 3


@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_the_recommended_depths_hold_a_good_one(client, name):
    data = citations(name)
    trained = {depth: mean_accuracy(client, data, 3, layers=depth) for depth in range(6)}
    advised = client.depth_profile(*data, depths=range(9)).recommended_depths
    assert max(trained.get(depth, 0) for depth in advised) > max(trained.values()) - 1
