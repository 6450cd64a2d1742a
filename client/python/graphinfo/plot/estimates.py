"""Estimates with their intervals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter


def ranked_features(result: Any, ax: Axes, top: int = 20) -> None:
    order = result.ranking[:top]
    names = result.ranked_names[:top] or [f"column {j}" for j in order]
    names = [name if len(name) <= 32 else f"{name[:20]}...{name[-9:]}" for name in names]
    values = result.values[order]
    infinite = np.isinf(values)
    longest = 1.3 * values[~infinite].max(initial=0) or 1
    rows = np.arange(len(order))
    ax.barh(rows, np.where(infinite, longest, values), color=np.where(infinite, "C1", "C0"))
    for row in rows[infinite]:
        ax.text(longest, row, "infinite ", ha="right", va="center", color="white")
    if result.intervals is not None:
        ax.hlines(rows[~infinite], *result.intervals[order][~infinite].T, color="black", lw=1.2)
    ax.set_yticks(rows, names, parse_math=False)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    unit = "" if result.provenance.options["estimator"] == "geometric" else " (nats)"
    ax.set_xlabel(
        f"mutual information{unit}" + ", with 95% intervals" * (result.intervals is not None)
    )
    shown = f"The top {top} of " if len(result.ranking) > top else ""
    ax.set_title(f"{shown}{len(result.ranking)} features")


def bayes_bounds(result: Any, ax: Axes) -> None:
    lower, upper = result.lower_bound, result.upper_bound
    ax.barh(0, upper - lower, 0.45, lower, alpha=0.35, label=f"bounds: {lower:.1%} to {upper:.1%}")
    source = f" ({result.classifier})" if result.classifier else ""
    ax.plot(result.value, 0, "o", color="black", label=f"estimate: {result.value:.1%}{source}")
    if result.interval is not None:
        ends = result.interval.lower, result.interval.upper
        ax.plot(ends, (0, 0), color="black", label=f"95% interval: {ends[0]:.1%} to {ends[1]:.1%}")
    ax.set(xlim=(0, 1.15 * max(upper, result.value, 0.01)), ylim=(-0.5, 0.5), yticks=[])
    ax.set_box_aspect(0.15)
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel("share of rows misclassified")
    ax.set_title(f"The least error that any classifier can reach, for {result.num_classes} classes")
    ax.legend(loc="upper left", bbox_to_anchor=(0, 0), borderaxespad=0, borderpad=4, frameon=False)
