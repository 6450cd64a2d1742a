"""TrainGraphClassifier, TrainLinkPredictor and InferTopology."""

import itertools

import graphinfo
import networkx as nx
import numpy as np
import pytest
from conftest import public_data
from meshes import relabelled
from scipy.special import expit
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from test_networks import Weights, citations, normalized, planted

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def molecules(count, seed):
    """Trees of atoms. The labels: has an N next to an O, and has a double bond."""
    rng, graphs, labels = np.random.default_rng(seed), [], []
    for _ in range(count):
        graph = nx.random_labeled_tree(int(rng.integers(4, 12)), seed=int(rng.integers(2**30)))
        atoms = dict(enumerate(rng.choice(list("CCNO"), len(graph)).tolist()))
        bonds = {edge: 1 + (rng.random() < 0.1) for edge in graph.edges}
        nx.set_node_attributes(graph, atoms, "label")
        nx.set_edge_attributes(graph, bonds, "label")
        graphs.append(graph)
        labels.append([any({atoms[u], atoms[v]} == {*"NO"} for u, v in bonds), 2 in bonds.values()])
    return graphs, np.array(labels, int)


@pytest.mark.parametrize(
    "options", [{}, {"pooling": "mean"}, {"pooling": "coarsen", "architecture": "chebnet"}], ids=str
)
def test_many_labels_are_learned_from_atoms_and_bonds(client, options):
    graphs, labels = molecules(2000, 0)
    r = client.train_graph_classifier(graphs, labels, **options)
    test = r.split == "test"
    for name in "micro", "macro":
        expected = f1_score(labels[test], r.predictions[test], average=name)
        assert getattr(r, f"test_{name}_f1") == pytest.approx(expected) and expected > 0.85
    new, truth = molecules(200, 1)
    found = client.predict(r.model, graphs=new)
    assert f1_score(truth, found.predictions, average="micro") > 0.85
    copies = [relabelled(graph, 0) for graph in new]
    for graph, (copy, ids) in zip(new, copies, strict=True):
        nx.set_node_attributes(copy, {ids[node]: data for node, data in graph.nodes.items()})
    again = client.predict(r.model, graphs=[copy for copy, _ in copies]).probabilities
    # Graclus must choose among nodes that look alike.
    assert np.mean(abs(again - found.probabilities) < 1e-4) > (0.95 if len(options) > 1 else 0.999)


def test_the_graph_network_is_its_dense_formula(client):
    graphs = [nx.star_graph(3), nx.path_graph(5), nx.empty_graph(1)]
    extra = np.array([[1.0], [2], [6]])
    r = client.train_graph_classifier(
        graphs, ["a;b", "b", "a"], extra, radius=0, hidden=5, epochs=3
    )
    assert r.classes == ["a", "b"] and (r.split == "train").all()

    def probabilities(rows):
        take = Weights(r.model)
        table, layers = take(4, 5)[list(rows)], [(take(5, 5), take(1, 5)) for _ in range(2)]
        sums = []
        for a in map(nx.to_numpy_array, graphs):
            h = table[a.sum(1).astype(int)]
            for w, b in layers:
                h = normalized(a + np.eye(len(a))) @ (h @ w + b).clip(0)
            sums.append(h.sum(0))
        return expit(sums @ take(5, 2) + take(1, 2) + 30 * (extra - 3) / extra.std() @ take(1, 2))

    # The colours are the four degrees, in the order of their hashes.
    errors = [
        abs(probabilities(p) - r.probabilities).max() for p in itertools.permutations(range(4))
    ]
    assert min(errors) < 1e-6


