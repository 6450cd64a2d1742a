"""Sampled graphs, and signals on graphs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..errors import InvalidInput

MOST_LINES = 20_000
PIXELS = 400


def adjacency(edges: Any, order: Any, ax: Axes, directed: bool = False) -> None:
    """The density of edges, with the nodes in that order."""
    n = len(order)
    side = min(n, PIXELS)
    cell = np.argsort(order) * side // n
    counts = np.zeros((side, side))
    np.add.at(counts, (cell[edges[:, 0]], cell[edges[:, 1]]), 1)
    sizes = np.bincount(cell)
    density = (counts if directed else counts + counts.T) / np.outer(sizes, sizes)
    ax.imshow(density, "Greys", vmin=0, extent=(0, n, n, 0))


def sampled_graph(result: Any, ax: Axes) -> None:
    edges, x = result.graph.edges, result.positions
    if x.shape[1] == 1:
        adjacency(edges, np.argsort(x[:, 0]), ax)
        ax.set_xlabel("nodes, by latent position")
    else:
        shown = edges[:: len(edges) // MOST_LINES + 1]
        ax.add_collection(LineCollection(x[shown][:, :, :2], color="gray", lw=0.3, zorder=0))
        ax.scatter(x[:, 0], x[:, 1], s=6, c=result.blocks)
        ax.set(aspect="equal", xlabel="latent position")
    ax.set_title(f"{len(x):,} nodes, {len(edges):,} edges")


def spectrum(result: Any, ax: Axes) -> None:
    if result.spectrum is None:
        raise InvalidInput("spectrum: is needed for the plot, so ask for it")
    frequencies, gains, sizes = result.eigenvalues, result.gains, result.spectrum
    if frequencies.ndim == 2:
        frequencies, gains = frequencies[:, 0], np.hypot(*gains.T)
    sizes = np.linalg.norm(sizes.reshape(len(sizes), -1), axis=1)
    ax.vlines(frequencies, 0, sizes, color="gray", label="signal")
    ax.plot(frequencies, np.abs(gains) * sizes, ".", label="filtered")
    ax.set(xlabel="eigenvalue", ylabel="size of the Fourier coefficient", title="Spectrum")
    ax.legend(frameon=False)
