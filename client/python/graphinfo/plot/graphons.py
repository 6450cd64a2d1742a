"""Block models, graphons and motifs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..errors import InvalidInput
from .choices import choose
from .signals import adjacency


def _surface(values: Any, title: str, ax: Axes) -> None:
    # From 0, so that a flat surface looks flat.
    image = ax.imshow(values, vmin=0, vmax=values.max() or 1, origin="lower", extent=(0, 1, 0, 1))
    ax.figure.colorbar(image, ax=ax, label="probability of an edge")
    ax.set(xlabel="position", ylabel="position", title=title)


def _posterior(result: Any, ax: Axes) -> None:
    if result.posterior is None:
        raise InvalidInput("show: only the estimator bayes has a posterior")
    ax.bar(result.block_counts, result.posterior)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="blocks", ylabel="posterior probability", ylim=(0, 1))
    ax.set_title(f"The likeliest number of blocks is {result.posterior.argmax() + 1}")


def edges_of(result: Any) -> Any:
    """Those of the call, by the places of their nodes in the result."""
    table = result.inputs.get("graph.edges")
    if table is None:
        raise InvalidInput('show: the edges are not at hand; "probabilities" needs none')
    ids, codes = np.unique(table.values, return_inverse=True)
    places = {str(node): i for i, node in enumerate(result.nodes)}
    names = [table.levels[i] if table.levels else str(i).removesuffix(".0") for i in ids]
    return np.array([places[name] for name in names], int)[codes].reshape(-1, 2)


def block_model(result: Any, ax: Axes, show: str = "adjacency") -> None:
    choose(show, "adjacency", "probabilities", "posterior")
    if show == "posterior":
        return _posterior(result, ax)
    if show == "probabilities":
        ends = np.r_[0, np.cumsum(result.shares)]
        ax.figure.colorbar(ax.pcolormesh(ends, ends, result.probabilities, vmin=0), ax=ax)
        ax.set(aspect="equal", xlabel="share of nodes")
    else:
        directed = not np.array_equal(result.probabilities, result.probabilities.T)
        adjacency(edges_of(result), np.argsort(result.assignments, kind="stable"), ax, directed)
        for end in np.cumsum(np.bincount(result.assignments))[:-1].tolist():
            ax.axhline(end, color="C1", lw=0.7)
            ax.axvline(end, color="C1", lw=0.7)
        ax.set_xlabel("nodes, by block")
    ax.set_title(f"{result.num_blocks} block" + "s" * (result.num_blocks > 1))


def graphon(result: Any, ax: Axes, show: str = "graphon") -> None:
    choose(show, "graphon", *["band"] * (result.lower is not None), "posterior")
    if show == "posterior":
        _posterior(result, ax)
    elif show == "band":
        _surface(result.upper - result.lower, "Width of the 95% credible band", ax)
    else:
        _surface(result.graphon, f"Graphon, by {result.provenance.options['estimator']}", ax)


def goodness(result: Any, ax: Axes, show: str = "residual") -> None:
    choose(show, "residual", "coefficients", "posterior")
    if show == "posterior":
        _posterior(result, ax)
    elif show == "coefficients":
        rows = np.arange(len(result.coefficients))
        ax.plot(result.coefficients, rows, "o")
        ax.hlines(rows, *result.intervals.T)
        ax.axvline(0, color="gray", lw=1)
        ax.set_yticks(rows, result.covariates, parse_math=False)
        ax.set(xlabel="log odds for each unit, with 95% intervals", ylim=(len(rows), -1))
    else:
        log = result.log10_probability_null
        chance = f"{result.probability_null:.3g}" if log > -4 else f"1e{log:.0f}"
        _surface(result.residual_graphon, f"Residual graphon: P(H0) = {chance}", ax)


def motifs(result: Any, ax: Axes) -> None:
    rows = np.arange(len(result.motifs))
    ax.plot(result.expected, rows, "o", label="expected")
    if result.observed is not None:
        ax.plot(result.observed, rows, "x", label="observed")
        # A log axis has no place for 0, so those are marked at its edge.
        if (none := rows[result.observed == 0]).size:
            ax.plot(0 * none, none, "<", transform=ax.get_yaxis_transform(), label="none observed")
    ax.set_yticks(rows, result.motifs, parse_math=False)
    ax.set(xscale="log", xlabel="frequency", ylim=(len(rows), -1), title="Motifs")
    ax.legend(frameon=False)
