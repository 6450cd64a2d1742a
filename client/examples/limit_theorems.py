"""Two limit theorems, seen in sweeps over n: python limit_theorems.py [PICTURE]

The length of the minimum spanning tree tends to a Renyi entropy (Beardwood, Halton and
Hammersley 1959), and the count of its edges that join two samples tends to their Henze-Penrose
divergence (Friedman and Rafsky 1979; Henze and Penrose 1999). Both are slower in more dimensions.
"""

import sys

import graphinfo
import matplotlib.pyplot as plt
import numpy as np

SIZES = [100, 300, 1000, 3000, 10_000, 30_000]
DIMENSIONS = [2, 4, 8]


def henze_penrose(shift: float) -> float:
    """Between unit Gaussians that are `shift` apart, in any dimension."""
    t, step = np.linspace(-12, 12, 4001, retstep=True)
    f, g = (np.exp(-((t - mean) ** 2) / 2) / np.sqrt(2 * np.pi) for mean in (0, shift))
    return float(1 - np.sum(2 * f * g / (f + g)) * step)


def main(picture: str = "limit_theorems.png") -> None:
    with graphinfo.local() as client:
        entropy = client.sweep(
            "entropy",
            name="MST entropy of the unit cube",
            kind="renyi",
            estimator="mst",
            interval=False,
            x={"distribution": {"family": "uniform"}},
            vary={"x.n": SIZES, "x.distribution.dimensions": DIMENSIONS},
            repeats=20,
        )
        divergence = client.sweep(
            "divergence",
            name="Friedman-Rafsky divergence of two Gaussians",
            estimator="mst",
            interval=False,
            vary={
                ("x.n", "y.n"): SIZES,
                ("x.distribution.dimensions", "y.distribution.dimensions"): DIMENSIONS,
            },
            y={"distribution": {"mixture": {"shifts": [2]}}},
            repeats=20,
        )
        figure, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
        cases = (entropy, "value", 0.0), (divergence, "raw_value", henze_penrose(2))
        for ax, (job, field, limit) in zip(axes, cases, strict=True):
            job.wait().plot(field, ax=ax).axhline(limit, color="black", linestyle=":")
            summary = job.summary()
            means = summary[summary["field"] == field].pivot(
                index="x.n", columns="x.distribution.dimensions", values="mean"
            )
            print(f"{job.status().name}, less its limit of {limit:.4f}")
            print((means - limit).round(4), end="\n\n")
    figure.savefig(picture, dpi=120)
    print(picture)


if __name__ == "__main__":
    main(*sys.argv[1:2])
