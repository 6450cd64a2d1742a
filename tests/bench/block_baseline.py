"""Variational Bayes for the Bernoulli block model of a sparse graph, in SciPy on two cores."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh
from scipy.special import betaln, digamma, gammaln
from threadpoolctl import threadpool_limits

SAMPLE = 2000  # Nodes enough to place the k-means centres.
TOLERANCE = 1e-5  # Of the bound's size.


def embedding(a, count, rng):
    """The leading eigenvectors as rows. Loosely: those lost in the noise converge slowly."""
    start = rng.standard_normal(a.shape[0], np.float32)
    values, vectors = eigsh(a, min(count, len(start) - 1), v0=start, tol=0.003)
    return np.ascontiguousarray((vectors * values).T[np.argsort(-np.abs(values))])


def memberships(points, centres):
    scores = centres @ points - (centres**2).sum(1)[:, None] / 2
    return (scores == scores.max(0)).astype(np.float32)


def kmeans(points, k, rng):
    """One-hot columns, from greedy k-means++ on a sample of the columns of points."""
    x = points[:, rng.permutation(points.shape[1])[:SAMPLE]]
    norms = (x**2).sum(0)
    chosen, nearest = [], np.full(len(norms), 4 * norms.max())
    for _ in range(k):
        tries = np.searchsorted(nearest.cumsum(), rng.random(8, np.float32) * nearest.sum())
        tries = tries.clip(max=len(norms) - 1)
        distances = (norms[tries, None] + norms - 2 * x[:, tries].T @ x).clip(0, nearest)
        best = distances.sum(1).argmin()
        chosen.append(tries[best])
        nearest = distances[best]
    centres = x[:, chosen].T
    for _ in range(10):
        z = memberships(x, centres)
        centres = z @ x.T / z.sum(1, keepdims=True).clip(1)
    z = memberships(points, centres)
    return z / z.sum(0)


def refine(a, tau):
    """The best bound met and its tau, which is K by n so that sums over blocks vectorise."""
    k, n = tau.shape
    half, upper = 1 - np.eye(k) / 2, np.triu_indices(k)
    entropy, best = -np.sum(tau * np.log(tau + 1e-30)), (-np.inf, tau)
    for _ in range(100):
        near = a @ tau.T
        sizes = tau.sum(1, dtype=float)
        edges = half * (tau @ near)
        gaps = (half * (np.outer(sizes, sizes) - tau @ tau.T) - edges).clip(0)
        bound = gammaln(k) + gammaln(1 + sizes).sum() - gammaln(k + n) + entropy
        bound += betaln(1 + edges, 1 + gaps)[upper].sum()
        gain = bound - best[0]
        if gain > 0:  # All nodes move at once, so the bound can fall.
            best = bound, tau
        if gain < TOLERANCE * abs(bound):
            break
        odds = digamma(1 + edges) - digamma(1 + gaps)
        absent = digamma(1 + gaps) - digamma(2 + edges + gaps)
        logs = odds.astype(np.float32) @ near.T - absent.astype(np.float32) @ tau
        logs += (digamma(1 + sizes) + absent @ sizes).astype(np.float32)[:, None]
        logs -= logs.max(0)
        tau = np.exp(logs.clip(-30, out=logs))  # Clipped, because denormals are slow.
        totals = tau.sum(0)
        tau /= totals
        entropy = np.log(totals).sum(dtype=float) - np.vdot(tau, logs)
    return best


def fit(edges, n, max_blocks=12, seed=0):
    """The labels under the best K, and the bounds for K from 1."""
    u, v = np.asarray(edges, np.int32).T
    a = csr_array((np.ones(len(u), np.float32), (u, v)), (n, n))
    a = a + a.T

    def solve(k):
        return refine(a, kmeans(points[:k], k, np.random.default_rng([seed, k])))

    # Threads suffice, as sparse products release the GIL; the slowest fits go first.
    with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
        points = embedding(a, max_blocks, np.random.default_rng(seed))
        bounds, taus = zip(*list(pool.map(solve, range(max_blocks, 0, -1)))[::-1], strict=True)
    return taus[np.argmax(bounds)].argmax(0), np.array(bounds)
