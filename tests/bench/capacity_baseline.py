"""GcnCapacity's simulation for two block models, in NumPy on two cores."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from scipy.linalg.blas import ssymv
from threadpoolctl import threadpool_limits

STRIP = 128  # Rows drawn at a time: they stay in the cache.
TOLERANCE = 5e-7


def sample(a, shares, probabilities, rng):
    """Draws the lower triangle of the adjacency matrix into a; the rest is never read."""
    sizes = rng.multinomial(len(a), shares)
    ends = np.cumsum(sizes)
    # 16 bits an edge give its probability to 2e-5.
    cuts = np.minimum(np.round(probabilities * 2**16), 2**16 - 1).astype(np.uint16)
    for start, end, cut in zip(ends - sizes, ends, cuts.repeat(sizes, 1), strict=True):
        for top in range(start, end, STRIP):
            bottom = min(top + STRIP, end)
            count = (bottom - top) * bottom
            bits = rng.bit_generator.random_raw(count // 4 + 1).view(np.uint16)[:count]
            a[top:bottom, :bottom] = bits.reshape(-1, bottom) < cut[:bottom]
    np.fill_diagonal(a, 0)


def embeddings(a, depths):
    """A row for each depth, by Lanczos on D^-1/2 A D^-1/2: a few products serve all depths."""
    n = len(a)
    times = partial(ssymv, 1, a.T)  # Reads one triangle; Fortran order avoids a copy.
    degrees = times(np.ones(n, np.float32)).astype(float)
    isolated = degrees == 0  # These keep their mass, as if by a loop.
    root = np.sqrt(degrees + isolated)
    basis, t = np.empty((depths + 2, n)), np.zeros((depths + 2, depths + 2))
    # The stationary part is known, so float32 rounds only the small remainder.
    stationary = root / (root @ root)
    basis[0] = root / np.linalg.norm(root)
    w = 1 / (n * root) - stationary
    size = norm = np.linalg.norm(w)
    powers = np.arange(depths + 1)[:, None]
    for k in range(1, depths + 2):
        basis[k] = w / (norm or 1)
        w = times(basis[k] / root) / root + isolated * basis[k]
        t[k, k] = basis[k] @ w
        for _ in range(2):  # Once is not enough when w nearly vanishes.
            w -= basis[: k + 1] @ w @ basis[: k + 1]
        norm = np.linalg.norm(w)
        values, vectors = np.linalg.eigh(t[1 : k + 1, 1 : k + 1])
        weights = size * (values**powers * vectors[0]) @ vectors.T
        # What has leaked out of the basis bounds the error at every depth.
        if k > depths or norm * np.abs(weights[:-1, -1]).sum() < TOLERANCE / np.linalg.norm(root):
            break
        t[k + 1, k] = norm
    h = weights[1:].astype(np.float32) @ (basis[1 : k + 1] * root).astype(np.float32)
    h += (stationary * root).astype(np.float32)
    return h


def limits(shares, probabilities, n, depths):
    u = np.ones(len(shares))
    rows = []
    for _ in range(depths):
        u = (shares * u / (probabilities @ shares)) @ probabilities
        rows.append(np.sort(np.repeat(u, np.round(shares * n).astype(int))) / n)
    return np.array(rows, np.float32)


def right(shares, tables, n, graphs, depths, seed, kind):
    """How many graphs of one model the test gets right, at each depth."""
    expected = np.array([limits(shares, table, n, depths) for table in tables])
    a = np.zeros((n, n), np.float32)  # Reused, to pay its page faults once.
    count = np.zeros(depths)
    for graph in range(graphs):
        rng = np.random.Generator(np.random.SFC64([seed, kind, graph]))
        sample(a, shares, tables[kind], rng)
        h = embeddings(a, depths)
        h.sort()
        count += np.argmin([np.abs(h - limit).sum(1) for limit in expected], 0) == kind
    return count


def accuracy(shares, tables, n, graphs, depths, seed):
    """Of the plug-in test, at the depths from 1."""
    task = partial(right, shares, tables, n, graphs, depths, seed)
    # Processes, because SciPy's BLAS holds the GIL; forked, to skip the imports.
    with threadpool_limits(1), ProcessPoolExecutor(2, get_context("fork")) as pool:
        return sum(pool.map(task, range(2))) / (2 * graphs)
