"""Travel times as fronts, with the paths, over the medium."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from numpy.typing import NDArray

from ..errors import InvalidInput

# The corners of the triangle on which histograms of three bins are drawn.
TRIANGLE = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])


def _medium(result: Any) -> tuple[str, NDArray[Any] | None]:
    if result.density is not None:
        return "estimated density", result.density
    for name in "speed", "density":
        if name in result.inputs:
            return name, result.inputs[name].values
    return "", None


def _over_line(result: Any, ax: Axes, time: NDArray[Any]) -> None:
    ax.plot(result.origin[0] + result.spacing[0] * np.arange(len(time)), time)
    for path in result.paths:
        ax.plot(path.points[-1:, 0], [path.length] * len(path.points[-1:]), "x", color="C3")
    ax.set(xlabel="position", ylabel="travel time")


def _shade(ax: Axes, plane: NDArray[Any], name: str, values: NDArray[Any]) -> None:
    shown = np.ma.masked_where(~(np.isfinite(values) & (values > 0)), values)
    wide = name == "speed" and shown.max() > 100 * shown.min()
    mesh = ax.pcolormesh(
        *plane, shown, cmap="Blues", norm=LogNorm() if wide else None, shading="gouraud"
    )
    mesh.set_rasterized(True)
    ax.figure.colorbar(mesh, ax=ax, label=name, shrink=0.8)


def eikonal(result: Any, ax: Axes, columns: Sequence[Any] = (0, 1), levels: int = 15) -> None:
    d = len(result.spacing)
    time = result.travel_time.reshape(-1, *result.travel_time.shape[-d:]).min(axis=0)
    if d == 1:
        return _over_line(result, ax, time)
    if len({str(j) for j in columns} & {str(j) for j in range(d)}) != 2 or len(columns) != 2:
        raise InvalidInput(f"columns: give two axes of the grid, from 0 to {d - 1}")
    axes = [int(j) for j in columns]
    if min(time.shape[j] for j in axes) < 2:
        raise InvalidInput("columns: an axis with one node cannot be drawn")
    start = np.unravel_index(time.argmin(), time.shape)

    def cut(grid: NDArray[Any]) -> NDArray[Any]:
        flat = grid[tuple(slice(None) if j in axes else start[j] for j in range(d))]
        return flat if axes[0] < axes[1] else flat.T

    triangle = result.provenance.options["domain"] == "simplex" and d == 2

    def project(points: NDArray[Any]) -> NDArray[Any]:
        return points @ TRIANGLE if triangle else points[..., axes]

    ticks = [result.origin[j] + result.spacing[j] * np.arange(time.shape[j]) for j in axes]
    plane = np.stack(np.meshgrid(*ticks, indexing="ij"))
    if triangle:
        shares = dict(zip(axes, plane, strict=True))
        plane = np.moveaxis(project(np.dstack([shares[0], shares[1], 1 - sum(plane)])), -1, 0)
    name, medium = _medium(result)
    if medium is not None:
        _shade(ax, plane, name, np.where(np.isfinite(cut(time)), cut(medium), 0))
    # Fronts enclose equal areas, or a slow corner would take them all.
    fronts = np.ma.masked_invalid(cut(time))
    heights = np.unique(np.quantile(fronts.compressed(), np.arange(1, levels + 1) / (levels + 1)))
    ax.contour(*plane, fronts, heights, colors="0.35", linewidths=0.6)
    for path in result.paths:
        ax.plot(*project(path.points).T, color="C3")
    width = d + (result.provenance.options["domain"] == "simplex")
    for field, marker in ("sources", "o"), ("targets", "x"):
        if field in result.inputs:
            ax.plot(*project(result.inputs[field].values.reshape(-1, width)).T, marker, color="C3")

    names = result.inputs["x"].columns if "x" in result.inputs else []
    if triangle:
        ax.plot(*TRIANGLE[[0, 1, 2, 0]].T, color="black", linewidth=0.8)
        for j, (x, y) in enumerate(TRIANGLE):
            label = str(names[j]) if names else f"bin {j}"
            ax.annotate(
                label,
                (x, y),
                (0, 6 if j == 2 else -14),
                textcoords="offset points",
                ha="center",
            )
        ax.set(xlim=(-0.05, 1.05), ylim=(-0.08, 0.95))
        ax.set_axis_off()
    else:
        xlabel, ylabel = (str(names[j]) if names else f"axis {j}" for j in axes)
        ax.set(xlabel=xlabel, ylabel=ylabel)
    if 0.1 < np.ptp(plane[0]) / (np.ptp(plane[1]) or np.inf) < 10:
        ax.set_aspect("equal")
    ax.set_title("Fronts and quickest paths" + ", in a slice through the source" * (d > 2))
