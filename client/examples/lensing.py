"""A dense cloud bends shortest paths, as a lens bends light: python lensing.py [PICTURE]

The path through the points themselves is laid over the path that the eikonal equation gives
for their density, and the two lengths are compared.
"""

import sys

import graphinfo
import matplotlib.pyplot as plt
import numpy as np

START, ENDS = [-2.5, -1.0], [[2.5, -1.5], [0.5, 2.5], [-1.0, -2.6]]


def main(picture: str = "lensing.png") -> None:
    x = np.random.default_rng(0).normal(size=(200_000, 2))
    ticks, spacing = np.linspace(-3, 3, 301, retstep=True)
    density = np.exp(-np.add.outer(ticks**2, ticks**2) / 2) / (2 * np.pi)
    with graphinfo.local() as client:
        graph = client.shortest_path(x, source_points=START, target_points=ENDS)
        limit = client.eikonal(
            density=density, origin=-3, spacing=spacing, sources=START, targets=ENDS
        )
    ax = limit.plot()
    assert graph.scale is not None
    for stepped, smooth in zip(graph.paths, limit.paths, strict=True):
        ax.plot(*stepped.points.T, color="black", linewidth=0.9)
        print(f"graph {stepped.length * graph.scale:.2f}, eikonal {smooth.length:.2f}")
    ax.set_title(f"Paths through {len(x):,} points (black), and their limit (red)")
    plt.savefig(picture, dpi=130)
    print(picture)


if __name__ == "__main__":
    main(*sys.argv[1:2])
