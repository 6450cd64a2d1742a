"""Pictures of results. `result.plot()` comes here, and so does `python -m graphinfo.plot DIR`.

Graphs take `columns`, the two to draw by name or position, and `labels`, to colour the points
by. Ranked features take `top`, how many to show. Fronts take `columns` and `levels`.
Methods with more than one picture take `show`, which of them to draw.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import GraphinfoError, InvalidInput
from ..results import Result

try:
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
except ImportError as error:
    raise ImportError("plots need matplotlib: pip install matplotlib") from error

from . import comparison, estimates, fronts, gcn, graphons, graphs, signals, sweeps, training

PLOTS: dict[str, Callable[..., None]] = {
    "NeighborGraph": graphs.neighbor_graph,
    "SpanningTree": graphs.spanning_tree,
    "ShortestPath": graphs.shortest_path,
    "Eikonal": fronts.eikonal,
    "RankFeatures": estimates.ranked_features,
    "BayesError": estimates.bayes_bounds,
    "SampleGraph": signals.sampled_graph,
    "FilterSignal": signals.spectrum,
    "GcnCapacity": gcn.capacity,
    "DepthProfile": gcn.depth_profile,
    "GnnLimit": gcn.limit,
    "GnnStability": gcn.stability,
    "FitBlockModel": graphons.block_model,
    "EstimateGraphon": graphons.graphon,
    "MotifFrequencies": graphons.motifs,
    "GoodnessOfFit": graphons.goodness,
    "EmbedGraph": comparison.embedding,
    "GraphMutualInformation": comparison.alignment,
    "CompareGraphs": comparison.collection,
    "TrainNodeClassifier": training.curves,
    "TrainGraphClassifier": training.curves,
    "TrainLinkPredictor": training.curves,
    "InferTopology": training.topology,
}


def draw(result: Result, ax: Axes | None = None, **options: Any) -> Axes:
    method = type(result).__name__.removesuffix("Result")
    if method not in PLOTS:
        raise GraphinfoError(f"{method} has no plot; these do: {', '.join(PLOTS)}")
    known = list(inspect.signature(PLOTS[method]).parameters)[2:]
    for option in options.keys() - known:
        raise InvalidInput(
            f"{option}: the plot of {method} takes {', '.join(known) or 'no options'}"
        )
    with _axes(ax) as own:
        PLOTS[method](result, own, **options)
    return own


def draw_sweep(
    summary: dict[str, Any], job: Any, field: str | None, x: str | None, ax: Axes | None
) -> Axes:
    with _axes(ax) as own:
        sweeps.means(summary, job, field, x, own)
    return own


@contextmanager
def _axes(ax: Axes | None) -> Iterator[Axes]:
    if ax is None:
        ax = plt.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    # Dollar signs in users' names are not mathematics.
    with plt.rc_context({"text.parse_math": False}):
        yield ax
