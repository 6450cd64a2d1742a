"""Classification problems whose class chances are known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special, stats


@dataclass(frozen=True)
class Task:
    name: str
    # Returns points, and the chance of each class at each.
    population: Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]

    def draw(self, rng, n):
        x, chances = self.population(rng, n)
        return x, (rng.uniform(size=(n, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)

    @cached_property
    def chances(self):
        """At a million points, which gives the truths to about 0.0003."""
        return self.population(np.random.default_rng(0), 1_000_000)[1]

    @cached_property
    def error(self):
        return 1 - self.chances.max(axis=1).mean()

    @cached_property
    def overlap(self):
        return 1 - (self.chances**2).sum(axis=1).mean()

    @cached_property
    def divergence(self):
        return 1 - self.overlap / (1 - (self.chances.mean(axis=0) ** 2).sum())

    @cached_property
    def bounds_width(self):
        chance = 1 - 1 / self.chances.shape[1]
        return self.overlap - chance * (1 - np.sqrt(max(0, 1 - self.overlap / chance)))


def classes(name, laws, shares=None, then=lambda x: x):
    """A law for each class; `then` is an invertible map, so it changes no truth."""
    shares = shares or [1 / len(laws)] * len(laws)

    def population(rng, n):
        counts = rng.multinomial(n, shares)
        x = np.vstack([law.rvs(c, random_state=rng) for law, c in zip(laws, counts, strict=True)])
        logs = np.stack([law.logpdf(x) for law in laws], axis=1) + np.log(shares)
        return then(x), special.softmax(logs, axis=1)

    return Task(name, population)


def logits(name, draw, logit):
    def population(rng, n):
        x = draw(rng, n)
        chance = special.expit(logit(x))
        return x, np.stack([1 - chance, chance], axis=1)

    return Task(name, population)


def normal(d, shift=0.0, sd=1.0):
    return stats.multivariate_normal(np.eye(d)[0] * shift, sd**2)


def gaussian(d):
    return lambda rng, n: rng.normal(size=(n, d))


def cube(d):
    return lambda rng, n: rng.uniform(-1, 1, size=(n, d))


# The estimators were built with these in view.
DEVELOPMENT = [
    classes("shift2", [normal(2), normal(2, 2)]),
    classes("shift10_near", [normal(10), normal(10, 1)]),
    classes("shift10_far", [normal(10), normal(10, 3)]),
    classes("rare10", [normal(10), normal(10, 2)], [0.2, 0.8]),
    classes("units10", [normal(10), normal(10, 2)], then=lambda x: x * np.logspace(0, 4, 10)),
    classes("scale10", [normal(10), normal(10, sd=1.5)]),
    classes("same10", [normal(10), normal(10)]),
    classes("student5", [stats.multivariate_t(np.full(5, m), df=3) for m in (0, 1)]),
    classes("lognormal5", [normal(5), normal(5, 2)], then=np.exp),
    logits("xor4", gaussian(4), lambda x: 6 * x[:, 0] * x[:, 1]),
    logits("sine3", cube(3), lambda x: 8 * (x[:, 1] - np.sin(5 * x[:, 0]) / 2)),
    logits("ring6", cube(6), lambda x: 12 * (np.hypot(x[:, 0], x[:, 1]) - 0.75)),
    classes("diagonal25", [stats.multivariate_normal(np.full(25, m)) for m in (0, 0.4)]),
    classes("tails4", [normal(4), stats.multivariate_t(np.zeros(4), df=1)], [0.7, 0.3]),
    logits("steps1", cube(1), lambda x: 2 * np.sign(np.sin(9 * x[:, 0]))),
    logits("spiral2", gaussian(2), lambda x: 4 * np.sin(np.arctan2(*x.T) + 3 * np.hypot(*x.T))),
    logits("parity8", cube(8), lambda x: 2.5 * np.sign(x[:, :3].prod(axis=1))),
    logits("maximum12", gaussian(12), lambda x: 4 * (x[:, :6].max(axis=1) - 1.2)),
]


def sectors(name, d, count, sharpness):
    """Classes by the direction in the first two columns."""

    def population(rng, n):
        x = rng.normal(size=(n, d))
        turns = 2 * np.pi * np.arange(count) / count
        return x, special.softmax(sharpness * x[:, :2] @ [np.cos(turns), np.sin(turns)], axis=1)

    return Task(name, population)


def skewed(d):
    return lambda rng, n: rng.exponential(size=(n, d))


# Written once the estimators were settled.
HELD_OUT = [
    classes("nested6", [normal(6, sd=sd) for sd in (1, 1.6, 2.5)], [0.5, 0.3, 0.2]),
    classes("row15", [normal(15, 2 * c) for c in range(4)], then=np.sinh),
    classes("heavy8", [stats.multivariate_t(np.full(8, m), df=2) for m in (0, 0.6)], [0.85, 0.15]),
    sectors("sectors7", 7, 5, 4),
    logits("ratio4", skewed(4), lambda x: 2 * np.log(x[:, 0] / x[:, 1])),
    logits("checkers2", cube(2), lambda x: 8 * np.sin(5 * x).prod(axis=1)),
    logits("bump10", gaussian(10), lambda x: 3 - 1.2 * (x[:, :3] ** 2).sum(axis=1)),
    logits("lower5", skewed(5), lambda x: 9 * (x[:, :2].min(axis=1) - 0.4)),
    logits("wave20", gaussian(20), lambda x: 3 * np.sin(x[:, 0] + x[:, 1]) + x[:, 2]),
]
