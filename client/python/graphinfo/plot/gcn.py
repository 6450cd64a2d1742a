"""What graph convolutional networks do, by depth, size and deformation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .choices import choose


def _tick(ax: Axes, values: Any, label: str) -> None:
    ticks = values if len(values) <= 13 else values[np.geomspace(1, len(values), 9).astype(int) - 1]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_xticks([], minor=True)
    ax.set_xlabel(label)


def capacity(result: Any, ax: Axes, show: str = "accuracy") -> None:
    choose(show, "accuracy", "distance", "degrees")
    if show == "degrees":
        for kind, profile in enumerate(result.degree_profiles):
            edges = np.linspace(0, 1, len(profile) + 1)
            ax.stairs(profile, edges, baseline=None, lw=2, label=f"model {kind}")
        ax.set(xlabel="share of nodes", ylabel="degree over mean degree")
        ax.set_title(f"Degree profiles: delta = {result.delta:.3g}")
        ax.legend(frameon=False)
        return
    depths = result.depths
    if show == "distance":
        ax.plot(depths, result.distance, "o-", label="between the models")
        ax.plot(depths, result.sampling_floor, "o-", color="gray", label="within a model")
        if result.limit_distance is not None:
            ax.plot(depths, result.limit_distance, "--", color="C0", label="limit of large graphs")
        ax.set(ylabel="L1 distance between sorted embeddings", ylim=(0, None))
    else:
        for name, values, ends in (
            ("plug-in test", result.accuracy, result.accuracy_interval),
            ("trained classifier", result.trained_accuracy, result.trained_interval),
        ):
            (line,) = ax.plot(depths, values, "o-", label=name)
            ax.fill_between(depths, *ends.T, color=line.get_color(), alpha=0.15, lw=0)
        ax.axhline(0.5, color="gray", lw=1)
        if result.error_lower_bound is not None:
            top = 1 - result.error_lower_bound
            ax.plot([result.mixing_depth, depths[-1]], [top, top], "k|-", label="no test is better")
        ax.set(ylabel="accuracy", ylim=(0.3, 1.02))
        ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    if result.mixing_depth is not None and result.mixing_depth <= depths[-1]:
        ax.axvline(result.mixing_depth, color="gray", ls=":", label="mixing depth")
    ax.set_xscale("log")
    _tick(ax, depths, "depth")
    ax.set_title(result.verdict.replace("_", " ").capitalize())
    ax.legend(frameon=False)


def depth_profile(result: Any, ax: Axes, show: str | None = None) -> None:
    labelled = result.validation_accuracy is not None
    show = show or ("accuracy" if labelled else "smoothness")
    choose(show, *["accuracy"] * labelled, "smoothness")
    curves = {
        "distance to stationarity": result.distance_to_stationarity,
        "Dirichlet quotient": result.dirichlet_quotient,
        "MAD over edges": result.mad,
        "MAD over all pairs": result.mad_all_pairs,
    }
    if show == "accuracy":
        curves = {"validation": result.validation_accuracy, "test": result.test_accuracy}
        ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
        ax.set_ylabel("accuracy of a linear probe")
    elif result.dirichlet_quotient.any():
        ax.set_yscale("log", nonpositive="mask")
    for name, values in curves.items():
        if values is not None:
            ax.plot(result.depths, values, "o-", label=name)
    first, last = result.recommended_depths[0], result.recommended_depths[-1]
    ax.axvspan(first - 0.2, last + 0.2, color="gray", alpha=0.15, lw=0, label="recommended")
    ax.set_xscale("asinh", linear_width=2)
    _tick(ax, result.depths, "depth")
    span = f"{first} to {last}" if last > first else first
    ax.set_title(f"Depth {span} for {result.architecture.upper()}")
    ax.legend(frameon=False)


def limit(result: Any, ax: Axes, show: str = "errors") -> None:
    choose(show, "errors", "output")
    if show == "output":
        x = result.positions[:, 0]
        ax.plot(x, result.output[:, 0], ".", alpha=0.4, label=f"{result.sizes[-1]} nodes")
        ax.plot(x, result.limit[:, 0], "k.", ms=2, label="limit")
        ax.set(xlabel="latent position", ylabel="output", title="The network and its limit")
    else:
        ax.loglog(result.sizes, result.errors, "o-", label="at a node")
        ax.loglog(result.sizes, result.pooled_errors, "o-", label="pooled")
        if (slope := result.predicted_slope) is not None:
            line = result.errors[0] * (result.sizes / result.sizes[0]) ** slope
            ax.loglog(result.sizes, line, "k--", lw=1, label=f"predicted slope {slope:.2f}")
        _tick(ax, result.sizes, "nodes")
        ax.set_ylabel("root mean square error")
        rate = "" if result.slope is None else f": slope {result.slope:.2f}"
        ax.set_title(f"Distance to the continuous limit{rate}")
    ax.legend(frameon=False)


def stability(result: Any, ax: Axes) -> None:
    for name, errors in zip(("kernel", "positions", "signal"), result.errors.T, strict=True):
        ax.plot(result.deformations, errors, "o-", label=name)
    bends = result.gradients.any()
    ax.set_xlabel("largest gradient of the deformation" if bends else "length of the translation")
    ax.set(ylabel="root mean square change", title="Stability of the continuous network")
    ax.legend(title="deformed", frameon=False)
