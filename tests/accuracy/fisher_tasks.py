"""Families of one parameter, whose Fisher information at 0 has a closed form."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Task:
    name: str
    information: float
    draw: Callable[[np.random.Generator, float, int], np.ndarray]


def mixed(rng, u, n):
    return rng.normal(size=n) + 12 * (rng.random(n) < 0.5 + u)


TASKS = [
    Task("normal", 1, lambda rng, u, n: rng.normal(u, 1, n)),
    Task("scale", 2, lambda rng, u, n: rng.normal(0, np.exp(u), n)),
    Task("spread", 2, lambda rng, u, n: rng.normal(0, 1 + u, n)),
    Task("lognormal", 5 * np.exp(0.5), lambda rng, u, n: rng.lognormal(0, 0.5, n) + u),
    Task("gamma", 1 / 3, lambda rng, u, n: rng.gamma(5, 1, n) + u),
    Task("student", 2 / 3, lambda rng, u, n: rng.standard_t(3, n) + u),
    Task("laplace", 1, lambda rng, u, n: rng.laplace(u, 1, n)),
    Task("exponential", 1, lambda rng, u, n: rng.exponential(np.exp(u), n)),
    Task("poisson", 4, lambda rng, u, n: rng.poisson(4 * np.exp(u), n)),
    Task("share", 4, mixed),
    Task("logistic", 1 / 3, lambda rng, u, n: rng.logistic(u, 1, n)),
    Task("gumbel", 1, lambda rng, u, n: rng.gumbel(u, 1, n)),
    Task("weibull", 9, lambda rng, u, n: np.exp(u) * rng.weibull(3, n)),
    Task("correlation", 1, lambda rng, u, n: rng.multivariate_normal([0, 0], [[1, u], [u, 1]], n)),
]
