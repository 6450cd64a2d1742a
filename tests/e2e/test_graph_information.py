"""GraphMutualInformation, CompareGraphs, and the distances that they share."""

import time

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import public_data
from meshes import collection, mesh, relabelled, rewired
from scipy.linalg import expm
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, jensenshannon
from scipy.special import entr
from sklearn.metrics import mutual_info_score

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")
KARATE = nx.Graph(nx.karate_club_graph().edges)
SYMMETRIC = {
    "karate": KARATE,
    "cube": nx.hypercube_graph(6),
    "star": nx.star_graph(40),
    "tree": nx.balanced_tree(2, 5),
    "regular": nx.random_regular_graph(3, 80, 0),
    "ring": nx.cycle_graph(500),
    "pieces": nx.disjoint_union_all(
        [nx.cycle_graph(k) for k in (3, 4, 6, 6)] + [nx.Graph({0: []})]
    ),
}


def aligned(client, graph, other, **options):
    return client.graph_mutual_information(graph, other, correspondence="align", **options)


def test_distances_of_karate_without_an_edge(client):
    other = KARATE.copy()
    other.remove_edge(0, 1)
    shares = [np.bincount([d for _, d in g.degree], minlength=18) for g in (KARATE, other)]
    spectra = [nx.normalized_laplacian_spectrum(g) for g in (KARATE, other)]
    for kind, value in {
        "quantum_jensen_shannon": 0.009650,
        "netlsd": 0.128317,
        "hamming": 1 / 561,
        "degree_divergence": jensenshannon(*shares, base=2) ** 2,
        "laplacian_spectrum": np.linalg.norm(spectra[0] - spectra[1]),
    }.items():
        r = client.graph_distance(KARATE, other, kind=kind)
        assert r.value == pytest.approx(value, abs=1e-6) and r.exactness == "exact", kind
        assert client.graph_distance(KARATE, KARATE, kind=kind).value == 0


def test_a_node_that_one_graph_lacks_has_no_edges_there(client):
    first, second = nx.path_graph("abcd"), nx.path_graph("edbc")
    states = []
    for graph in first, second:
        whole = nx.compose(nx.empty_graph("abcde"), graph)
        heat = expm(-0.7 * nx.laplacian_matrix(whole).toarray())
        states.append(heat / heat.trace())
    s = [entr(np.linalg.eigvalsh(rho)).sum() / np.log(2) for rho in (*states, sum(states) / 2)]
    r = client.graph_distance(first, second, kind="quantum_jensen_shannon", beta=0.7)
    assert r.value == pytest.approx(np.sqrt(s[2] - (s[0] + s[1]) / 2))
    assert client.graph_distance(first, second, kind="hamming").value == pytest.approx(4 / 10)
    one_way = nx.DiGraph(first.edges)
    assert client.graph_distance(first, one_way, kind="hamming").value == pytest.approx(3 / 12)


def test_netlsd_of_large_graphs_is_bracketed(client):
    n, times = 4000, np.logspace(-2, 2, 256)
    ring = np.exp(-np.outer(times, 1 - np.cos(2 * np.pi * np.arange(n) / n))).sum(1)
    star = 1 + (n - 2) * np.exp(-times) + np.exp(-2 * times)
    r = client.graph_distance(
        nx.cycle_graph(n), nx.star_graph(n - 1), kind="netlsd", normalization="empty"
    )
    truth = np.linalg.norm(ring - star) / n
    assert r.exactness == "estimate" and r.lower_bound < truth < r.upper_bound < 1.01 * truth


@pytest.mark.parametrize("name", SYMMETRIC)
def test_labels_and_order_change_no_score(client, name):
    graph, other = SYMMETRIC[name], mesh(50, 0)

    def scores(a, b):
        kinds = "netlsd", "henze_penrose", "laplacian_spectrum", "entropy_gap"
        r = aligned(client, a, b)
        return [client.graph_distance(a, b, kind=kind).value for kind in kinds] + [
            *(r.value, r.information, r.residual),
            client.graph_entropy(a, kind="embedding").value,
        ]

    expected = scores(graph, other)
    for seed in range(2):
        copy, _ = relabelled(graph, seed)
        assert scores(copy, relabelled(other, seed)[0]) == pytest.approx(expected)
        same = aligned(client, graph, copy)
        assert same.value == 1 and same.scaled_edge_information == pytest.approx(1)
    assert aligned(client, other, graph).value == expected[4]


