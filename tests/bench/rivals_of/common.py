"""What the families of rivals share."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, wraps
from multiprocessing import get_context

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

CORES = 2
# Finding the libraries takes milliseconds, so it is done once, after all have been imported.
pools = cache(ThreadpoolController)


@dataclass(frozen=True)
class Rival:
    name: str
    run: Callable[[dict], object]
    agrees: Callable[[object, object], bool]  # Given its output, and then our result.


def close(theirs, ours, atol=0.0, rtol=0.0):
    return np.shape(theirs) == np.shape(ours) and bool(np.allclose(theirs, ours, rtol, atol))


def serial_blas(run):
    """For many small products, where waking BLAS's threads costs more than they save."""

    @wraps(run)
    def limited(*arguments, **keywords):
        with pools().limit(limits=1, user_api="blas"):
            return run(*arguments, **keywords)

    return limited


def in_threads(task, items):
    with pools().limit(limits=1), ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(task, items))


def in_processes(task, items):
    """For work that holds the GIL. Forked, to skip the imports."""
    with pools().limit(limits=1), ProcessPoolExecutor(CORES, get_context("fork")) as pool:
        return list(pool.map(task, items, chunksize=len(items) // (4 * CORES) + 1))


def size_of(graph):
    return int(graph["edges"].max()) + 1


def adjacency(edges, n, dtype=float, loops=False):
    own = np.arange(n if loops else 0, dtype=edges.dtype)
    rows, columns = (np.concatenate([edges[:, i], edges[:, 1 - i], own]) for i in (0, 1))
    return csr_array((np.ones(len(rows), dtype), (rows, columns)), (n, n))


def normalised(edges, n, dtype=float, loops=False):
    """D^-1/2 A D^-1/2, and the roots of the degrees."""
    a = adjacency(edges, n, dtype, loops)
    degrees = np.diff(a.indptr)
    roots = np.sqrt(degrees, dtype=dtype)
    a.data /= roots.repeat(degrees) * roots[a.indices]
    return a, roots


def dense(graph, n, dtype=float):
    a = np.zeros((n, n), dtype)
    u, v = graph["edges"].T
    a[u, v] = a[v, u] = 1
    return a


def split(labels, shares, rng):
    """The rows of each part, with each class divided in those shares."""
    cuts, parts = np.cumsum(shares)[:-1], []
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        parts.append(np.split(rows, np.round(cuts * len(rows)).astype(int)))
    return [np.sort(np.concatenate(part)) for part in zip(*parts, strict=True)]
