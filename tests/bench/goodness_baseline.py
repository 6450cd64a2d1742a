"""Goodness of fit of a logistic regression on an undirected graph, in NumPy on two cores."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from block_baseline import embedding, kmeans, refine
from scipy.special import digamma, gammaln, logsumexp, softmax, xlogy
from threadpoolctl import threadpool_limits

TOLERANCE = 1e-3  # Nats gained in one pass.


def final_bound(y, x, points, seed, k):
    """Of the model with k residual blocks; x has a row for each covariate."""
    n, d = len(y), len(x)
    tau = refine(y, kmeans(points[:k], k, np.random.default_rng([seed, k])))[1]
    pairs = 1 - np.eye(n, dtype=np.float32)
    signs, lam = y - pairs / 2, pairs / 8
    rows, columns = np.triu_indices(d)
    products, pull = x[rows] * x[columns], x @ signs.ravel() / 2
    half, upper = 1 - np.eye(k) / 2, np.triu_indices(k)
    shapes = 1 + np.array([len(upper[0]), d]) / 2  # Of the precisions of alpha and beta.
    rates, last = shapes, -np.inf
    for _ in range(5000):
        # The means of alpha and beta are solved together: in turn, they zigzag.
        precisions = shapes / rates
        gram = np.zeros((d, d))
        gram[rows, columns] = gram[columns, rows] = products @ lam.ravel()
        gram += precisions[1] * np.eye(d)
        weighted = tau @ (x.reshape(d, n, n) * lam)
        cross = 2 * half * (weighted @ tau.T)
        v = 1 / (precisions[0] + 2 * half * (tau @ lam @ tau.T))
        m = v * half * (tau @ signs @ tau.T)
        cells = cross[:, *upper]
        b = np.linalg.solve(gram - cells * v[upper] @ cells.T, pull - cells @ m[upper])
        m -= v * np.tensordot(b, cross, 1)
        cov, second = np.linalg.inv(gram), v + m**2
        moments = cov + np.outer(b, b)
        rates = 1 + np.array([second[upper].sum(), moments.trace()]) / 2

        # Single precision for all that is n by n; the bound is still summed in double.
        b, m, second, moments = map(np.float32, (b, m, second, moments))
        fitted, mu = (b @ x).reshape(n, n), tau.T @ m @ tau
        xi = ((2 * moments - np.diag(moments.diagonal()))[rows, columns] @ products).reshape(n, n)
        xi += tau.T @ second @ tau + 2 * mu * fitted
        np.sqrt(xi.clip(1e-12), out=xi)
        tanh = np.tanh(xi / 2)
        terms = pairs * (np.log((1 + tanh) / 2) - xi / 2) + signs * (mu + fitted)
        sizes = 1 + tau.sum(1, dtype=float)
        bound = terms.sum(dtype=float) / 2
        bound += gammaln(k) + gammaln(sizes).sum() - gammaln(k + n) - xlogy(tau, tau).sum()
        bound += (np.log(v[upper]).sum() + np.linalg.slogdet(cov)[1]) / 2
        bound += (shapes - 1 + gammaln(shapes) - shapes * np.log(rates)).sum()
        if abs(bound - last) < TOLERANCE:
            break
        last = bound
        lam = pairs * tanh / (4 * xi)
        logs = m @ (tau @ (signs - 2 * lam * fitted)) - second @ (tau @ lam)
        logs += digamma(sizes)[:, None]
        tau = softmax((logs - logs.max(0)).clip(-25), 0)  # Denormals are slow.
    return bound


def log10_null(y, x, max_blocks=10, seed=0):
    """log10 of the posterior probability that the covariates leave no residual blocks."""
    y = np.asarray(y, np.float32)
    x = np.ascontiguousarray(np.reshape(x, (y.size, -1)).T, np.float32)
    with threadpool_limits(1), ProcessPoolExecutor(2, get_context("fork")) as pool:
        points = embedding(y, max_blocks, np.random.default_rng(seed))
        task = partial(final_bound, y, x, points, seed)
        logs = np.array(list(pool.map(task, range(max_blocks, 0, -1))))[::-1]
    logs[1:] -= np.log(max(max_blocks - 1, 1))  # Half of the prior is on one block.
    return float((logs[0] - logsumexp(logs)) / np.log(10))
