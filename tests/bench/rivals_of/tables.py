"""Estimates and tests on tables. None of these fits a model to take off its bias."""

import infomeasure
import numpy as np
import quitefastmst
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import chdtrc, ndtr
from sklearn.feature_selection import mutual_info_classif

from .common import CORES, Rival, close, pools

SUBSAMPLE = 1000
PAIRS = 10


def standardised(x):
    return x / x.std(0)


def pooled(x, y):
    return standardised(np.r_[x, y]), np.arange(len(x) + len(y)) >= len(x)


def entropy(fields):
    spreads = fields["x"].std(0)
    value = infomeasure.entropy(fields["x"] / spreads, approach="kl", k=1, minkowski_p=2, base="e")
    return value + np.log(spreads).sum()


def mutual_information(fields):
    x, y = standardised(fields["x"]), standardised(fields["y"])
    return infomeasure.mutual_information(x, y, approach="ksg", k=5, base="e")


def rank_features(fields):
    return mutual_info_classif(fields["x"], fields["labels"], n_neighbors=5, random_state=0)


def same_ranking(theirs, ours):
    return close(theirs, ours.values, 0.03) and bool(theirs.argmax() == ours.ranking[0])


def overlap(x, labels):
    """The spanning tree's edges between classes, for each row."""
    # On few rows, threads spend their time waiting for each other.
    with pools().limit(limits=CORES if len(x) > 5000 else 1, user_api="openmp"):
        u, v = quitefastmst.mst_euclid(x)[1].T
    return np.count_nonzero(labels[u] != labels[v]) / len(x)


def overlap_and_margin(x, labels):
    """The 95% margin comes from pairs of disjoint subsamples, as ours does."""
    rng, size = np.random.default_rng(0), min(len(x) // 2, SUBSAMPLE)
    pairs = (rng.choice(len(x), (2, size), replace=False) for _ in range(PAIRS))
    gaps = np.diff([[overlap(x[rows], labels[rows]) for rows in pair] for pair in pairs])
    return overlap(x, labels), 2.23 * np.sqrt(np.mean(gaps**2) / 2 * size / len(x))


def henze_penrose(x, y):
    share, margin = overlap_and_margin(*pooled(x, y))
    mixed = 2 * len(x) * len(y) / (len(x) + len(y)) ** 2
    return 1 - share / mixed, margin / mixed


def bayes_error(fields):
    x, labels = standardised(fields["x"]), fields["labels"]
    share, margin = overlap_and_margin(x, labels)
    count = labels.max() + 1
    chance = 1 - 1 / count
    near = labels[quitefastmst.knn_euclid(x, 31)[1]]
    votes = np.argmax([(near == label).sum(1) for label in range(count)], 0)
    lower = chance * (1 - np.sqrt(max(1 - (share - margin) / chance, 0)))
    return np.mean(votes != labels), lower, share + margin


def fisher_information(fields):
    reference, perturbed, steps = (fields[key] for key in ("reference", "perturbed", "steps"))
    starts = np.flatnonzero(np.diff(steps, axis=0).any(1)) + 1
    samples = np.split(perturbed, starts)
    values, margins = np.transpose([henze_penrose(reference, sample) for sample in samples])
    # The divergence of two unit Gaussians with equal shares, by their gap.
    gaps, (z, weights) = np.linspace(0, 8, 400)[:, None], np.polynomial.hermite_e.hermegauss(40)
    curve = 1 - 2 / (1 + np.exp(gaps * (gaps / 2 - z))) @ weights / weights.sum()
    squares, high = np.interp([values, values + margins], curve, gaps[:, 0] ** 2)
    u = steps[np.r_[0, starts]]
    inverse = np.linalg.pinv((u[:, :, None] * u[:, None]).reshape(len(u), -1))
    shape = (u.shape[1],) * 2
    reach = np.linalg.norm(inverse * (high - squares), axis=1)
    return (inverse @ squares).reshape(shape), reach.reshape(shape)


def same_matrix(theirs, ours):
    return bool((abs(theirs[0] - ours.matrix) < ours.upper - ours.matrix).all())


def five_trees(x, k=16):
    """Among near neighbours only, since no package finds the exact 5-MST."""
    n = len(x)
    lengths, rows = quitefastmst.knn_euclid(x, k)
    left = csr_array((lengths.ravel(), rows.ravel(), np.arange(0, n * k + 1, k)), (n, n))
    left = left.maximum(left.T).tocoo()
    kept = np.flatnonzero(left.row < left.col)
    kept = kept[left.data[kept].argsort()]
    u, v, trees = left.row[kept], left.col[kept], []
    # Ranks for lengths name the edges that each tree takes.
    left = csr_array((np.arange(1.0, len(u) + 1), (u, v)), (n, n))
    for _ in range(5):
        tree = minimum_spanning_tree(left)
        taken = tree.data.astype(int) - 1
        trees.append(np.c_[u[taken], v[taken]])
        left = left - tree
    return trees


def within_counts(edges, second):
    """The edges within each sample less their mean under relabelling, and their covariance."""
    n, m = len(second), len(edges)
    sizes = np.array([n - second.sum(), second.sum()], float)
    degrees = np.bincount(edges.ravel())
    touching = degrees @ (degrees - 1.0)
    apart = m * (m - 1.0) - touching
    _, two, three, four = np.cumprod([(sizes - i) / (n - i) for i in range(4)], axis=0)
    both = apart * np.prod(sizes * (sizes - 1)) / np.prod(n - np.arange(4.0))
    moments = np.diag(m * two + touching * three + apart * four) + both * (1 - np.eye(2))
    counts = np.bincount(second[edges].sum(1), minlength=3)[::2]
    return counts - m * two, moments - np.outer(m * two, m * two)


def two_sample_test(fields):
    x, second = pooled(fields["x"], fields["y"])
    trees = five_trees(x)
    excess, covariance = within_counts(trees[0], second)
    z = -excess.sum() / np.sqrt(covariance.sum())
    excess, covariance = within_counts(np.concatenate(trees), second)
    statistic = excess @ np.linalg.solve(covariance, excess)
    return {"z": z, "statistic": statistic, "p_values": (ndtr(z), chdtrc(2, statistic))}


def same_tests(theirs, ours):
    return close(theirs["z"], ours.friedman_rafsky.z, 0.3) and close(
        theirs["statistic"], ours.chen_friedman.statistic, 1, 0.1
    )


def within(nats):
    return lambda theirs, ours: close(theirs, ours.value, nats)


RIVALS = {
    "entropy": Rival("infomeasure, no interval or bias model", entropy, within(0.1)),
    "divergence": Rival(
        "quitefastmst, no bias model",
        lambda fields: henze_penrose(fields["x"], fields["y"]),
        lambda theirs, ours: close(theirs[0], ours.raw_value, 0.01),
    ),
    "mutual_information": Rival(
        "infomeasure, no interval or bias model", mutual_information, within(0.03)
    ),
    "rank_features": Rival("scikit-learn, no intervals", rank_features, same_ranking),
    "two_sample_test": Rival("quitefastmst and SciPy, inexact", two_sample_test, same_tests),
    "bayes_error": Rival(
        "quitefastmst, no mixtures",
        bayes_error,
        lambda theirs, ours: close(theirs, (ours.value, ours.lower_bound, ours.upper_bound), 0.025),
    ),
    "fisher_information": Rival("quitefastmst, no bias model", fisher_information, same_matrix),
}
