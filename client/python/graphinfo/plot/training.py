"""Learning curves, and inferred graphs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import InvalidInput
from .choices import choose


def curves(result: Any, ax: Axes, show: str = "loss") -> None:
    history = result.history
    if history.training_loss is None:
        raise InvalidInput("the result has no history; run the sweep with keep_arrays")
    choose(show, "loss", *["score"] * (history.validation_score is not None))
    lines = {"training": history.training_loss, "validation": history.validation_loss}
    for name, values in (
        lines if show == "loss" else {"validation": history.validation_score}
    ).items():
        if values is not None:
            ax.plot(np.arange(1, len(values) + 1), values, label=name, lw=1)
    ax.axvline(result.best_epoch, color="0.5", ls=":", label="kept")
    ax.set(xlabel="epoch", ylabel=show, title=result.model.architecture.upper())
    ax.legend(frameon=False)


def topology(result: Any, ax: Axes, show: str = "adjacency") -> None:
    choose(show, "adjacency", "weights", "baseline")
    ax.figure.colorbar(ax.imshow(getattr(result, show), cmap="Greys"), ax=ax, label="weight")
    ax.set(xlabel="node", ylabel="node", title=show.capitalize())
