"""FilterSignal against dense formulas, and how rows meet nodes."""

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.chebyshev import cheb2poly
from scipy.sparse import csr_array

OPERATORS = [
    *("normalized_laplacian", "laplacian", "adjacency"),
    *("normalized_adjacency", "gcn", "random_walk"),
]
GCN = {"operator": "gcn", "coefficients": [0, 1]}


def weighted(directed=False, n=30):
    """With loops, and a last node that has no edges."""
    rng = np.random.default_rng(1)
    a = rng.uniform(0.5, 3, (n, n)) * (rng.random((n, n)) < 0.3)
    a[-1] = a[:, -1] = 0
    return a if directed else np.triu(a) + np.triu(a, 1).T


def dense(a, name):
    if name == "gcn":
        a = a + np.diag(a.diagonal() == 0)
    rows, columns = (np.where(d > 0, d, np.inf) for d in (a.sum(1), a.sum(0)))
    normalized = a / np.sqrt(np.outer(rows, columns))
    return {
        "adjacency": a,
        "laplacian": np.diag(a.sum(1)) - a,
        "normalized_laplacian": np.diag(a.any(1)) - normalized,
        "random_walk": a / rows[:, None] + np.diag(~a.any(1)),
    }.get(name, normalized)


def polynomial(s, coefficients):
    return sum(c * np.linalg.matrix_power(s, k) for k, c in enumerate(coefficients))


pytestmark = pytest.mark.filterwarnings("ignore:graph. loops", "ignore:.*alphabetical")


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", OPERATORS)
def test_filters_match_the_dense_formulas(client, name, directed):
    a = weighted(directed)
    s, x = dense(a, name), np.random.default_rng(0).normal(size=(30, 5))
    for degree in range(5):
        c = [0.3, -1, 0.5, 2, -0.7][: degree + 1]
        own = {"operator": name, "coefficients": c}
        result = client.filter_signal(csr_array(a), x, own)
        np.testing.assert_allclose(result.signal, polynomial(s, c) @ x, rtol=1e-10, atol=1e-10)
        result = client.filter_signal(csr_array(a), x, own | {"kind": "chebyshev"})
        top = float(result.provenance.options["filter.max_eigenvalue"])
        radius = abs(np.linalg.eigvals(s)).max()
        assert top >= radius - 1e-9 if directed else top == pytest.approx(radius)
        m = 2 * s / top - np.eye(30) if "laplacian" in name else s / top
        np.testing.assert_allclose(result.signal, polynomial(m, cheb2poly(c)) @ x, atol=1e-10)


@pytest.mark.parametrize("name", OPERATORS)
def test_the_fourier_transform_diagonalises_the_filter_and_inverts(client, name):
    a, x = weighted(), np.random.default_rng(0).normal(size=30)
    own = {"operator": name, "coefficients": [1, 0.5, -2], "kind": "chebyshev"}
    r = client.filter_signal(a, x, own, eigenvectors=True)
    np.testing.assert_allclose(
        r.eigenvalues, np.sort(np.linalg.eigvals(dense(a, name)).real), atol=1e-10
    )
    np.testing.assert_allclose(r.eigenvectors @ r.spectrum, x, atol=1e-10)
    np.testing.assert_allclose(r.eigenvectors @ (r.gains * r.spectrum), r.signal, atol=1e-9)
    back = client.filter_signal(a, r.spectrum, {"operator": name}, inverse=True)
    np.testing.assert_allclose(back.signal, x, atol=1e-10)


def test_a_directed_cycle_has_the_discrete_fourier_transform(client):
    x = np.random.default_rng(0).normal(size=7)
    r = client.filter_signal(nx.cycle_graph(7, nx.DiGraph), x, {"operator": "adjacency"})
    k = np.round(np.angle(r.eigenvalues @ [1, 1j]) * 7 / (2 * np.pi)).astype(int)
    np.testing.assert_allclose(r.spectrum @ [1, 1j], np.fft.fft(x, norm="ortho")[k], atol=1e-12)
    with pytest.raises(graphinfo.InvalidInput, match="too few independent eigenvectors"):
        client.filter_signal(nx.path_graph(7, nx.DiGraph), x, {"operator": "adjacency"})


def test_only_the_adjacency_takes_negative_weights(client):
    path = [("a", "b", -2), ("b", "c", 1)]
    result = client.filter_signal(path, [1, 2, 3], GCN | {"operator": "adjacency"})
    assert list(result.signal) == [-4, 1, 2] and list(result.nodes) == ["a", "b", "c"]
    with pytest.raises(graphinfo.InvalidInput, match='from "a" to "b" has the weight -2'):
        client.filter_signal(path, [1, 2, 3], GCN)


