"""FitBlockModel, against exact evidence and planted blocks."""

import itertools

import graphinfo
import networkx as nx
import numpy as np
import pytest
from scipy.special import betaln, gammaln, logsumexp
from sklearn.metrics import adjusted_rand_score

pytestmark = pytest.mark.filterwarnings("ignore::graphinfo.GraphinfoWarning")


def evidence(y, blocks, kind, corrected):
    """The sum over every assignment of the nodes."""
    n = len(y)
    pairs = np.triu(np.ones((n, n)), 1) if (y == y.T).all() else 1 - np.eye(n)
    rates = np.outer(y.sum(1), y.sum(0)) * (n / y.sum()) ** 2 if corrected else np.ones((n, n))
    prior = n * (n - 1) / y.sum()
    z = np.eye(blocks)[list(itertools.product(range(blocks), repeat=n))]
    edges, room = (np.einsum("aik,ij,ajl->akl", z, pairs * m, z) for m in (y, rates))
    if not pairs[1, 0]:
        edges, room = (np.triu(m) + np.triu(m.swapaxes(1, 2), 1) for m in (edges, room))
    if kind == "bernoulli" and not corrected:
        cells, constant = betaln(1 + edges, 1 + room - edges), 0
    else:
        cells = gammaln(1 + edges) - (1 + edges) * np.log(prior + room) + np.log(prior)
        constant = (pairs * (y * np.log(np.where(y, rates, 1)) - gammaln(y + 1))).sum()
    shares = gammaln(blocks) - gammaln(n + blocks) + gammaln(1 + z.sum(1)).sum(1)
    return logsumexp(shares + cells.sum((1, 2))) + constant


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("kind", ["bernoulli", "poisson"])
def test_the_bound_stays_just_below_the_exact_evidence(client, kind, corrected, directed):
    same = np.equal.outer(*[np.arange(9) < 4] * 2)
    y = np.random.default_rng(1).poisson(np.where(same, 3, 0.15)) * (1 - np.eye(9))
    y = y if directed else np.triu(y) + np.triu(y).T
    y = np.minimum(y, 1) if kind == "bernoulli" else y
    r = client.fit_block_model(y, max_blocks=3, kind=kind, degree_corrected=corrected)
    exact = np.array([evidence(y, k, kind, corrected) for k in (1, 2, 3)])
    assert r.log_evidence[0] == pytest.approx(exact[0], abs=1e-9)
    # It covers one of the K! ways to name the blocks.
    gaps = (exact - r.log_evidence)[1:]
    assert (gaps > 0).all() and (gaps < np.log([2, 6]) + 1).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("blocks", [3, 7, 11, 21])
def test_the_bound_never_falls(client, blocks, corrected, directed):
    chances = np.multiply.outer(*[np.linspace(0.1, 0.9, 150)] * 2)
    y = (np.random.default_rng(blocks).random((150, 150)) < chances) * (1 - np.eye(150))
    y = y if directed else np.triu(y)
    r = client.fit_block_model(y, num_blocks=blocks, degree_corrected=corrected)
    assert len(r.history) > 2 and np.diff(r.history).min() > -1e-8
    assert r.history[-1] == r.log_evidence[blocks - 1]
    np.testing.assert_allclose(r.memberships.sum(1), 1)


def test_karate_has_the_published_bounds(client):
    r = client.fit_block_model(nx.karate_club_graph())
    assert round(r.log_evidence[0], 3) == -229.510 and r.log_evidence[3] >= -198.9
    assert r.log_evidence[1] > -202.35 and r.warnings[0].code == "weights_ignored"


def planted(inside, blocks=8):
    return 30 * blocks * np.where(np.eye(blocks), inside, (1 - inside) / (blocks - 1))


@pytest.mark.parametrize(
    "shares, degrees, n, least",
    [
        (None, planted(0.5), 2000, 0.985),
        (None, planted(0.35), 10_000, 0.81),
        (None, planted(0, 3), 1500, 0.99),
        ([0.04, 0.11, 0.25, 0.6], 10 + np.diag([500, 200, 80, 30]), 2000, 0.98),
        (None, planted(0.6, 20), 3000, 0.99),
    ],
)
def test_planted_blocks_are_found(client, shares, degrees, n, least):
    model = {"block_model": {"shares": shares, "probabilities": degrees / n}}
    sample = client.sample_graph(model, n=n)
    r = client.fit_block_model(sample.graph)
    assert r.num_blocks == len(degrees) < len(r.log_evidence)
    assert adjusted_rand_score(sample.blocks, r.assignments) > least
    again = client.sample_graph(r.model, n=n, seed=1)
    assert again.num_edges == pytest.approx(sample.num_edges, rel=0.05)


def test_blocks_that_differ_only_by_the_way_of_their_edges_are_found(client):
    z = np.arange(600) % 3
    table = 0.01 + 0.08 * np.roll(np.eye(3), 1, 1)
    r = client.fit_block_model(np.random.default_rng(0).random((600, 600)) < table[z][:, z])
    assert adjusted_rand_score(z, r.assignments) > 0.99 and r.model is None
    found = r.assignments[:3]
    np.testing.assert_allclose(r.probabilities[found][:, found], table, atol=0.005)


def test_degree_correction_and_counts_see_what_the_plain_model_cannot(client):
    rng, z = np.random.default_rng(0), np.arange(500) % 2
    within = np.equal.outer(z, z)
    sizes = rng.lognormal(0, 0.7, 500)
    hubs = np.triu(rng.poisson(np.outer(sizes, sizes) * (0.008 + 0.05 * within)), 1)
    assert client.fit_block_model(hubs).num_blocks > 3
    r = client.fit_block_model(hubs, kind="poisson", degree_corrected=True)
    assert r.num_blocks == 2 and adjusted_rand_score(z, r.assignments) > 0.9
    counts = np.triu(rng.poisson(20 + 2 * within), 1)
    r = client.fit_block_model(counts, kind="poisson")
    np.testing.assert_allclose(r.probabilities, [[22, 20], [20, 22]], atol=0.1)
    with pytest.raises(graphinfo.InvalidInput, match='"a" to "b" has the weight 0.5'):
        client.fit_block_model([("a", "b", 0.5)], kind="poisson")


@pytest.mark.parametrize("corrected", [False, True])
def test_awkward_graphs_have_defined_answers(client, corrected):
    for graph in nx.empty_graph(1), nx.empty_graph(30), nx.complete_graph(30):
        r = client.fit_block_model(graph, degree_corrected=corrected)
        assert r.num_blocks == 1 and np.isfinite(r.log_evidence).all()
    star = client.fit_block_model(nx.star_graph(40))
    assert sorted(np.bincount(star.assignments)) == [1, 40]
    edges = list(nx.karate_club_graph().edges)
    clean = client.fit_block_model(edges, degree_corrected=corrected)
    messy = client.fit_block_model([*edges[::-1], (5, 5), edges[0]], degree_corrected=corrected)
    np.testing.assert_array_equal(messy.log_evidence, clean.log_evidence)


def test_fits_do_not_depend_on_the_threads(client):
    graph = {"model": {"block_model": {"probabilities": planted(0.4) / 1500}}, "n": 1500}
    with graphinfo.local(threads=1) as single:
        first, second = (own.fit_block_model(graph) for own in (client, single))
    np.testing.assert_array_equal(first.memberships, second.memberships)


def test_an_array_of_the_nodes_keeps_their_names(client):
    fit = client.fit_block_model(nx.les_miserables_graph())
    assert fit.to_frame("assignments").equals(fit.to_frame()[["assignments"]])
    assert "Valjean" in fit.to_frame("assignments").index