@pytest.mark.parametrize("n", [100, 1200])
def test_aligning_finds_the_nodes_of_a_damaged_copy(client, n):
    graph = mesh(n, 3)
    damaged = graph.copy()
    damaged.remove_edges_from(list(graph.edges)[::50])
    damaged.remove_nodes_from([5, 50])
    copy, ids = relabelled(damaged, 0)
    r = aligned(client, graph, copy)
    assert r.measure == "similarity" and r.p_value is None and len(r.nodes) == n - 2
    assert np.mean([ids.get(a) == b for a, b in zip(r.nodes, r.other_nodes, strict=True)]) > 0.8
    assert r.value > aligned(client, graph, mesh(n, 4)).value + 0.1
    costs = cdist(r.coordinates, r.other_coordinates, "sqeuclidean")
    assert costs.trace() == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-3)
    assert r.residual == pytest.approx(np.sqrt(costs.trace() / len(costs)))
    upper = np.triu_indices(n - 2, 1)
    edges = nx.to_numpy_array(graph, r.nodes)[upper], nx.to_numpy_array(copy, r.other_nodes)[upper]
    assert r.edge_information == pytest.approx(mutual_info_score(*np.int8(edges)))


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: mesh(40, seed),
        lambda seed: nx.gnp_random_graph(40, 0.04, seed),
        lambda seed: nx.relabel_nodes(nx.star_graph(29), {0: seed % 29, seed % 29: 0}),
    ],
    ids=["meshes", "disconnected", "stars"],
)
def test_independent_graphs_are_rejected_at_the_stated_level(client, draw):
    seeds = np.random.default_rng(0).integers(10**6, size=(150, 2)).tolist()
    found = [
        client.graph_mutual_information(draw(a), draw(b), permutations=19, seed=a) for a, b in seeds
    ]
    assert 2 <= sum(r.p_value <= 0.05 for r in found) <= 15
    values = [r.value for r in found]
    assert abs(np.mean(values)) < 3 * np.std(values) / np.sqrt(len(values))


def test_information_falls_with_noise(client):
    def means(share):
        graphs = [mesh(100, seed) for seed in range(8)]
        found = [
            client.graph_mutual_information(g, rewired(g, share, 0), permutations=19)
            for g in graphs
        ]
        return np.mean([(r.value, r.conditional_entropy) for r in found], axis=0)

    values, entropies = np.transpose([means(share) for share in (0, 0.02, 0.1, 0.4, 1)])
    assert (np.diff(values) < 0).all() and values[0] > 5 and abs(values[-1]) < 0.2
    assert entropies[0] == 0 and entropies[-1] > 3


def test_edges_show_dependence_that_an_embedding_misses(client):
    graph = nx.gnp_random_graph(200, 0.1, 0)
    assert client.graph_mutual_information(graph, rewired(graph, 0.85, 0)).p_value == 1 / 200


def test_the_empirical_reference(client):
    first, second = mesh(100, 0), mesh(100, 1)
    own, apart = (
        client.graph_mutual_information(first, g, reference="empirical") for g in (first, second)
    )
    assert 2.8 < own.value < 4 and apart.value < -1.5


def test_the_default_pairing_follows_the_ids(client):
    named = nx.relabel_nodes(KARATE, "n{}".format)
    for graph, other, measure in [
        (KARATE, KARATE, "mutual_information"),
        (named, named.subgraph(list(named)[:30]), "mutual_information"),
        (KARATE, mesh(40, 0), "similarity"),
        (KARATE, named, "similarity"),
    ]:
        assert client.graph_mutual_information(graph, other).measure == measure
    with pytest.raises(graphinfo.InvalidInput, match="shares no node id"):
        client.graph_mutual_information(KARATE, named, correspondence="ids")


def test_tiny_and_edgeless_graphs_have_answers(client):
    graphs = [nx.empty_graph(1), nx.empty_graph(4), nx.path_graph(2), nx.complete_graph(4), KARATE]
    similar = client.compare_graphs(graphs).matrix
    assert (similar.diagonal() == 1).all() and (similar[:2, 2:] == 0).all()
    assert ((similar >= 0) & (similar <= 1)).all()
    for measure in ["netlsd", "henze_penrose", "hamming", "entropy_gap", "quantum_jensen_shannon"]:
        assert np.isfinite(client.compare_graphs(graphs, measure=measure).matrix).all()
    r = client.graph_mutual_information(nx.empty_graph(34), KARATE)
    assert (r.value, r.p_value) == (0, 1)


def test_too_many_nodes_to_align_are_refused_at_once(client):
    path = np.c_[np.arange(10_000), np.arange(1, 10_001)]
    start = time.monotonic()
    with pytest.raises(
        graphinfo.GraphinfoError, match="other: has 10001 nodes; the limit .* 10000"
    ):
        aligned(client, path[:-1], path)
    assert time.monotonic() - start < 5


