"""The point clouds that the benchmarks run on."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Cloud = NDArray[np.float64]
Maker = Callable[[np.random.Generator, int, int], Cloud]


def _sheet(rng: np.random.Generator, n: int, d: int) -> Cloud:
    """A curved 2-d surface."""
    return np.sin(rng.uniform(size=(n, 2)) @ rng.normal(size=(2, d)) * 2 + rng.normal(size=d))


def _clusters(rng: np.random.Generator, n: int, d: int) -> Cloud:
    centres = 1000 * rng.normal(size=(20, d))
    return centres[rng.integers(20, size=n)] + rng.normal(size=(n, d))


SHAPES: dict[str, Maker] = {
    "gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "uniform": lambda rng, n, d: rng.uniform(size=(n, d)),
    "clusters": _clusters,
    "cauchy": lambda rng, n, d: rng.normal(size=(n, d)) / rng.normal(size=(n, 1)),
    "sheet": _sheet,
    "offset": lambda rng, n, d: rng.normal(size=(n, d)) + 1e9,
    "rounded": lambda rng, n, d: rng.normal(size=(n, d)).round(1),
    "identical": lambda rng, n, d: np.full((n, d), -1.0),
}


def cloud(shape: str, n: int, d: int, seed: int) -> Cloud:
    return SHAPES[shape](np.random.default_rng(seed), n, d)
