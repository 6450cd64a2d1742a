"""Pairs of variables of known mutual information."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from entropy_tasks import NORMAL
from scipy import special, stats

# Monte Carlo truths use this many rows, which gives them to about 0.002.
MANY = 400_000


@dataclass(frozen=True)
class Task:
    name: str
    draw: Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]
    information: float


def elliptical(name, dx, scatter, df=np.inf):
    scatter = np.asarray(scatter, dtype=float)

    def law(part):
        return stats.multivariate_t(shape=scatter[part, part], df=df)

    def draw(rng, n):
        rows = law(slice(None)).rvs(n, random_state=rng)
        return rows[:, :dx], rows[:, dx:]

    parts = law(slice(dx)).entropy() + law(slice(dx, None)).entropy()
    return Task(name, draw, parts - law(slice(None)).entropy())


def dense(d, correlation=0.5):
    return np.full((2 * d, 2 * d), correlation) + (1 - correlation) * np.eye(2 * d)


def pairs(d, count=2, correlation=0.8):
    links = np.diag([correlation] * count + [0] * (d - count))
    return np.block([[np.eye(d), links], [links, np.eye(d)]])


def mapped(name, task, of_x, of_y=None):
    """Through invertible maps, which change no information."""

    def draw(rng, n):
        x, y = task.draw(rng, n)
        return of_x(x), (of_y or of_x)(y)

    return Task(name, draw, task.information)


def together(name, *tasks):
    def draw(rng, n):
        xs, ys = zip(*(task.draw(rng, n) for task in tasks), strict=True)
        return np.hstack(xs), np.hstack(ys)

    return Task(name, draw, sum(task.information for task in tasks))


def regression(name, draw_x, mean, spread):
    """y is Gaussian given x; its density is an average over many x."""

    def draw(rng, n):
        x = draw_x(rng, n)
        return x, (mean(x) + spread(x) * rng.normal(size=n))[:, None]

    x = draw_x(np.random.default_rng(0), MANY)
    y = np.sort(draw(np.random.default_rng(1), MANY)[1][:, 0])
    entropy = stats.differential_entropy(y, window_length=100, method="ebrahimi") + 1 / 400
    return Task(name, draw, entropy - NORMAL - np.mean(np.log(spread(x))))


def clustered(name, dx, dy, count, spread):
    """Both variables are noisy views of one hidden cluster."""
    centres = np.random.default_rng(count).normal(size=(count, dx + dy)) * spread

    def draw(rng, n):
        rows = centres[rng.integers(count, size=n)] + rng.normal(size=(n, dx + dy))
        return rows[:, :dx], rows[:, dx:]

    x, y = draw(np.random.default_rng(0), MANY)
    of_x = np.stack([-((x - c[:dx]) ** 2).sum(axis=1) / 2 for c in centres])
    of_y = np.stack([-((y - c[dx:]) ** 2).sum(axis=1) / 2 for c in centres])
    both, first, second = (special.logsumexp(logs, axis=0) for logs in (of_x + of_y, of_x, of_y))
    return Task(name, draw, np.mean(both - first - second) + np.log(count))


def independent(name, draw):
    return Task(name, lambda rng, n: (draw(rng, n), draw(rng, n)), 0)


def wrapped(d, width):
    def draw(rng, n):
        x = rng.uniform(size=(n, d))
        return x, (x.sum(axis=1, keepdims=True) + width * rng.uniform(size=(n, 1))) % 1

    return Task(f"wrapped{d}", draw, -np.log(width))


def additive(width):
    def draw(rng, n):
        x = rng.uniform(size=(n, 1))
        return x, x + rng.uniform(-width, width, size=(n, 1))

    return Task("additive", draw, width - np.log(2 * width))


def spiral(x):
    turn = (x[:, 0] + 1j * x[:, 1]) * np.exp(1j * (x**2).sum(axis=1) / x.shape[1])
    return np.c_[turn.real, turn.imag, x[:, 2:]]


def shells(rng, n):
    x = rng.normal(size=(n, 2, 3))
    return (x / np.linalg.norm(x, axis=2)[..., None] * rng.uniform(1, 1.3, (n, 2, 1))).reshape(n, 6)


def gaussian(d):
    return lambda rng, n: rng.normal(size=(n, d))


def cube(d):
    return lambda rng, n: rng.uniform(-1, 1, size=(n, d))


PAIRS3, PAIRS5 = elliptical("pairs3", 3, pairs(3)), elliptical("pairs5", 5, pairs(5))


def rolled(x):
    """One column, wound into a plane."""
    turn = 1.5 * np.pi * (1 + 2 * stats.norm.cdf(x))
    return np.hstack([turn * np.cos(turn), turn * np.sin(turn)])


def bent(x):
    return x + np.c_[np.zeros(len(x)), np.sin(2 * x[:, :-1])]


def shares(alpha, dx):
    """Two groups of the shares of a Dirichlet law, whose last share is left out."""

    def draw(rng, n):
        rows = rng.dirichlet(alpha, n)
        return rows[:, :dx], rows[:, dx:-1]

    def entropy(part):
        return stats.dirichlet([*part, sum(alpha) - sum(part)]).entropy()

    return Task("shares", draw, entropy(alpha[:dx]) + entropy(alpha[dx:-1]) - entropy(alpha[:-1]))


def skewed(rng, n):
    return rng.exponential(size=(n, 8))


# The estimator was built with these in view.
DEVELOPMENT = [
    elliptical("normal1", 1, dense(1, 0.75)),
    elliptical("sharp1", 1, dense(1, 0.9999)),
    elliptical("dense5", 5, dense(5)),
    elliptical("pairs25", 25, pairs(25)),
    mapped("halfcube5", PAIRS5, lambda x: x * np.sqrt(abs(x))),
    elliptical("cauchy1", 1, np.eye(2), df=1),
    elliptical("student5", 5, np.eye(10), df=2),
    mapped("spiral3", PAIRS3, spiral),
    additive(0.1),
    wrapped(1, 0.3),
    independent("shells6", shells),
    clustered("clusters6", 6, 6, 5, 0.8),
    regression("sine6", cube(6), lambda x: np.sin(4 * x[:, 0]), lambda x: 0.2),
    regression("product4", gaussian(4), lambda x: x[:, 0] * x[:, 1], lambda x: 0.5),
    regression("volatile5", gaussian(5), lambda x: 0, lambda x: np.exp(x[:, 0])),
    regression("norm3", cube(3), lambda x: np.linalg.norm(x, axis=1), lambda x: 0.1),
    mapped("roll", elliptical("", 1, dense(1, 0.9)), rolled, np.exp),
    mapped("bent4", elliptical("", 4, pairs(4, 3, 0.7)), bent),
    together("two_wrapped", wrapped(1, 0.5), additive(0.3)),
    together("two_cauchy", *[elliptical("", 1, dense(1), df=1)] * 2),
    shares([2, 1, 3, 1, 2, 2, 1], 3),
    clustered("clusters2", 2, 2, 12, 3),
    regression("maximum8", skewed, lambda x: x[:, :3].max(axis=1), lambda x: 0.7),
    regression("ridge12", cube(12), lambda x: np.tanh(x[:, :6].sum(axis=1)), lambda x: 0.3),
]


def folded(d):
    """y keeps the size of each column of x, and loses its sign."""

    def draw(rng, n):
        x = rng.normal(size=(n, d))
        return x, rng.choice([-1, 1], (n, d)) * (0.9 * x + np.sqrt(0.19) * rng.normal(size=(n, d)))

    x, y = (column[:, 0] for column in draw(np.random.default_rng(0), MANY))
    given = np.logaddexp(*(stats.norm.logpdf(y, sign * 0.9 * x, np.sqrt(0.19)) for sign in (-1, 1)))
    return Task(f"folded{d}", draw, d * np.mean(given - np.log(2) - stats.norm.logpdf(y)))


def rotated(x):
    return x @ stats.ortho_group.rvs(x.shape[1], random_state=0)


# Written once the estimator was settled.
HELD_OUT = [
    folded(2),
    mapped("rotated_student4", elliptical("", 4, pairs(4, 2, 0.6), df=3), np.sinh, rotated),
    mapped("cubed15", elliptical("", 15, dense(15, 0.3)), lambda x: rotated(x) ** 3),
    together("mixed3", additive(0.2), folded(1), elliptical("", 1, dense(1, 0.6))),
    independent("skewed8", lambda rng, n: skewed(rng, n).cumsum(axis=1)),
    clustered("clusters4", 4, 3, 8, 1.5),
    regression("circle1", cube(1), lambda x: np.sqrt(1 - x[:, 0] ** 2), lambda x: 0.03),
    regression("ratio8", skewed, lambda x: x[:, 0] / (1 + x[:, 1]), lambda x: 0.3),
    regression("squares6", gaussian(6), lambda x: (x[:, :3] ** 2).sum(axis=1), lambda x: 1),
    regression(
        "gated5", cube(5), lambda x: np.where(x[:, 0] > 0, x[:, 1], x[:, 2]), lambda x: 0.25
    ),
    regression("fan10", gaussian(10), lambda x: x[:, 0], lambda x: 0.2 + abs(x[:, 1])),
    regression(
        "friedman10",
        lambda rng, n: rng.uniform(size=(n, 10)),
        lambda x: 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3],
        lambda x: 2,
    ),
]
