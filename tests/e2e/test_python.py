"""The Python client, against a real server."""

import inspect
import pickle
import subprocess
import sys

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import POOL, ROOT
from scipy import sparse
from scipy.spatial import cKDTree
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest

WINE = pd.read_csv(ROOT / "data" / "wine.csv")
FEATURES = WINE.drop(columns="cultivar")
POINTS = np.array([[6, 8], [18, 24], [18, 29]])
pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def test_every_rpc_is_a_documented_method_with_its_fields_as_keywords():
    methods = {name.replace("_", ""): f for name, f in inspect.getmembers(graphinfo.Client)}
    for rpc in POOL.FindServiceByName("graphinfo.v1.Estimators").methods:
        method = methods[rpc.name.lower()]
        assert list(inspect.signature(method).parameters)[1:] == list(rpc.input_type.fields_by_name)
        assert "seed: The seed" in method.__doc__


def test_the_answer_is_the_command_lines(client, cli):
    path = ROOT / "data" / "wine.csv"
    theirs = cli.json("bayes-error", "--x", path, "--labels", f"{path}:cultivar", "--seed", 3)
    ours = client.bayes_error(FEATURES, WINE.cultivar, seed=np.int64(3))
    assert (ours.value, ours.interval.upper) == (theirs["value"], theirs["interval"]["upper"])
    assert (ours.classes, ours.pairwise_errors) == (["a", "b", "c"], None)


@pytest.mark.parametrize(
    "points",
    [
        POINTS.tolist(),
        POINTS.astype(">f4"),
        POINTS.astype("u1"),
        POINTS.astype(object),
        np.asfortranarray(POINTS, float),
        np.repeat(POINTS, 2, axis=0)[::2],
        pd.DataFrame(POINTS).astype({0: "Int64", 1: "float32"}),
        pd.DataFrame(POINTS).assign(**{"Unnamed: 0": [0, 1, 2]}),
        pd.DataFrame(POINTS).reset_index(),
        sparse.csr_array(POINTS),
        sparse.coo_matrix(POINTS),
    ],
)
def test_tables_of_any_kind(client, points):
    assert client.spanning_tree(points).total_length == 25


@pytest.mark.parametrize(
    "labels",
    [["b", "b", "a"], [True, True, False], pd.Categorical([5, 5, 1]), pd.Series(["é", "é", "a"])],
)
def test_labels_of_any_kind(client, labels):
    assert client.spanning_tree([0, 1, 2], labels=labels).cross_edges == 1


KARATE = nx.Graph(nx.karate_club_graph().edges)


@pytest.mark.parametrize(
    "graph",
    [
        KARATE,
        nx.relabel_nodes(KARATE, lambda node: (node, "x")),
        KARATE.to_directed(),
        list(KARATE.edges),
        KARATE.edges,
        set(KARATE.edges),
        KARATE.edges(data=True),
        {"edges": nx.DiGraph(list(KARATE.edges)), "directed": False},
        [(f"n{a}", f"n{b}", 2.5) for a, b in KARATE.edges],
        nx.to_scipy_sparse_array(KARATE),
        sparse.triu(nx.to_scipy_sparse_array(KARATE)),
        nx.to_numpy_array(KARATE),
        nx.to_pandas_adjacency(KARATE),
        nx.to_pandas_edgelist(KARATE),
        {"edges": np.array(KARATE.edges) + 1, "nodes": range(1, 35)},
    ],
)
def test_graphs_of_any_kind(client, graph):
    result = client.graph_entropy(graph)
    assert (result.num_nodes, result.num_edges, result.directed) == (34, 78, False)
    assert result.value == pytest.approx(3.260857)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"x": WINE}, 'x: column "cultivar" holds'),
        ({"x": FEATURES.mask(FEATURES == 14.23)}, 'x: row 0, column "alcohol" is NaN'),
        ({"x": FEATURES.to_numpy().astype(str)}, "x: holds text"),
        ({"x": "wine.csv"}, "x: takes data"),
        ({"x": [[1, 2], [3]]}, "x: is not a table"),
        ({"x": np.ma.masked_less(FEATURES.to_numpy(), 1)}, "x: row 0 is masked"),
        ({"x": {"a": [1, 2]}}, "x: a dict is a random sample"),
        ({"labels": pd.Series([[1]] * 178)}, "labels: holds objects"),
        ({"labels": WINE.cultivar.set_axis([*range(1, 90), *range(91, 180)])}, "another order"),
        ({"x": {"n": 3, "rows": 3}}, "x.sample.rows: is not one of distribution, n"),
        ({"labels": ["a", None] * 89}, "labels: row 1 is empty"),
        ({"labels": ["a", np.nan] * 89}, "labels: row 1 is empty"),
        ({"labels": WINE.cultivar[::-1]}, "labels: has the index of x in another order"),
        ({"estimator": "best"}, "estimator: 'best' is not one of auto, ksg"),
        ({"k": 2.5}, "k: 2.5 is not a whole number"),
        ({"k": 500}, "k: is 500"),
    ],
)
def test_bad_input_is_named(client, fields, message):
    with pytest.raises(graphinfo.InvalidInput, match=message):
        client.mutual_information(**({"x": FEATURES, "labels": WINE.cultivar} | fields))


