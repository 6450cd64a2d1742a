"""Lanczos quadrature on SciPy, and the aligned copula information on pycpd, on two cores."""

import itertools
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
from pycpd import DeformableRegistration
from scipy.linalg import eigh_tridiagonal
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, diags_array
from scipy.spatial.distance import cdist
from scipy.special import entr
from threadpoolctl import threadpool_limits

SIGNS = np.array(list(itertools.product([1, -1], repeat=4)))


def shortfall(edges, n, steps, probes=8):
    """log n less the von Neumann entropy, in single precision, half of the probes a thread."""
    u, v = np.asarray(edges, np.int32).T
    a = csr_array((np.ones(len(u), np.float32), (u, v)), (n, n))
    a = a + a.T
    degrees = a.sum(1)
    m = (diags_array(degrees - degrees.mean()) - a).tocsr() / degrees.mean()

    def run(seed):
        signs = np.random.default_rng(seed).integers(2, size=(n, probes // 2), dtype=np.int8)
        q = (2 * signs - 1) * np.float32(n**-0.5)
        last, diagonal, beside = None, [], []
        for _ in range(steps):
            w = m @ q
            diagonal.append((q.T @ w).diagonal())
            w -= q @ np.diag(diagonal[-1])
            if last is not None:
                w -= last @ np.diag(beside[-1])
            beside.append(np.sqrt((w.T @ w).diagonal()))
            last, q = q, w @ np.diag(1 / beside[-1])
        bands = np.transpose(diagonal), np.transpose(beside)[:, :-1]
        rules = map(eigh_tridiagonal, *bands, strict=True)
        return [vectors[0] ** 2 @ (-entr((1 + x).clip(0)) - x) for x, vectors in rules]

    with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
        return np.mean(list(pool.map(run, (0, 1))))


def embed(edges):
    a = np.zeros((edges.max() + 1,) * 2)
    a[*edges.T] = a[*edges.T[::-1]] = 1
    roots = np.sqrt(a.sum(1))
    values, vectors = np.linalg.eigh(np.eye(len(a)) - a / np.outer(roots, roots))
    x = vectors[:, 1:5] / np.outer(roots, np.sqrt(values[1:5]))
    x -= x.mean(0)
    return x / np.sqrt((x**2).sum(1).mean())


def entropy(x):
    ranks = x.argsort(0).argsort(0) / len(x)
    near = np.partition(cdist(ranks, ranks), 4, axis=1)[:, :5]
    return np.log((near ** (0.1 * x.shape[1])).sum()) / 0.1


def information(pair):
    """In four dimensions, from the best signs: far less of a search than ours."""
    x, z = pair
    gaps = cdist((z * SIGNS[:, None]).reshape(-1, 4), x, "sqeuclidean").reshape(16, len(z), -1)
    z = z * SIGNS[(gaps.min(1).mean(1) + gaps.min(2).mean(1)).argmin()]
    drift = DeformableRegistration(X=x, Y=z, alpha=3, beta=2, w=0.1, max_iterations=20)
    z = drift.register()[0]
    rows, columns = linear_sum_assignment(cdist(x, z, "sqeuclidean"))
    return entropy(x[rows]) + entropy(z[columns]) - entropy(np.c_[x[rows], z[columns]])


def all_pairs(graphs):
    with threadpool_limits(1), ProcessPoolExecutor(2) as pool:
        pairs = itertools.combinations([embed(edges) for edges in graphs], 2)
        return list(pool.map(information, pairs, chunksize=100))
