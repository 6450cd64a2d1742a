"""GoodnessOfFit, on the networks of Latouche, Robin and Ouadah and on simulated ones."""

import graphinfo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import public_data
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")
BETA = np.array([-0.8, 1.2])


@pytest.mark.parametrize(
    "name, lowest, highest, bound",
    [
        ("florentine_marriage", 0.994, 0.996, -64.407),
        ("florentine_business", 0.98, 0.99, -44.234),
        ("karate", 0, 0.05, -202.066),
        ("tree", 0, 1e-100, -682.289),
        ("blogs", 0, 1e-160, -3707.92),
    ],
)
def test_the_published_networks_give_the_published_table(cli, name, lowest, highest, bound):
    folder = public_data(name)
    r = cli.json(
        *("goodness-of-fit", f"--graph={folder}/edges.csv", f"--nodes={folder}/nodes.csv"),
        *(f"--pair-covariates={folder}/pairs.csv", "--drop-isolated-nodes", "--no-standardize"),
    )
    assert lowest <= r["probability_null"] <= highest
    assert r["log_evidence"]["values"][0] == pytest.approx(bound, abs=0.01)


def simulate(seed, n=60, residual=0.0, directed=False):
    rng = np.random.default_rng(seed)
    age, team, z = rng.normal(size=n), rng.integers(3, size=n), rng.integers(2, size=n)
    x = np.dstack([abs(age[:, None] - age), team[:, None] == team])
    blocks = np.array([[1, -1], [1, -1]] if directed else [[1, -1], [-1, 1]])[z][:, z]
    y = (rng.random((n, n)) < expit(-1.5 + x @ BETA + residual * blocks)) * (1 - np.eye(n))
    y = y if directed else np.triu(y) + np.triu(y).T
    return y, x, pd.DataFrame({"age": age, "team": np.array(list("abc"))[team]}), z


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("residual", [0, 1.2])
def test_the_verdict_is_right_and_the_intervals_cover(client, residual, directed):
    covered = []
    for seed in range(120):
        y, x, _, z = simulate(seed, residual=residual, directed=directed)
        r = client.goodness_of_fit(y, x, max_blocks=3, resolution=1)
        assert r.probability_null < 1e-3 if residual else r.probability_null > 0.9
        assert not residual or adjusted_rand_score(z, r.assignments) > 0.6
        covered.append((r.intervals[:, 0] < BETA) & (r.intervals[:, 1] > BETA))
    assert 0.9 <= np.mean(covered) <= 0.98


def test_without_a_residual_it_is_logistic_regression(client):
    y, x, _, _ = simulate(0, 200, directed=True)
    r = client.goodness_of_fit(y, x)
    pairs = ~np.eye(200, dtype=bool)
    fit = LogisticRegression(alpha=0, tol=1e-9).fit(x[pairs], y[pairs])
    np.testing.assert_allclose(
        [*r.coefficients, r.intercept], [*fit.coef_[0], *fit.intercept_], 5e-3
    )
    design = np.c_[x[pairs], np.ones(pairs.sum())]
    weights = fit.predict_proba(x[pairs]).prod(1)
    errors = np.sqrt(np.linalg.inv(design.T * weights @ design).diagonal())
    width = (r.interval.upper - r.interval.lower) / 3.92
    np.testing.assert_allclose([*r.standard_errors, width], errors, rtol=0.01)
    assert np.ptp(r.residual_graphon) < 0.01


def test_every_way_to_give_the_covariates_agrees_whatever_their_units(client, cli, tmp_path):
    y, x, nodes, _ = simulate(1, 30, 0.8)
    y[7] = y[:, 7] = 0
    wanted = client.goodness_of_fit(y, x)
    edges = pd.DataFrame(np.argwhere(np.triu(y)), columns=["source", "target"])
    i, j = np.triu_indices(30, 1)
    pairs = pd.DataFrame({"source": j, "target": i, "a": x[i, j, 0], "b": x[i, j, 1]})[::-1]
    nodes = nodes.assign(node=range(30)).sample(frac=1, random_state=0)
    coded = nodes.assign(team=nodes["team"].map({"a": 1, "b": 5, "c": 9}))
    for fields in (
        {"pair_covariates": pairs},
        {"node_covariates": nodes},
        {"node_covariates": coded, "categories": "team"},
    ):
        r = client.goodness_of_fit(edges, **fields)
        np.testing.assert_allclose(r.log_evidence, wanted.log_evidence)
    assert list(r.to_frame().index) == ["difference_age", "same_team"]
    for name, frame in ("e", edges), ("p", pairs), ("n", nodes):
        frame.to_csv(tmp_path / f"{name}.csv", index=name != "e")
    for flag in "--pair-covariates=p.csv", "--node-covariates=n.csv":
        r = cli.json("goodness-of-fit", "--graph=e.csv", flag)
        np.testing.assert_allclose(r["coefficients"]["values"], wanted.coefficients)
    moved = client.goodness_of_fit(y, x * [1e6, 1e-4] + 7)
    assert moved.log10_probability_null == pytest.approx(wanted.log10_probability_null, abs=1e-3)
    np.testing.assert_allclose(moved.coefficients * [1e6, 1e-4], wanted.coefficients, rtol=1e-3)
    np.testing.assert_array_equal(wanted.plot().images[0].get_array(), wanted.residual_graphon)
    dots = wanted.plot(show="coefficients").lines[0]
    np.testing.assert_array_equal(dots.get_xdata(), wanted.coefficients)


def test_awkward_graphs_and_covariates_have_defined_answers(client):
    y, x, _, _ = simulate(2, 30)
    plain = client.goodness_of_fit(y, x)
    r = client.goodness_of_fit(y, np.dstack([x, 2 * x[..., 0], np.ones((30, 30))]))
    assert [w.code for w in r.warnings] == ["constant_covariate", "collinear_covariates"]
    assert r.coefficients @ [1, 0, 2, 0] == pytest.approx(
        plain.coefficients[0], abs=plain.standard_errors[0] / 5
    )
    assert r.coefficients[3] == 0 and r.probability_null > 0.9
    for graph in nx.empty_graph(30), nx.complete_graph(30), nx.path_graph(2):
        r = client.goodness_of_fit(graph, x[: len(graph), : len(graph)])
        assert r.probability_null > 0.5 and np.isfinite(r.intervals).all()


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda p: p.drop(index=2), 'no row for the pair "a", "d"'),
        (lambda p: p.assign(target=["b", "c", "zz", *p["target"][3:]]), '"zz", which is no node'),
        (lambda p: pd.concat([p, p[:1].assign(x=9)]), 'different values for the pair "a", "b"'),
    ],
)
def test_a_faulty_pair_is_named(client, change, message):
    pairs = pd.DataFrame(nx.complete_graph("abcde").edges, columns=["source", "target"])
    with pytest.raises(graphinfo.InvalidInput, match=message):
        client.goodness_of_fit(
            list(nx.path_graph("abcde").edges), change(pairs.assign(x=range(10)))
        )


def test_categories_may_come_in_a_dict(client):
    club = nx.Graph(nx.karate_club_graph().edges)
    sides = nx.get_node_attributes(nx.karate_club_graph(), "club")
    by_dict, by_series = (
        client.goodness_of_fit(club, node_covariates=given, max_blocks=2)
        for given in (sides, pd.Series(sides).rename_axis("node"))
    )
    np.testing.assert_allclose(by_dict.coefficients, by_series.coefficients)
