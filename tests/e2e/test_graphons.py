"""EstimateGraphon and MotifFrequencies."""

import itertools

import graphinfo
import networkx as nx
import numpy as np
import pytest
from graphinfo.saved import load
from scipy.special import poch
from scipy.stats import beta

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")
ESTIMATORS = [
    *("bayes", "usvt", "sort_and_smooth"),
    *("histogram", "least_squares", "neighborhood_smoothing"),
]
GRAPHONS = {
    "product": lambda u, v: u * v,
    "sine": lambda u, v: (1 + np.sin(5 * np.pi * (u + v - 1) + 1)) / 2,
    "distance": lambda u, v: 1 - abs(u - v),
    "blocks": lambda u, v: np.where(u // 0.25 == v // 0.25, 0.5, 0.1),
    "sparse": lambda u, v: np.where(u // 0.25 == v // 0.25, 0.12, 0.02),
}
# A thousand times the mean squared errors of an independent implementation, on one graph each.
KNOWN = {
    "product": [0.98, 0.76, 0.91, 2.48, 1.65, 1.91],
    "sine": [2.45, 1.28, 86.4, 4.56, 3.60, 1.83],
    "distance": [1.65, 3.03, 39.5, 1.67, 3.02, 2.51],
    "blocks": [0.01, 2.15, 29.3, 6.11, 0.01, 1.39],
    "sparse": [0.01, 0.73, 2.01, 0.74, 0.76, 0.99],
}


def draw(name, n=500, seed=0):
    rng = np.random.default_rng(seed)
    u = rng.random(n)
    chances = GRAPHONS[name](u[:, None], u) * (1 - np.eye(n))
    y = np.triu(rng.random((n, n)) < chances)
    return (y | y.T).astype(float), chances


@pytest.mark.parametrize("name", GRAPHONS)
def test_each_estimator_is_as_good_as_known_and_the_default_is_near_the_best(client, name):
    y, chances = draw(name)
    errors = []
    for estimator in ESTIMATORS:
        r = client.estimate_graphon(y, estimator=estimator, edge_probabilities=True)
        errors.append(1000 * np.mean((r.edge_probabilities - chances) ** 2))
        assert r.graphon.mean() == pytest.approx(y.mean(), rel=0.08)
    assert (np.array(errors) < 1.5 * np.array(KNOWN[name]) + 0.03).all(), errors
    assert errors[0] < 2 * min(errors), errors


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if e != "sort_and_smooth"])
def test_the_surface_keeps_communities_of_equal_degree_apart(client, estimator):
    fitted = client.estimate_graphon(draw("blocks")[0], estimator=estimator, resolution=40)
    triangles = (0.5**3 + 9 * 0.5 * 0.1**2 + 6 * 0.1**3) / 16
    expected = client.motif_frequencies(model=fitted.model, motifs="triangle").expected
    assert expected[0] == pytest.approx(triangles, rel=0.15)
    assert client.gcn_capacity(fitted.model, fitted.model, n=30).cut_distance == 0


@pytest.mark.parametrize("threshold", [None, 16, 0.5])
@pytest.mark.parametrize("name", ["distance", "sparse"])
def test_thresholding_matches_a_full_eigendecomposition(client, name, threshold):
    y = draw(name)[0]
    r = client.estimate_graphon(y, estimator="usvt", edge_probabilities=True, threshold=threshold)
    density = y.sum() / (500 * 499)
    values, vectors = np.linalg.eigh(y)
    kept = abs(values) >= (threshold or 2.01 * np.sqrt(500 * density * (1 - density)))
    expected = np.clip(vectors[:, kept] * values[kept] @ vectors[:, kept].T, 0, 1)
    assert r.rank == kept.sum()
    np.testing.assert_allclose(r.edge_probabilities, expected * (1 - np.eye(500)), atol=1e-3)


def test_smoothing_lowers_the_error_of_thresholding_a_smooth_graphon(client):
    y, chances = draw("distance")
    plain, smooth = (
        client.estimate_graphon(y, estimator="usvt", edge_probabilities=True, smooth=smooth)
        for smooth in (False, True)
    )
    errors = [np.mean((r.edge_probabilities - chances) ** 2) for r in (plain, smooth)]
    assert errors[1] < errors[0]


def test_the_bayes_surface_follows_the_joint_law_of_the_cut(client):
    """Two blocks, cut at a beta variable. Multiplying the two axes' chances is wrong by 0.1."""
    graph = nx.disjoint_union(nx.complete_graph(8), nx.complete_graph(16))
    r = client.estimate_graphon(graph, num_blocks=2, resolution=50)
    below = beta.cdf((np.arange(50) + 0.5) / 50, 9, 17)
    low, high = np.minimum.outer(below, below), np.maximum.outer(below, below)
    expected = (1 - high) * 29 / 30 + low * 121 / 122 + (high - low) / 130
    np.testing.assert_allclose(r.graphon, expected, atol=0.05)
    one = client.estimate_graphon(graph, num_blocks=1, resolution=1)
    ends = beta.ppf([0.025, 0.975], 149, 129)
    np.testing.assert_allclose([one.lower[0, 0], one.upper[0, 0]], ends, atol=0.01)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_empty_complete_and_tiny_graphs_have_defined_graphons(client, estimator):
    for n in 2, 3, 40, 300:
        for graph, level in (nx.empty_graph(n), 0), (nx.complete_graph(n), 1):
            r = client.estimate_graphon(graph, estimator=estimator, edge_probabilities=True)
            assert np.isfinite(r.graphon).all() and np.isfinite(r.edge_probabilities).all()
            assert n < 40 or abs(r.graphon.mean() - level) < 0.03