def test_identical_graphs_stay_on_one_side(client):
    shapes = [nx.random_labeled_tree(9, seed=seed) for seed in range(40)]
    graphs = [relabelled(shape, seed)[0] for shape in shapes for seed in range(5)]
    r = client.train_graph_classifier(graphs, np.arange(200) // 5 % 2, epochs=1)
    sides = {}
    for graph, side in zip(graphs, r.split, strict=True):
        sides.setdefault(nx.weisfeiler_lehman_graph_hash(graph, iterations=9), set()).add(side)
    assert all(len(own) == 1 for own in sides.values()) and {*r.split} == {"train", "val", "test"}
    leaky = client.train_graph_classifier(
        graphs,
        np.arange(200) // 5 % 2,
        split=["train", "train", "train", "val", "test"] * 40,
        epochs=1,
    )
    assert "40 of the 40 test graphs are also in train" in leaky.warnings[0].message


def test_kegg(cli):
    folder = public_data("kegg")
    r = cli.json(
        *("train-graph-classifier", f"--graphs={folder}", f"--split={folder}/compounds.csv:split"),
        f"--graph-features={folder}/KEGG_graph_attributes.txt",
    )
    assert r["test_micro_f1"] >= 0.8 and r["predictions"]["shape"] == [4935, 11]


@pytest.mark.parametrize("architecture", ["gae", "vgae"])
def test_links_are_scored_by_an_encoder_that_never_saw_them(client, architecture):
    a, x, _ = planted()
    r = client.train_link_predictor(a, x, architecture=architecture, validation_share=0, epochs=100)
    u, v = r.test_pairs.T
    truth, logits = a[u, v], (r.embedding[u] * r.embedding[v]).sum(1, dtype=float)
    assert truth.tolist() == sorted(truth, reverse=True) and truth.mean() == 0.5
    assert r.test_auc == pytest.approx(roc_auc_score(truth, logits), abs=1e-4) and r.test_auc > 0.68
    assert r.test_average_precision == pytest.approx(average_precision_score(truth, logits), 1e-4)
    a[u, v] = a[v, u] = 0
    take, s = Weights(r.model), normalized(a + np.eye(300))
    hidden = (s @ ((x - x.mean(0)) / x.std(0)) @ take(4, 32) + take(1, 32)).clip(0)
    assert r.embedding == pytest.approx(s @ hidden @ take(32, 16) + take(1, 16), abs=1e-4)
    found = client.predict(r.model, a, x, pairs=r.test_pairs)
    assert found.predictions == pytest.approx(expit(logits), abs=1e-5)
    scores = np.where(np.triu(1 - a, 1), r.embedding @ r.embedding.T, -np.inf)
    best = client.predict(r.model, a, x, top=20)
    assert scores[*best.pairs.T] == pytest.approx(np.sort(scores, None)[:-21:-1], abs=1e-4)


def test_links_of_a_random_graph_cannot_be_told(client):
    graph = nx.random_regular_graph(8, 1000, 0)
    assert client.train_link_predictor(graph).test_auc < 0.56


def test_links_between_named_nodes(cli, tmp_path):
    graph = nx.relabel_nodes(nx.connected_caveman_graph(6, 8), "n{}".format)
    graph.remove_edge("n2", "n3")
    nx.write_edgelist(graph, tmp_path / "edges.txt", data=False)
    cli.json("train-link-predictor", "--graph=edges.txt", "--output=links")
    command = "predict", "--model=links", "--graph=edges.txt"
    near, far = cli.json(*command, "--pairs=n2,n3;n2,n30")["predictions"]["values"]
    assert near > 0.8 > 0.7 > far
    cli.json(*command, "--top=3", "--output=found")
    assert np.loadtxt(tmp_path / "found/pairs.csv", str, delimiter=",").shape == (3, 2)
    assert '"n99", which is no node' in cli.error(*command, "--pairs=n2,n99")


def test_cora_links(client):
    edges, x, *_ = citations("cora")
    assert (
        np.mean([client.train_link_predictor(edges, x, seed=s).test_auc for s in range(10)])
        >= 0.905
    )


def shift_and_filter(seed):
    graphs = (nx.gnp_random_graph(20, 0.2, 100 * seed + k) for k in itertools.count())
    a = nx.to_numpy_array(next(graph for graph in graphs if nx.is_connected(graph)))
    s = a / np.linalg.eigvalsh(a)[-1]
    return a, 0.3 * np.eye(20) + 0.2 * s + s @ s + 0.8 * s @ s @ s


@pytest.mark.parametrize("seed", range(10))
def test_an_exact_covariance_gives_its_graph(client, seed):
    a, h = shift_and_filter(seed)
    r = client.infer_topology(covariance=h @ h)
    assert r.adjacency == pytest.approx(a, abs=1e-4) and r.residual < 1e-6 and not r.warnings


def test_signals_beat_the_baseline_where_high_powers_dominate(client):
    scores = []
    for seed in range(4):
        a, h = shift_and_filter(seed)
        signals = np.random.default_rng(seed).normal(size=(100_000, 20)) @ h
        r = client.infer_topology(1e-3 * signals + 5)
        scores.append([f1_score(a.ravel(), m.ravel() > 0) for m in (r.adjacency, r.baseline)])
    ours, baseline = np.mean(scores, 0)
    assert ours > 0.85 and baseline < 0.7 and r.plot().images
    assert client.infer_topology(signals[:100]).warnings[0].code == "few_signals"
    assert (
        client.infer_topology(covariance=np.cov(signals.T)).warnings[0].code == "inexact_covariance"
    )
    with pytest.raises(graphinfo.LimitExceeded, match="limit is 1000 nodes"):
        client.infer_topology(np.zeros((3, 1001)))
