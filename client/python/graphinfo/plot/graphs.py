"""Graphs drawn over their points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from .. import arrays
from ..errors import GraphinfoError, InvalidInput

MAX_CLASSES_IN_LEGEND = 10


def _plane(
    result: Any, field: str, columns: Sequence[Any], ax: Axes, rows: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Two columns of an input, or of `rows` like it. One column is drawn against row numbers."""
    if field not in result.inputs:
        raise GraphinfoError(f"{field}: its points were drawn on the server, or too many to save")
    table = result.inputs[field]
    values = table.values.reshape(len(table.values), -1) if rows is None else rows
    names = [str(name) for name in table.columns or (f"column {j}" for j in range(values.shape[1]))]
    if len(names) == 1:
        values, names = np.c_[values, np.arange(len(values))], [*names, "row"]
    positions = {str(j): j for j in range(len(names))} | {n: j for j, n in enumerate(names)}
    if len(columns) != 2 or not all(str(column) in positions for column in columns):
        raise InvalidInput(f"columns: give two of {', '.join(names)}, or their positions")
    chosen = [positions[str(column)] for column in columns]
    ax.set(xlabel=names[chosen[0]], ylabel=names[chosen[1]])
    return np.asarray(values[:, chosen], float)


def _classes(result: Any, labels: Any) -> NDArray[Any] | None:
    table = result.inputs.get("labels") if labels is None else arrays.labels("labels", labels)
    if table is None:
        return None
    if table.values.size != len(result.inputs["x"].values):
        raise InvalidInput(f"labels: has {table.values.size} values; give one for each row of x")
    arrays.check_aligned({"x": result.inputs["x"], "labels": table})
    values: NDArray[Any] = table.values.ravel()
    return np.array(table.levels)[values] if table.levels else values


def _points(ax: Axes, points: NDArray[Any], classes: NDArray[Any] | None) -> None:
    style: dict[str, Any] = {"s": np.clip(6000 / len(points), 1, 24), "linewidths": 0, "zorder": 3}
    names, codes = np.unique([] if classes is None else classes, return_inverse=True)
    if 0 < len(names) <= MAX_CLASSES_IN_LEGEND:
        for code, name in enumerate(names):
            text = f"{name:g}" if isinstance(name, float) else str(name)
            ax.scatter(*points[codes == code].T, label=f" {text}", **style)  # Or "_a" is hidden.
    else:
        ax.scatter(points[:, 0], points[:, 1], c=codes if len(names) else "C0", **style)


def _edges(ax: Axes, starts: NDArray[Any], ends: NDArray[Any], **style: Any) -> None:
    ax.add_collection(LineCollection(list(np.stack([starts, ends], axis=1)), **style))


def _finish(ax: Axes, result: Any, title: str) -> None:
    width = result.inputs["x"].values[0].size
    ax.set_title(title + (f", seen in 2 of {width} columns" if width > 2 else ""))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def neighbor_graph(
    result: Any, ax: Axes, columns: Sequence[Any] = (0, 1), labels: Any = None
) -> None:
    points = starts = _plane(result, "x", columns, ax)
    if "queries" in result.inputs:
        starts = _plane(result, "queries", columns, ax)
        ax.scatter(starts[:, 0], starts[:, 1], c="black", marker="x", zorder=4, label="queries")
    k = result.neighbors.shape[1]
    _edges(ax, starts.repeat(k, axis=0), points[result.neighbors.ravel()], colors="0.7", lw=0.6)
    _points(ax, points, _classes(result, labels))
    _finish(ax, result, f"{k} nearest neighbours")


def spanning_tree(
    result: Any, ax: Axes, columns: Sequence[Any] = (0, 1), labels: Any = None
) -> None:
    points = _plane(result, "x", columns, ax)
    classes = _classes(result, labels)
    first, second = result.edges.T
    cross = np.zeros(len(first), bool) if classes is None else classes[first] != classes[second]
    _edges(ax, points[first[~cross]], points[second[~cross]], colors="0.7", lw=0.7)
    _points(ax, points, classes)
    if classes is not None:
        label = f"{cross.sum()} cross edges"
        _edges(ax, points[first[cross]], points[second[cross]], colors="black", lw=1.4, label=label)
    _finish(ax, result, "Minimum spanning tree")


def shortest_path(result: Any, ax: Axes, columns: Sequence[Any] = (0, 1)) -> None:
    points = _plane(result, "x", columns, ax)
    style: dict[str, Any] = {"s": np.clip(6000 / len(points), 0.5, 24), "linewidths": 0}
    if result.distances is None:
        ax.scatter(*points.T, color="0.6", **style)
    else:
        nearest = result.distances.reshape(-1, len(points)).min(axis=0)
        top = np.quantile(nearest[np.isfinite(nearest)], 0.98)
        dots = ax.scatter(points[:, 0], points[:, 1], c=nearest, vmax=top, **style)
        ax.figure.colorbar(dots, ax=ax, label="distance", extend="max")
    for path in (path for path in result.paths if len(path.points)):
        stops = _plane(result, "x", columns, ax, path.points)
        if path.points.shape[1] == 1:
            stops[:, 1] = path.rows
        ax.plot(*stops.T, ".-", color="C1", markersize=4, linewidth=1.2)
    _finish(ax, result, f"Shortest paths, gamma = {result.provenance.options['gamma']}")
