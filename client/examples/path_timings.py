"""Times fast marching and exact shortest paths on histograms of d bins: python path_timings.py

These are the two tables of Hero and Magner's slides on graphs and information. There,
scikit-fmm took 0.06 to 5.4 s, and NetworkX 1 to 272 s, on another machine.
"""

import graphinfo
import numpy as np

BINS = range(2, 6)
SAMPLES = 500_000


def table(title: str, heads: range, seconds: dict[int, list[float]]) -> None:
    print(f"{title:<12}" + "".join(f"{head:>8}" for head in heads))
    for d, row in seconds.items():
        print(f"{f'd={d}':<12}" + "".join(f"{value:8.4f}" for value in row))
    print()


def main() -> None:
    cells, vertices = range(10_000, 70_001, 10_000), range(1000, 7001, 1000)
    marching: dict[int, list[float]] = {d: [] for d in BINS}
    dijkstra: dict[int, list[float]] = {d: [] for d in BINS}
    with graphinfo.local() as client:
        for d in BINS:
            x = np.random.default_rng(d).dirichlet([2] * d, SAMPLES)
            for count in cells:
                shape = round(count ** (1 / (d - 1)))
                density = client.eikonal(x=x, shape=shape, domain="simplex", sources=x[0]).density
                fronts = client.eikonal(density=density, domain="simplex", sources=x[0])
                marching[d].append(fronts.provenance.compute_seconds)
            for n in vertices:
                dijkstra[d].append(client.shortest_path(x[:n], source=0).provenance.compute_seconds)
    print(f"Seconds for fast marching, on the density of {SAMPLES:,} samples")
    table("cells", cells, marching)
    print("Seconds for all distances from one point, in the complete graph")
    table("vertices", vertices, dijkstra)


if __name__ == "__main__":
    main()