def test_methods_that_hold_every_pair_refuse_a_large_graph_at_once(client):
    graph = {"model": {"graphon": {"name": "constant"}, "regime": "sparse"}, "n": 20_000}
    for call, limit in (
        (lambda: client.estimate_graphon(graph, edge_probabilities=True), 10_000),
        (lambda: client.estimate_graphon(graph, estimator="neighborhood_smoothing"), 5000),
        (lambda: client.goodness_of_fit(graph), 5000),
        (lambda: client.graph_distance(graph, graph), 4000),
    ):
        with pytest.raises(graphinfo.GraphinfoError, match=f"limit .*is {limit}"):
            call()


MOTIFS = [
    *(nx.path_graph(2), nx.path_graph(3), nx.cycle_graph(3), nx.path_graph(4), nx.star_graph(3)),
    *(nx.cycle_graph(4), nx.lollipop_graph(3, 1), nx.diamond_graph(), nx.complete_graph(4)),
]


def brute_force(w, motif, induced):
    """For each tuple of nodes, the product over the motif's pairs."""
    operands = []
    for a, b in itertools.combinations(motif, 2):
        operands += [w if motif.has_edge(a, b) else 1 - w if induced else w**0, [a, b]]
    return np.einsum(*operands, list(motif))


@pytest.mark.parametrize("induced", [False, True])
def test_observed_motifs_match_brute_force(client, induced):
    y = draw("product", 14, 3)[0]
    y[:7, :7] = 1 - np.eye(7)
    r = client.motif_frequencies(y, induced=induced)
    for k, motif in enumerate(MOTIFS):
        tuples = np.array(list(itertools.permutations(range(14), len(motif))))
        found = brute_force(y, motif, induced)[*tuples.T]
        symmetries = len(list(nx.vf2pp_all_isomorphisms(motif, motif)))
        assert r.observed[k] == pytest.approx(found.mean())
        assert r.observed_counts[k] == found.sum() / symmetries
    assert client.motif_frequencies(nx.complete_graph(150)).observed == pytest.approx([1] * 9)


@pytest.mark.parametrize("induced", [False, True])
def test_a_model_expects_the_sum_over_its_blocks(client, induced):
    table = np.array([[0.9, 0.1, 0.3], [0.1, 0.5, 0.2], [0.3, 0.2, 0]])
    motifs = [*MOTIFS, nx.house_graph()]
    texts = [" ".join(f"{a}-{b}" for a, b in motif.edges) for motif in motifs]
    model = {"block_model": {"probabilities": table}}
    r = client.motif_frequencies(model=model, motifs=texts, induced=induced, n=10)
    np.testing.assert_allclose(r.expected, [brute_force(table, m, induced).mean() for m in motifs])
    assert r.expected_counts[2] == pytest.approx(120 * r.expected[2])


def test_simulated_expectations_are_within_their_errors(client):
    """Under u v, each node of degree d gives 1 / (d + 1)."""
    cells = (np.arange(200) + 0.5) / 200
    exact = [np.prod([1 / (d + 1) for _, d in motif.degree]) for motif in MOTIFS]
    for graphon in {"name": "product"}, {"values": np.outer(cells, cells)}:
        r = client.motif_frequencies(model={"graphon": graphon})
        assert (abs(r.expected - exact) < 4 * r.standard_errors + 1e-4 * r.expected).all()
        assert (r.standard_errors < 0.01 * r.expected).all()


def test_the_posterior_expects_the_moments_of_its_beta(client):
    graph = nx.gnm_random_graph(12, 20, 0)
    r = client.motif_frequencies(graph, max_blocks=1, motifs=["triangle", "a-b b-c c-d d-e"])
    np.testing.assert_allclose(r.expected, poch(21, [3, 4]) / poch(68, [3, 4]))
    assert np.isnan(r.observed[1])
    r = client.motif_frequencies(graph, max_blocks=1, motifs="two_star", induced=True)
    assert r.expected[0] == pytest.approx(poch(21, 2) * 47 / poch(68, 3))


def test_every_plot_draws_its_figures(client, cli, tmp_path):
    club = nx.relabel_nodes(nx.karate_club_graph(), "n{}".format)
    blocks, graphon = client.fit_block_model(club), client.estimate_graphon(club)
    assert blocks.plot().images[0].get_array().sum() == 2 * 78
    np.testing.assert_array_equal(graphon.plot().images[0].get_array(), graphon.graphon)
    heights = [bar.get_height() for bar in blocks.plot(show="posterior").patches]
    np.testing.assert_array_equal(heights, blocks.posterior)
    motifs = client.motif_frequencies(club)
    np.testing.assert_array_equal(motifs.plot().lines[1].get_xdata(), motifs.observed)
    assert [len(r.to_frame()) for r in (blocks, graphon, motifs)] == [34, 34, 9]
    nx.write_edgelist(club, tmp_path / "club.txt", data=False)
    cli.json("fit-block-model", "--graph=club.txt", "--output=out")
    assert load(tmp_path / "out").plot().images[0].get_array().sum() == 2 * 78


def test_a_graph_from_a_block_model_has_the_motifs_expected_of_it(client):
    chances = np.full((4, 4), 0.002) + 0.02 * np.eye(4)
    for seed in range(3):
        r = client.motif_frequencies(
            nx.stochastic_block_model([500] * 4, chances, seed=seed), motifs="star"
        )
        assert r.expected[0] == pytest.approx(r.observed[0], rel=0.05)
