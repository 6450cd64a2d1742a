"""Embedded graphs, and collections of graphs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..errors import InvalidInput
from .choices import choose
from .graphons import edges_of


def _plane(coordinates: Any) -> Any:
    if coordinates is None:
        raise InvalidInput("the result has no coordinates to draw")
    return np.c_[coordinates, np.zeros(len(coordinates))][:, :2]


def _size(points: Any) -> float:
    return float(np.clip(2000 / len(points), 1, 20))


def embedding(result: Any, ax: Axes) -> None:
    points = _plane(result.coordinates)
    if "graph.edges" in result.inputs:
        ax.add_collection(LineCollection(points[edges_of(result)], colors="0.75", lw=0.5))
    ax.scatter(points[:, 0], points[:, 1], s=_size(points), zorder=2)
    ax.set(xlabel="axis 1", ylabel="axis 2")
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_title(result.provenance.options["kind"].replace("_", " ").capitalize())


def alignment(result: Any, ax: Axes) -> None:
    first, second = _plane(result.coordinates), _plane(result.other_coordinates)
    ax.add_collection(LineCollection(list(np.stack([first, second], 1)), colors="0.7", lw=0.6))
    ax.scatter(first[:, 0], first[:, 1], s=_size(first), label="graph", zorder=2)
    ax.scatter(
        second[:, 0], second[:, 1], s=_size(first), label="other", marker="x", lw=1, zorder=2
    )
    ax.legend(frameon=False)
    ax.set(xlabel="axis 1", ylabel="axis 2", aspect="equal")
    ax.set_title(f"{result.measure.replace('_', ' ').capitalize()} {result.value:.3g}")


def collection(result: Any, ax: Axes, show: str = "matrix") -> None:
    choose(show, "matrix", *["recall"] * (result.recall is not None))
    measure = result.provenance.options["measure"].replace("_", " ")
    if show == "recall":
        ranks = np.arange(1, len(result.recall) + 1)
        ax.plot(ranks, result.recall, label=f"{measure}, AUC {result.retrieval_auc:.3f}")
        ax.plot(ranks, ranks / len(ranks), ":", color="0.5")
        ax.set(xlabel="graphs retrieved", ylabel="share of the class found", ylim=(0, 1.02))
        ax.legend(frameon=False, loc="lower right")
        return
    # A graph is most like itself, which would take up the scale.
    others = np.ma.array(result.matrix, mask=np.eye(len(result.matrix), dtype=bool))
    image = ax.imshow(others, cmap="viridis_r" if result.is_distance else "viridis")
    ax.figure.colorbar(image, ax=ax, label=measure)
    if len(others) <= 20:
        names = [str(name) for name in result.names]
        ax.set_xticks(range(len(names)), names, rotation=90)
        ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="graph", ylabel="graph")
