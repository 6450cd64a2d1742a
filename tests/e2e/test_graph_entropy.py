"""GraphEntropy and EmbedGraph, against published values and dense algebra."""

import graphinfo
import networkx as nx
import numpy as np
import pytest
from meshes import mesh
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist, squareform
from scipy.special import entr

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")
KARATE = nx.Graph(nx.karate_club_graph().edges)


def spectrum(graph, normalized=False):
    laplacian = nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix
    return np.linalg.eigvalsh(laplacian(graph).toarray()).clip(0)


def weighted(graph):
    graph, rng = graph.copy(), np.random.default_rng(0)
    nx.set_edge_attributes(graph, {e: rng.uniform(0.2, 3) for e in graph.edges}, "weight")
    return graph


def commute_times(graph):
    inverse = np.linalg.pinv(nx.laplacian_matrix(graph).toarray(), 1e-10)
    return 2 * graph.size("weight") * (np.add.outer(*[inverse.diagonal()] * 2) - 2 * inverse)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("random_walk", 3.260857),
        ("walk_rate", 1.788999),
        ("von_neumann", 3.154096),
        ("von_neumann_normalized", 3.420507),
        ("quadratic", 0.965629),
        ("quadratic_unnormalized", 0.943787),
    ],
)
def test_karate_with_and_without_isolated_nodes_and_units(client, kind, value):
    padded = nx.disjoint_union(KARATE, nx.empty_graph(5))
    nx.set_edge_attributes(padded, 1e-7, "weight")
    for graph in KARATE, padded:
        assert client.graph_entropy(graph, kind=kind).value == pytest.approx(value, abs=1e-6)


def test_the_rate_of_a_directed_weighted_walk(client):
    a = np.random.default_rng(0).random((6, 6))
    steps = a / a.sum(1, keepdims=True)
    expected = np.linalg.matrix_power(steps, 200)[0] @ entr(steps).sum(1)
    assert client.graph_entropy(a, kind="walk_rate").value == pytest.approx(expected)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(
    "graph",
    [
        nx.barabasi_albert_graph(600, 1, 0),
        nx.star_graph(400),
        nx.complete_graph(150),
        nx.gnp_random_graph(700, 0.002, 0),
        weighted(mesh(500, 0)),
    ],
)
def test_quadrature_is_within_a_percent_of_the_shortfall(client, graph, normalized):
    values = spectrum(graph, normalized)
    truth = entr(values / values.sum()).sum()
    r = client.graph_entropy(graph, kind="von_neumann" + "_normalized" * normalized, exact=False)
    assert abs(r.value - truth) < 0.01 * (np.log(len(graph)) - truth)
    assert abs(r.value - truth) < r.interval.upper - r.interval.lower


def test_the_interval_covers_on_a_cartesian_product(client):
    a, b = nx.barabasi_albert_graph(60, 2, 0), nx.gnp_random_graph(50, 0.1, 1)
    values = np.add.outer(spectrum(a), spectrum(b))
    truth = entr(values / values.sum()).sum()
    product = nx.to_scipy_sparse_array(nx.cartesian_product(a, b))
    found = [client.graph_entropy(product, kind="von_neumann", seed=s).interval for s in range(40)]
    assert sum(ends.lower < truth < ends.upper for ends in found) >= 35


def test_embedding_entropy_counts_coincident_points_once(client):
    tree = client.graph_entropy(nx.balanced_tree(2, 5), kind="embedding")
    assert -3 < tree.value < 5  # Distances of 0 would take it far down.


@pytest.mark.parametrize("graph", [KARATE, weighted(KARATE), nx.path_graph(300)])
def test_commute_times_and_their_inverse(client, graph):
    x = client.embed_graph(graph, dimensions=len(graph) - 1).coordinates
    assert squareform(pdist(x)) ** 2 == pytest.approx(commute_times(graph), abs=1e-4)
    back = client.embed_graph(coordinates=x + 3).graph
    a = nx.to_numpy_array(graph)
    assert back["edges"].tolist() == np.argwhere(np.triu(a)).tolist()
    assert back["weights"] == pytest.approx(a[*back["edges"].T] / a.max())


def test_components_keep_their_own_commute_times(client):
    graph = nx.disjoint_union_all([nx.cycle_graph(7), nx.empty_graph(2), nx.star_graph(4)])
    r = client.embed_graph(graph, dimensions=10)
    assert [warning.code for warning in r.warnings] == ["disconnected"]
    assert not r.coordinates[7:9].any()
    assert squareform(pdist(r.coordinates[9:])) ** 2 == pytest.approx(
        commute_times(nx.star_graph(4))
    )
    back = client.embed_graph(coordinates=r.coordinates).graph["edges"]
    assert back.tolist() == sorted(map(sorted, graph.edges))