def test_other_failures_have_their_own_exceptions(client, server):
    huge = {"n": 10**9, "distribution": {"dimensions": 1000}}
    with pytest.raises(graphinfo.LimitExceeded, match="GB of memory"):
        client.entropy(huge)
    with graphinfo.connect(server.address, timeout=0.2) as hasty:
        with pytest.raises(TimeoutError):
            hasty.spanning_tree({"n": 200_000, "distribution": {"dimensions": 40}})
        server.stop()
        with pytest.raises(ConnectionError, match="cannot reach"):
            hasty.entropy(POINTS)
    with pytest.raises(graphinfo.GraphinfoError, match="closed"):
        hasty.entropy(POINTS)


def test_lagged_series_are_paired_by_position(client):
    series = pd.Series(np.random.default_rng(0).normal(size=500)).rolling(2).sum().dropna()
    assert client.mutual_information(series[:-1], series[1:]).value == pytest.approx(
        0.144, abs=0.07
    )


def test_a_small_square_that_may_be_edges_is_not_guessed(client):
    with pytest.raises(graphinfo.InvalidInput, match="may be a matrix or 3 edges"):
        client.graph_entropy([[0, 1, 1], [1, 2, 1], [2, 0, 1]])
    assert client.graph_entropy(((0, 1), (1, 2))).num_nodes == 3


def test_a_warning_points_at_the_call(client):
    with pytest.warns(graphinfo.GraphinfoWarning, match="is constant") as caught:
        result = client.entropy(np.ones(20))
    assert (caught[0].filename, result.warnings[0].code) == (__file__, "no_density")
    assert result.value == -np.inf


def test_large_arrays_move_in_chunks_and_only_once(server):
    x = np.random.default_rng(0).normal(size=(300_000, 2))
    with graphinfo.connect(server.address) as remote:
        assert np.array_equal(remote.neighbor_graph(x).neighbors, cKDTree(x).query(x, 6)[1][:, 1:])
        length = remote.spanning_tree(x.copy()).total_length
        assert server.log.read_text().count('"method":"Upload"') == 1
        x *= 2
        assert remote.spanning_tree(x).total_length == 2 * length
        for stored in (server.state / "datasets" / "local").iterdir():
            stored.unlink()
        assert remote.spanning_tree(x).total_length == 2 * length


def test_many_text_labels_keep_their_names(client):
    labels = np.array(["far", "near"]).repeat(300_000)
    result = client.bayes_error(np.arange(600_000), labels, estimator="mst", interval=False)
    assert result.to_frame("class_edges").loc["far", "near"] == 1


def test_results_read_well_and_keep_names(client):
    features = FEATURES.rename(columns={"flavanoids": "<b>"})
    ranked = client.rank_features(features, labels=WINE.cultivar)
    assert "ranked_names  <b>, proline" in repr(ranked)
    assert "&lt;b&gt;, proline" in ranked._repr_html_()
    frame = ranked.to_frame()
    assert frame.index[0] == "<b>"
    assert frame["values"].is_monotonic_decreasing
    assert (frame.lower <= frame["values"]).all()
    near = client.neighbor_graph(pd.Series([0, 1, 5], list("pqr")), k=1).to_frame()
    assert near.distances_0.to_dict() == {"p": 1, "q": 1, "r": 4}
    entropy = client.entropy(FEATURES.hue)
    assert entropy.to_frame().loc[0, "interval.lower"] == entropy.interval.lower
    assert pickle.loads(pickle.dumps(entropy)).value == entropy.value


def test_scores_work_in_select_k_best(client):
    selector = clone(SelectKBest(graphinfo.mutual_info_classif, k=2))
    selector = pickle.loads(pickle.dumps(selector.fit(FEATURES, WINE.cultivar)))
    assert list(selector.get_feature_names_out()) == ["flavanoids", "proline"]
    copy = pickle.loads(pickle.dumps(client))
    others = FEATURES.drop(columns="total_phenols")
    scores = graphinfo.mutual_info_regression(others, WINE.total_phenols, client=copy)
    assert others.columns[scores.argmax()] == "flavanoids"


def test_plots_draw_what_the_result_holds(client):
    tree = client.spanning_tree(FEATURES, labels=WINE.cultivar)
    ax = tree.plot(columns=("hue", 0))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("hue", "alcohol")
    assert len(ax.collections[-1].get_segments()) == tree.cross_edges
    assert len(client.neighbor_graph(POINTS, k=2).plot().collections[0].get_segments()) == 6
    ranked = client.rank_features(FEATURES.add_suffix(" $_$"), labels=WINE.cultivar)
    ax = ranked.plot(top=3)
    ax.figure.canvas.draw()
    assert [bar.get_width() for bar in ax.patches] == sorted(ranked.values)[:-4:-1]
    bounds = client.bayes_error(FEATURES, WINE.cultivar)
    assert bounds.plot().patches[0].get_x() == bounds.lower_bound
    with pytest.raises(graphinfo.GraphinfoError, match="has no plot"):
        client.entropy(FEATURES.hue).plot()


@pytest.mark.parametrize("form", ["npy", "csv"])
def test_the_plot_command_draws_what_the_cli_saved(cli, form):
    from graphinfo.saved import load

    path = ROOT / "data" / "cancer.csv"
    flags = "--x", path, "--labels", f"{path}:diagnosis", "--output", "out", "--format", form
    reply = cli.json("spanning-tree", *flags)
    ax = load(cli.folder / "out").plot()
    assert len(ax.collections[-1].get_segments()) == reply["cross_edges"]
    subprocess.run([sys.executable, "-m", "graphinfo.plot", cli.folder / "out"], check=True)
    assert (cli.folder / "out/plot.png").read_bytes().startswith(b"\x89PNG")
