"""FitBlockModel on more blocks than sqrt(n), which takes its fitted prior."""

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import betaln, gammaln
from sklearn.metrics import adjusted_rand_score


def planted(sizes, within, between, directed=False):
    rng = np.random.default_rng(0)
    z = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    y = rng.random((len(z), len(z))) < np.where(np.equal.outer(z, z), within, between)
    np.fill_diagonal(y, False)
    return (y if directed else np.triu(y) | np.triu(y).T), z


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize(
    "model", [([8] * 30, 1, 0), ([7, 9, 13] * 9, 0.95, 0.004), ([7] * 28, 0.9, 0.005, True)]
)
def test_many_small_cliques_stay_apart(client, model, corrected):
    y, z = planted(*model)
    fit = client.fit_block_model(y, degree_corrected=corrected)
    assert fit.num_blocks == len(model[0]) and adjusted_rand_score(z, fit.assignments) > 0.99


def test_the_bound_is_the_evidence_under_the_best_prior_less_its_price(client):
    blocks, size = 20, 12
    y, z = planted([size] * blocks, 1, 0.004)
    edges = np.eye(blocks)[z].T @ y @ np.eye(blocks)[z]
    edges = edges[np.triu_indices(blocks, 1)]
    between = -minimize_scalar(
        lambda t: -(t + betaln(1 + edges, np.exp(t) + size**2 - edges)).sum(), bounds=(0, 12)
    ).fun
    within = blocks * betaln(1 + size * (size - 1) / 2, 1)
    shares = gammaln(blocks) - gammaln(len(z) + blocks) + blocks * gammaln(1 + size)
    fit = client.fit_block_model(y)
    assert fit.log_evidence.max() == pytest.approx(within + between + shares - 10, abs=0.01)


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("n, degree", [(60, 2), (200, 1), (200, 6), (3000, 8)])
def test_a_random_graph_is_one_block(client, n, degree, corrected):
    graph = nx.fast_gnp_random_graph(n, degree / n, seed=1)
    assert client.fit_block_model(graph, degree_corrected=corrected).num_blocks == 1