def test_few_dimensions_give_an_estimate_only_on_request(client):
    graph = mesh(300, 1)
    x = client.embed_graph(graph, dimensions=30).coordinates
    with pytest.raises(graphinfo.InvalidInput, match="takes 299 .* num_edges"):
        client.embed_graph(coordinates=x)
    edges = client.embed_graph(coordinates=x, num_edges=graph.size()).graph["edges"]
    assert len(edges) == graph.size()
    assert np.mean([graph.has_edge(*edge) for edge in edges]) > 0.75


def test_the_other_embeddings_match_their_kernels(client):
    a = nx.to_numpy_array(weighted(KARATE))
    d = a.sum(1)

    def embed(kind, **options):
        return client.embed_graph(a, kind=kind, dimensions=33, **options).coordinates

    walks = np.linalg.matrix_power(a / d[:, None], 3) / np.sqrt(d / d.sum())
    assert pdist(embed("diffusion_map", time=3)) == pytest.approx(pdist(walks))
    values, vectors = np.linalg.eigh(np.eye(34) - a / np.sqrt(np.outer(d, d)))
    x = embed("heat_kernel", time=2)
    assert x @ x.T == pytest.approx(vectors[:, 1:] * np.exp(-2 * values[1:]) @ vectors[:, 1:].T)
    x = embed("laplacian_eigenmap")
    assert x.T @ (np.diag(d) - a) @ x == pytest.approx(np.diag(values[1:]), abs=1e-10)


@pytest.mark.parametrize("n", [40, 1500])
def test_isomap_straightens_a_path(client, n):
    lengths = np.random.default_rng(0).uniform(1, 2, n - 1)
    path = {"edges": np.c_[np.arange(n - 1), np.arange(1, n)], "weights": 1 / lengths}
    x = client.embed_graph(path, kind="isomap", dimensions=2).coordinates
    assert abs(np.diff(x[:, 0])) == pytest.approx(lengths) and not x[:, 1].any()


@pytest.mark.parametrize(
    "graph", [mesh(3000, 0), nx.path_graph(2000), nx.barabasi_albert_graph(2000, 2, 0)]
)
def test_large_graphs_match_a_sparse_solver(client, graph):
    values, vectors = eigsh(nx.normalized_laplacian_matrix(graph).tocsc(), 5, sigma=-1e-6)
    r = client.embed_graph(graph, kind="heat_kernel", time=0)
    assert r.eigenvalues == pytest.approx(values[1:], rel=1e-6)
    assert abs(r.coordinates.T @ vectors[:, 1:]) == pytest.approx(np.eye(4), abs=1e-4)


@pytest.mark.parametrize("dimensions", [1, 5, 16])
@pytest.mark.parametrize(
    "graph",
    [nx.hypercube_graph(9), nx.planted_partition_graph(4, 200, 0.05, 0.002, seed=0)],
    ids=["more copies than the block holds", "a few far ahead of a crowd"],
)
def test_awkward_spectra_match_the_dense_ones(client, graph, dimensions):
    found = client.embed_graph(nx.to_numpy_array(graph), dimensions=dimensions).eigenvalues
    assert found == pytest.approx(nx.normalized_laplacian_spectrum(graph)[1 : dimensions + 1])


def test_a_repeated_eigenvalue_is_taken_whole_or_reported(client):
    cube = client.embed_graph(nx.hypercube_graph(6))
    assert cube.coordinates.shape == (64, 6) and not cube.warnings
    assert client.embed_graph(nx.star_graph(300)).warnings[0].code == "repeated_eigenvalue"


def test_bad_input(client):
    for graph, message in [
        (nx.empty_graph(3), "has no edges"),
        (nx.DiGraph([(0, 1), (1, 2)]), "is directed"),
        ([(0, 1, 1), (1, 2, -1)], 'from "1" to "2"'),
    ]:
        with pytest.raises(graphinfo.InvalidInput, match=message):
            client.embed_graph(graph)
        with pytest.raises(graphinfo.InvalidInput, match=message):
            client.graph_entropy(graph, kind="von_neumann")
    with pytest.raises(graphinfo.InvalidInput, match="from 1 to 33"):
        client.embed_graph(KARATE, dimensions=34)
    with pytest.raises(graphinfo.InvalidInput, match="not the commute-time embedding"):
        client.embed_graph(coordinates=np.random.default_rng(0).normal(size=(20, 19)))
