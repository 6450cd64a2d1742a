"""Distributions of known Shannon entropy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

NORMAL = np.log(2 * np.pi * np.e) / 2


@dataclass(frozen=True)
class Task:
    name: str
    draw: Callable[[np.random.Generator, int], np.ndarray]
    entropy: float


def law(name, frozen):
    return Task(
        name, lambda rng, n: frozen.rvs(n, random_state=rng).reshape(n, -1), frozen.entropy()
    )


def product(name, *tasks):
    """Independent parts, side by side."""
    return Task(
        name,
        lambda rng, n: np.hstack([task.draw(rng, n) for task in tasks]),
        sum(task.entropy for task in tasks),
    )


def iid(name, frozen, d):
    return product(name, *[law("", frozen)] * d)


def mixed(name, task, d):
    """Through a fixed random matrix."""
    matrix = np.random.default_rng(d).normal(size=(d, d)) / 2 + np.eye(d)
    return Task(
        name, lambda rng, n: task.draw(rng, n) @ matrix, task.entropy + np.linalg.slogdet(matrix)[1]
    )


def by_simulation(name, draw, log_density):
    """The mean of -log density over 400,000 points, good to about 0.005."""
    return Task(name, draw, -log_density(draw(np.random.default_rng(0), 400_000)).mean())


def mixture(name, parts):
    def draw(rng, n):
        counts = rng.multinomial(n, np.full(len(parts), 1 / len(parts)))
        return np.vstack([p.rvs(c, random_state=rng) for p, c in zip(parts, counts, strict=True)])

    def log_density(x):
        return special.logsumexp([part.logpdf(x) for part in parts], axis=0) - np.log(len(parts))

    return by_simulation(name, draw, log_density)


def centres(count, d, spread):
    return np.random.default_rng(count).normal(size=(count, d)) * spread


def autoregressive(d):
    return law(
        f"ar{d}", stats.multivariate_normal(cov=0.9 ** abs(np.subtract.outer(range(d), range(d))))
    )


def student(d, df=3):
    return law(f"t{df}_{d}", stats.multivariate_t(np.zeros(d), df=df))


def dirichlet(name, alpha):
    """Without the last share, which the others fix."""
    return Task(
        name, lambda rng, n: rng.dirichlet(alpha, n)[:, :-1], stats.dirichlet(alpha).entropy()
    )


def sheared(name, base, d, shift, noise):
    """Column j is shift(earlier columns) plus Gaussian noise; the first `base` are standard."""

    def draw(rng, n):
        x = rng.normal(size=(n, d))
        for j in range(base, d):
            x[:, j] = shift(x[:, :j]) + noise * x[:, j]
        return x

    return Task(name, draw, d * NORMAL + (d - base) * np.log(noise))


def shell(name, d, radius):
    """Uniform directions, with the given law of the radius."""

    def draw(rng, n):
        x = rng.normal(size=(n, d))
        return x * (radius.rvs(n, random_state=rng) / np.linalg.norm(x, axis=1))[:, None]

    sphere = np.log(2) + d / 2 * np.log(np.pi) - special.gammaln(d / 2)
    return Task(name, draw, radius.entropy() + (d - 1) * radius.expect(np.log) + sphere)


def twisted(name, d, rate):
    """A flat Gaussian whose pairs of columns turn with their radius, which keeps volume."""

    def draw(rng, n):
        z = rng.normal(size=(n, d // 2)) + 0.25j * rng.normal(size=(n, d // 2))
        z *= np.exp(1j * rate * abs(z))
        return np.hstack([z.real, z.imag])

    return Task(name, draw, d * NORMAL + d // 2 * np.log(0.25))


def funnel(d):
    def draw(rng, n):
        x = rng.normal(size=(n, d))
        x[:, 1:] *= np.exp(x[:, :1] / 2)
        return x

    return Task(f"funnel{d}", draw, d * NORMAL)


def ordered(d):
    return Task(
        f"ordered{d}", lambda rng, n: np.sort(rng.uniform(size=(n, d))), -special.gammaln(d + 1)
    )


BANANA = sheared("banana2", 1, 2, lambda x: x[:, 0] ** 2, 0.5)

# The estimator was built with these in view.
DEVELOPMENT = [
    iid("gauss1", stats.norm(), 1),
    iid("gauss5", stats.norm(), 5),
    iid("gauss25", stats.norm(), 25),
    autoregressive(10),
    iid("cube2", stats.uniform(), 2),
    iid("cube10", stats.uniform(), 10),
    student(2),
    student(10),
    iid("lognormal5", stats.lognorm(1), 5),
    mixed("mixed_exponential5", iid("", stats.expon(), 5), 5),
    mixture("mixture10", [stats.multivariate_normal(c) for c in centres(2, 10, 1)]),
    mixture("clusters8", [stats.multivariate_normal(c) for c in centres(6, 8, 6)]),
    mixture("t_clusters4", [stats.multivariate_t(c, df=4) for c in centres(3, 4, 4)]),
    product("banana6", *[BANANA] * 3),
    shell("shell3", 3, stats.lognorm(0.1)),
    dirichlet("simplex5", [1] * 6),
    twisted("twisted2", 2, 1.5),
    twisted("twisted6", 6, 1),
    funnel(5),
    ordered(4),
    sheared("products4", 2, 4, lambda x: x[:, -1] * x[:, -2], 0.7),
]


def chain(d):
    """Each column is uniform below the one before."""
    return Task(
        f"chain{d}", lambda rng, n: rng.uniform(size=(n, d)).cumprod(axis=1), -d * (d - 1) / 2
    )


def helix(noise):
    def draw(rng, n):
        turn = rng.uniform(0, 4 * np.pi, n)
        around = np.c_[np.cos(turn), np.sin(turn)] + noise * rng.normal(size=(n, 2))
        return np.c_[around, turn]

    return Task("helix3", draw, np.log(4 * np.pi) + 2 * (NORMAL + np.log(noise)))


def checkers(d, cells):
    """Uniform on half the cells of the unit cube."""

    def draw(rng, n):
        x = rng.uniform(size=(3 * n, d))
        return x[(x * cells).astype(int).sum(axis=1) % 2 == 0][:n]

    return Task(f"checkers{d}", draw, -np.log(2))


def volatile(d):
    """Each column's spread is set by the one before."""

    def draw(rng, n):
        x = rng.normal(size=(n, d))
        for j in range(1, d):
            x[:, j] *= np.exp(np.tanh(x[:, j - 1]))
        return x

    def log_density(x):
        spreads = np.c_[np.ones(len(x)), np.exp(np.tanh(x[:, :-1]))]
        return stats.norm.logpdf(x, scale=spreads).sum(axis=1)

    return by_simulation(f"volatile{d}", draw, log_density)


# Written once the estimator was settled.
HELD_OUT = [
    iid("gamma1", stats.gamma(0.5), 1),
    iid("arcsine4", stats.arcsine(), 4),
    mixed("mixed_laplace15", iid("", stats.laplace(), 15), 15),
    student(20, df=5),
    dirichlet("dirichlet8", [0.7, 1, 2, 3, 5, 2, 1, 4, 2]),
    chain(3),
    helix(0.15),
    checkers(3, 2),
    volatile(8),
    sheared("waves6", 2, 6, lambda x: np.sin(x[:, -1] + x[:, -2]), 0.4),
    mixture("scales6", [stats.multivariate_normal(np.zeros(6), v) for v in (0.2, 1, 9)]),
    product("shells12", *[shell("", 3, stats.uniform(1, 1))] * 4),
]