def test_single_precision_stays_single(client):
    a, x = weighted(n=300), np.random.default_rng(0).standard_normal((300, 77), "f4")
    signal = client.filter_signal(a, x, GCN).signal
    assert signal.dtype == np.float32
    np.testing.assert_allclose(signal, dense(a, "gcn") @ x, atol=1e-5)
    x[5, 2] = np.nan
    with pytest.raises(graphinfo.InvalidInput, match="row 5, column 2 is NaN"):
        client.filter_signal(a, x, GCN)


PATH = {"a": 1.3165, "b": 2.2997, "c": 2.3165}


@pytest.mark.parametrize(
    "text, lone",
    [
        ("1\n2\n3\n", {}),
        ("node,x\nc,3\na,1\nb,2\n", {}),
        ("x;ID\r\n3;c\r\n1;a\r\n2;b\r\n", {}),
        ("gene,x\nb,2\nd,7\nc,3\na,1\n", {"d": 7}),
        (",x,user_id\n0,3,c\n1,1,a\n2,2,b\n", {}),
        (",x\n0,1\n1,2\n2,3\n", {}),
        ("%%MatrixMarket matrix array real general\n3 1\n1\n2\n3\n", {}),
    ],
)
def test_rows_meet_their_nodes_by_id_or_else_by_position(cli, tmp_path, text, lone):
    (tmp_path / "e.csv").write_text("source,target\nb,c\na,b\nb,a\n")
    (tmp_path / "x.csv").write_text(text)
    flags = "--filter.operator=gcn", "--filter.coefficients=0,1", "--output=out"
    reply = cli.json("filter-signal", "--graph=e.csv", "--signal=x.csv", *flags)
    values = dict(zip(reply["nodes"]["strings"], reply["signal"]["values"], strict=True))
    assert values == pytest.approx(PATH | lone, abs=1e-4)
    assert (tmp_path / "out/nodes.csv").read_text().split() == list(values)


@pytest.mark.parametrize(
    "signal, message",
    [
        ({"a": 1, "b": 2}, 'no row for the node "c"'),
        ({"a": 1, "b": 2, "C": 3}, '"C", which is no node'),
        (pd.Series([1, 2, 3, 4], list("abca")), 'two rows for the node "a"'),
        ([1, 2, 3, 4], "has 4 rows, but graph has 3 nodes"),
    ],
)
def test_rows_that_do_not_fit_the_nodes_are_refused(client, signal, message):
    with pytest.raises(graphinfo.InvalidInput, match=message):
        client.filter_signal([("a", "b"), ("b", "c")], signal, GCN)


def test_pandas_ids_are_followed_and_a_doubtful_order_is_reported(client):
    graph = nx.Graph([(2, 1), (1, 0)])
    frame = pd.DataFrame({"node": [1, 0, 2], "x": [2, 1, 3]})
    for signal in frame, frame.set_index("node")["x"], {0: 1, 1: 2, 2: 3}:
        result = client.filter_signal(graph, signal, GCN).to_frame().sort_index()
        np.testing.assert_allclose(result.iloc[:, 0], list(PATH.values()), atol=1e-4)
    with pytest.warns(graphinfo.GraphinfoWarning, match="not in ascending order"):
        client.filter_signal(graph, [1, 2, 3], GCN)
    with pytest.warns(graphinfo.GraphinfoWarning, match="1 have no edges"):
        assert client.filter_signal([(0, 1), (1, 3)], [1, 2, 9, 3], GCN).signal[2] == 9
    with pytest.raises(graphinfo.InvalidInput, match="holds the ids of the nodes"):
        client.filter_signal(nx.path_graph(12), np.c_[np.arange(12)[::-1], np.ones(12)], GCN)


def test_ids_too_long_for_a_reply_come_back_whole(client, server, cli, tmp_path):
    ids = [f"{'é' * 40}{i:05}" for i in range(50_000)]
    edges = pd.DataFrame({"source": ids[::2], "target": ids[1::2]})
    assert list(client.filter_signal(edges, np.ones(50_000), GCN).nodes) == ids
    edges.to_csv(tmp_path / "e.csv", index=False)
    flags = "--signal.n=50000", "--filter.coefficients=1", f"--server={server.address}"
    cli.json("filter-signal", "--graph=e.csv", "--output=out", *flags)
    assert (tmp_path / "out/nodes.csv").read_text().split() == ids
