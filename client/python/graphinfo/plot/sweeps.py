"""The means of a sweep, with their bands."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..errors import GraphinfoError, InvalidInput

MAX_LINES = 20


def _label(value: Any) -> str:
    return (value or "unset") if isinstance(value, str) else f"{value:g}".replace("nan", "unset")


def _choose(name: str, given: str | None, known: list[str]) -> str:
    if given is not None and given not in known:
        raise InvalidInput(f"{name}: {given!r} is not one of {', '.join(known)}")
    return given or known[0]


def _spaced_by_ratio(values: Any) -> bool:
    wide = len(values) > 2 and 0 < 8 * values[0] <= values[-1]
    return bool(wide and np.median(values) < (values[0] + values[-1]) / 2.5)


def means(summary: dict[str, Any], job: Any, field: str | None, x: str | None, ax: Axes) -> None:
    if not job.axes or not len(summary["field"]):
        raise GraphinfoError("a plot needs a varied field, and finished rows")
    field = _choose("field", field, list(dict.fromkeys(summary["field"])))
    table = {name: column[summary["field"] == field] for name, column in summary.items()}
    drawn = np.isfinite(table["mean"])
    if not drawn.any():
        raise GraphinfoError(f"{field}: has no finite mean to draw; see summary()")
    missing = job.rows // job.repeats - drawn.sum()
    table = {name: column[drawn] for name, column in table.items()}
    numeric = {a: table[a].dtype.kind in "if" and not np.isnan(table[a]).any() for a in job.axes}
    x = _choose("x", x, sorted(job.axes, key=lambda axis: not numeric[axis]))
    # Zipped axes move together, unless they tell apart points with one x.
    alone = job.zip and len(set(table[x])) == len(table[x])
    others = [] if alone else [axis for axis in job.axes if axis != x]
    rows = range(len(table[x]))
    lines = np.array([", ".join(f"{a}={_label(table[a][i])}" for a in others) for i in rows])
    if len(set(lines)) > MAX_LINES:
        raise GraphinfoError(f"that is over {MAX_LINES} lines; draw what you need from summary()")

    places = table[x]
    if not numeric[x]:
        names = list(dict.fromkeys(map(_label, places)))
        places = np.array([names.index(_label(value)) for value in places])
        ax.set_xticks(range(len(names)), names, parse_math=False)
        ax.set_xlim(-0.5, len(names) - 0.5)
    elif _spaced_by_ratio(np.unique(places)):
        ax.set_xscale("log")
    elif places.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))

    for number, line in enumerate(dict.fromkeys(lines)):
        own = np.flatnonzero(lines == line)
        own = own[np.argsort(places[own], kind="stable")]
        at = places[own] + (0 if numeric[x] else 0.3 * number / len(set(lines)))
        band = at, table["lower"][own], table["upper"][own]
        style = "o" if not numeric[x] else "o-" if len(own) <= 50 else "-"
        colour = ax.plot(at, table["mean"][own], style, markersize=4, label=line)[0].get_color()
        if numeric[x] and len(own) > 1:
            ax.fill_between(*band, color=colour, alpha=0.2, linewidth=0)
        else:
            ax.vlines(*band, color=colour)
    ax.set_xlabel(x + f"\n{missing} points are infinite, failed or unfinished" * bool(missing))
    ax.set_ylabel(field)
    spreads = ", or ".join(dict.fromkeys(table["spread"]))
    bands = f"\nmeans of {job.repeats} repeats, with 95% bands for {spreads}"
    ax.set_title((job.name or job.method) + bands * (job.repeats > 1), fontsize="medium")
    if others:
        ax.legend(frameon=False)
