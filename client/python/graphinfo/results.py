"""What every result can do."""

import dataclasses
import html
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from .arrays import Table
from .schema import name_of
lazy from .frames import to_frame
lazy from .plot import draw

SHOWN_ITEMS = 12
Fetch = Callable[[Any], NDArray[Any] | None]


class Fields(dict[str, Any]):
    """A graph or a model in a result, which any method takes back. Keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def fields_of(part: Any, fetch: Fetch) -> Fields:
    fields = Fields()
    for field, value in part.ListFields():
        if field.message_type:
            array = field.message_type.name == "Array"
            value = fetch(value) if array else fields_of(value, fetch)
        elif field.is_repeated:
            value = list(value)
        fields[field.name] = name_of(part, field.name) if field.enum_type else value
    return fields


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if type(value).__name__ == "Interval":
        return f"{value.lower:.6g} to {value.upper:.6g}"
    if isinstance(value, np.ndarray) and value.ndim > 2:
        return f"shape {value.shape}"
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=4, threshold=SHOWN_ITEMS * 2, edgeitems=3)
        return text if value.size <= SHOWN_ITEMS * 2 else f"shape {value.shape}\n{text}"
    if isinstance(value, list) and dataclasses.is_dataclass(value[0]):
        return f"list of {len(value)}"
    if isinstance(value, list):
        return ", ".join(map(_text, value[:SHOWN_ITEMS])) + ", ..." * (len(value) > SHOWN_ITEMS)
    return str(value)


def _fields(value: Any, prefix: str = "", whole: str = "") -> Iterator[tuple[str, Any]]:
    """Those that are set, at any depth. A message of the type `whole` is not taken apart."""
    for name, part in (value if isinstance(value, Fields) else vars(value)).items():
        if part is None or name in ("warnings", "provenance", "inputs"):
            continue
        if type(part) is Fields or (
            dataclasses.is_dataclass(part) and type(part).__name__ != whole
        ):
            yield from _fields(part, f"{prefix}{name}.", whole)
        elif not isinstance(part, list) or part:
            yield prefix + name, part


class Result:
    """A method's response. Arrays are NumPy's, and a field that does not apply is None."""

    warnings: list[Any]
    provenance: Any
    # The arrays of the call, for labels and plots.
    inputs: dict[str, Table]

    def _rows(self) -> list[tuple[str, str]]:
        rows = [(name, _text(value)) for name, value in _fields(self, whole="Interval")]
        rows += [("warning", warning.message) for warning in self.warnings]
        options = " ".join(f"{name}={value}" for name, value in self.provenance.options.items())
        return [*rows, ("options", f"{options} ({self.provenance.compute_seconds:.3g} s)")]

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(len(name) for name, _ in rows) + 2
        margin = "\n" + " " * (width + 2)
        lines = ["  " + name.ljust(width) + text.replace("\n", margin) for name, text in rows]
        return "\n".join([type(self).__name__, *lines])

    def _repr_html_(self) -> str:
        cell = 'style="text-align: left; vertical-align: top; white-space: pre-wrap"'
        rows = "".join(
            f"<tr><th {cell}>{name}</th><td {cell}>{html.escape(text)}</td></tr>"
            for name, text in self._rows()
        )
        return f"<table><caption>{type(self).__name__}</caption>{rows}</table>"

    def to_frame(self, field: str | None = None) -> pd.DataFrame:
        """One array as a DataFrame, or else the main table of the result.

        That has a row for each feature, point, edge, node or depth where there are such
        arrays, and is otherwise one row of the plain values.
        """
        return to_frame(dict(_fields(self)), self.inputs, field)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draws the result with matplotlib; see graphinfo.plot for the options."""
        return draw(self, ax, **options)
