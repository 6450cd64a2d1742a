"""Pairs of distributions of known Kullback-Leibler divergence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from class_tasks import normal
from dependence_tasks import bent, spiral
from scipy import special, stats


@dataclass(frozen=True)
class Task:
    name: str
    first: object
    second: object
    # Rows of the second sample for each row of the first.
    ratio: float = 1
    # An invertible map, so it changes no divergence.
    then: Callable[[np.ndarray], np.ndarray] = np.asarray

    def draw(self, rng, n):
        sizes = (self.first, n), (self.second, int(self.ratio * n))
        return [self.then(law.rvs(m, random_state=rng).reshape(m, -1)) for law, m in sizes]

    @cached_property
    def divergence(self):
        """From a million points, which gives it to about 0.002."""
        x = self.first.rvs(1_000_000, random_state=np.random.default_rng(0))
        return np.mean(self.first.logpdf(x) - self.second.logpdf(x))


@dataclass(frozen=True)
class Independent:
    law: object
    columns: int

    def rvs(self, n, random_state):
        return self.law.rvs((n, self.columns), random_state=random_state)

    def logpdf(self, x):
        return self.law.logpdf(x).sum(axis=1)


@dataclass(frozen=True)
class Mixture:
    parts: list
    shares: list

    def rvs(self, n, random_state):
        counts = random_state.multinomial(n, self.shares)
        drawn = zip(self.parts, counts, strict=True)
        return np.vstack([part.rvs(count, random_state=random_state) for part, count in drawn])

    def logpdf(self, x):
        logs = np.stack([part.logpdf(x) for part in self.parts], axis=1)
        return special.logsumexp(logs + np.log(self.shares), axis=1)


def student(d, shift=0.0, df=3):
    return stats.multivariate_t(np.eye(d)[0] * shift, df=df)


CLUSTERS = [student(4, shift, df=6) for shift in (-5, 0, 5)]

# The estimator was built with these in view.
DEVELOPMENT = [
    Task("shift2", normal(2), normal(2, 2)),
    Task("shift20", normal(20), normal(20, 2), ratio=2),
    Task("scale10", normal(10), normal(10, sd=1.5), ratio=0.5),
    Task("lognormal5", normal(5), normal(5, 1.5), then=np.exp),
    Task("exponential5", Independent(stats.expon(), 5), Independent(stats.expon(0, 2), 5)),
    Task("laplace5", Independent(stats.laplace(), 5), Independent(stats.laplace(0.5), 5)),
    Task("same_student6", student(6), student(6)),
    Task("clusters4", Mixture(CLUSTERS, [0.7, 0.2, 0.1]), Mixture(CLUSTERS, [0.2, 0.3, 0.5])),
    Task("spiral3", normal(3), normal(3, 1.5), then=spiral),
    Task("gamma1", stats.gamma(2), stats.gamma(4), ratio=0.25),
    Task("beta6", Independent(stats.beta(2, 3), 6), Independent(stats.uniform(), 6)),
    Task("tails12", normal(12, 1), student(12, df=5), ratio=3),
    Task("bent5", normal(5, 1), normal(5, sd=1.3), then=bent),
    Task("modes8", Mixture([normal(8, -2), normal(8, 2, 0.8)], [0.5, 0.5]), normal(8, sd=1.4)),
]

CHAIN = stats.multivariate_normal(cov=0.6 ** abs(np.subtract.outer(range(12), range(12))))

# Written once the estimator was settled.
HELD_OUT = [
    Task("chain12", CHAIN, normal(12), then=np.sinh),
    Task("gumbel7", Independent(stats.gumbel_r(), 7), Independent(stats.logistic(), 7), ratio=2),
    Task("weibull3", Independent(stats.weibull_min(2), 3), Independent(stats.expon(), 3)),
    Task("students9", student(9, 1, df=4), student(9, df=2), ratio=0.5),
    Task("outliers6", normal(6, 0.5), Mixture([normal(6), normal(6, sd=4)], [0.7, 0.3])),
    Task("narrow25", normal(25, sd=0.85), normal(25, 0.5)),
    Task(
        "bent_modes4", Mixture([normal(4, -1.5), normal(4, 1.5)], [0.3, 0.7]), student(4), then=bent
    ),
]
