"""GcnCapacity's simulation for two block models, in NumPy on two cores."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits


def embeddings(shares, probabilities, n, depths, rng):
    """Sorted, a row for each depth."""
    blocks = np.repeat(np.arange(len(shares)), rng.multinomial(n, shares))
    upper = np.triu(rng.random((n, n), np.float32) < probabilities[blocks][:, blocks], 1)
    a = (upper | upper.T).astype(np.float32)
    degrees = a.sum(1)
    h = np.full(n, 1 / n, np.float32)
    rows = []
    for _ in range(depths):
        h = a @ (h / degrees)
        rows.append(h)
    return np.sort(rows)


def limits(shares, probabilities, n, depths):
    u = np.ones(len(shares))
    rows = []
    for _ in range(depths):
        u = (shares * u / (probabilities @ shares)) @ probabilities
        rows.append(np.sort(np.repeat(u, np.round(shares * n).astype(int))) / n)
    return np.array(rows, np.float32)


def accuracy(shares, tables, n, graphs, depths, seed):
    """Of the plug-in test, at the depths from 1."""
    expected = np.array([limits(shares, table, n, depths) for table in tables])

    def right(task):
        kind = task % 2
        h = embeddings(shares, tables[kind], n, depths, np.random.default_rng([seed, task]))
        return np.abs(h - expected).sum(2).argmin(0) == kind

    with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
        return np.mean(list(pool.map(right, range(2 * graphs))), 0)
