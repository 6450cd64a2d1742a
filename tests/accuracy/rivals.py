"""The peers' estimators, by setting. Each takes the arrays of our call."""

from functools import partial

import ennemi
import infomeasure
import numpy as np
from sklearn.feature_selection import mutual_info_regression

NEIGHBORS = (1, 2), (4, 2), (4, np.inf)


def entropy(x):
    rivals = {"ennemi": partial(ennemi.estimate_entropy, x, multidim=True)}
    for k, p in NEIGHBORS:
        rivals[f"infomeasure k={k} p={p}"] = partial(
            infomeasure.entropy, x, approach="kl", k=k, minkowski_p=p, base="e"
        )
    return rivals


def mutual_information(x, y):
    rivals = {
        f"infomeasure k={k}": partial(
            infomeasure.mutual_information, x, y, approach="ksg", k=k, base="e"
        )
        for k in (1, 3, 10)
    }
    if x.shape[1] == y.shape[1] == 1:
        rivals["ennemi"] = partial(ennemi.estimate_mi, y[:, 0], x[:, 0])
        rivals["scikit-learn"] = partial(mutual_info_regression, x, y[:, 0], random_state=0)
    return rivals


def kl(x, y):
    """Of samples cut to one size, since it is wrong for unequal ones."""
    n = min(len(x), len(y))
    x, y = (np.random.default_rng(0).permutation(rows)[:n] for rows in (x, y))
    return {
        f"infomeasure k={k} p={p}": partial(
            infomeasure.kullback_leiber_divergence,
            x,
            y,
            approach="kl",
            k=k,
            minkowski_p=p,
            base="e",
        )
        for k, p in ((2, 2), *NEIGHBORS[1:])  # It fails at k = 1.
    }


def values(rivals):
    return {name: float(np.squeeze(estimate())) for name, estimate in rivals.items()}


def standardised_entropy(x):
    spreads = x.std(axis=0)
    return {name: v + np.log(spreads).sum() for name, v in values(entropy(x / spreads)).items()}


def standardised_information(x, y):
    return values(mutual_information(x / x.std(axis=0), y / y.std(axis=0)))


def standardised_kl(x, y):
    spreads = np.vstack([x, y]).std(axis=0)
    return values(kl(x / spreads, y / spreads))