def test_a_collection_has_the_values_of_its_pairs(client):
    graphs = {f"g{n}": mesh(n, n) for n in (20, 30, 31)}
    r = client.compare_graphs(graphs)
    assert r.names.tolist() == list(graphs) and not r.is_distance
    assert r.matrix[2, 0] == aligned(client, graphs["g20"], graphs["g31"]).value
    for kind in [
        "cut_distance",
        "cut_norm",
        "netlsd",
        "hamming",
        "degree_divergence",
        "henze_penrose",
    ]:
        pair = client.graph_distance(graphs["g30"], graphs["g31"], kind=kind)
        assert client.compare_graphs(graphs, measure=kind).matrix[1, 2] == pair.value
    same = [KARATE, rewired(KARATE, 0.1, 0)]
    found = client.compare_graphs(same, measure="mutual_information").matrix[0, 1]
    assert found == client.graph_mutual_information(*same, permutations=19).value


def test_recall_is_by_rank_and_ties_share(client):
    paths = [nx.path_graph(n) for n in (5, 6, 9, 10, 30)]
    r = client.compare_graphs(paths, measure="netlsd", labels=["a", "b", "a", "b", None])
    assert r.recall.tolist() == [0, 0.5, 1, 1] and r.nearest_accuracy == 0
    tied = client.compare_graphs([KARATE] * 5, measure="netlsd", labels=list("aabbb"))
    assert tied.recall == pytest.approx([0.25, 0.5, 0.75, 1]) and tied.retrieval_auc == 0.625


def test_retrieval_of_fresh_meshes(client):
    graphs, labels = collection(2024)
    r = client.compare_graphs(graphs, labels=labels)
    assert r.retrieval_auc >= 0.80
    assert r.plot().images and r.plot(show="recall").lines


def test_retrieval_of_the_stored_meshes(cli):
    assert (
        cli.json("compare-graphs", "--graphs", public_data("delaunay100"))["retrieval_auc"] >= 0.8
    )


def test_a_table_of_graphs_is_matched_to_its_labels_by_name(cli, client, tmp_path):
    graphs = {10: nx.path_graph(9), 9: nx.star_graph(8), 2: nx.path_graph(8), 1: nx.star_graph(9)}
    rows = [(name, *edge) for name, graph in graphs.items() for edge in graph.edges]
    edges = pd.DataFrame(rows, columns=["graph", "source", "target"])
    labels = pd.DataFrame({"graph": [10, 2, 9, 1], "label": list("ppss")})
    edges.to_csv(tmp_path / "edges.csv", index=False)
    labels.to_csv(tmp_path / "graphs.csv", index=False)
    r = client.compare_graphs(edges, labels=labels, measure="degree_divergence")
    assert r.nearest_accuracy == 1 and r.names.tolist() == [1, 2, 9, 10]
    for flags in ["."], ["edges.csv", "--labels", "graphs.csv"]:
        reply = cli.json("compare-graphs", "--measure=degree-divergence", "--graphs", *flags)
        assert reply["nearest_accuracy"] == 1 and reply["matrix"]["values"] == [*r.matrix.flat]
    assert "holds 4 graphs" in cli.error("graph-entropy", "--graph", "edges.csv")
    assert cli.json("graph-entropy", "--graph", "edges.csv:graph=2")["num_nodes"] == 8


def test_plots(client):
    assert len(client.embed_graph(KARATE).plot().collections) == 2
    assert "Similarity" in aligned(client, KARATE, mesh(30, 0)).plot().get_title()


def test_a_graph_in_pieces_tells_of_itself(client):
    graph = nx.disjoint_union_all([KARATE, nx.cycle_graph(9), nx.path_graph(7)])
    found = client.graph_mutual_information(graph, graph, correspondence="ids")
    assert found.value == found.self_information > 0.5


@pytest.mark.parametrize("graph", [nx.complete_bipartite_graph(15, 15), nx.star_graph(30)])
def test_near_copies_are_aligned_despite_repeated_eigenvalues(client, graph):
    damaged = graph.copy()
    damaged.remove_edge(*list(graph.edges)[7])
    found = client.graph_mutual_information(graph, damaged, correspondence="align")
    assert found.scaled_edge_information > 0.9


@pytest.mark.parametrize("header, suffix", [("network", ""), ("file", ".csv")])
def test_labels_find_their_graphs_in_any_order(cli, tmp_path, header, suffix):
    (tmp_path / "all").mkdir()
    kinds = {"ring": nx.cycle_graph, "star": nx.star_graph}
    rows = [(f"g{i}", "ring" if i < 6 else "star") for i in range(12)]
    for i, (name, kind) in enumerate(rows):
        path = tmp_path / f"all/{name}.csv"
        nx.write_edgelist(kinds[kind](20 + i), path, delimiter=",", data=False)
    table = pd.DataFrame([(name + suffix, kind) for name, kind in rows], columns=[header, "kind"])
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "kinds.csv", index=False)
    words = "--measure=degree-divergence", "--graphs=all", "--labels=kinds.csv:kind"
    assert cli.json("compare-graphs", *words)["nearest_accuracy"] == 1
