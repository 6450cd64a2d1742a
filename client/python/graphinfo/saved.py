"""Reads what the command line saved with --output."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.json_format import ParseDict
from numpy.typing import NDArray
lazy from matplotlib.axes import Axes

from .arrays import Table, from_message, labels
from .errors import InvalidInput
from .responses import columns_of, from_response
from .results import Result
from .schema import message
lazy from .plot import draw_sweep

FORMAT = 1


def _arrays(holder: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """At any depth, under the names of their files."""
    for field, value in holder.ListFields():
        if isinstance(value, message("Array")):
            yield prefix + field.name, value
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            parts = {f".{i}": v for i, v in enumerate(value)} if field.is_repeated else {"": value}
            for suffix, part in parts.items():
                yield from _arrays(part, f"{prefix}{field.name}{suffix}.")


def _has_elements(array: Any) -> bool:
    return bool(array.raw or array.values or array.integers or array.strings)


def _url_safe(fields: dict[str, Any]) -> dict[str, Any]:
    """Protobuf decodes all Base64 as URL-safe, which Python is ceasing to forgive."""
    if isinstance(fields.get("raw"), str):
        fields["raw"] = fields["raw"].replace("+", "-").replace("/", "_")
    return fields


@dataclass(frozen=True)
class SavedSweep:
    job: Any
    summary: dict[str, Any]

    def plot(self, field: str | None = None, x: str | None = None, **others: Any) -> Axes:
        if others:
            raise InvalidInput(f"{', '.join(others)}: the plot of a sweep takes field and x")
        return draw_sweep(self.summary, self.job, field, x, None)


def load(folder: Path) -> Result | SavedSweep:
    try:
        run = json.loads((folder / "run.json").read_text("utf-8"), object_hook=_url_safe)
    except (OSError, ValueError) as error:
        raise InvalidInput(
            f"{folder} is no folder that graphinfo --output wrote: {error}"
        ) from None
    if run.get("format") != FORMAT:
        raise InvalidInput(
            f"{folder} is in format {run.get('format')}; this package reads {FORMAT}"
        )
    if "job" in run:
        job, summary = (
            ParseDict(run[part], message(kind)(), ignore_unknown_fields=True)
            for part, kind in (("job", "Job"), ("summary", "Table"))
        )
        return SavedSweep(job, columns_of([summary]))
    request, response = (
        ParseDict(run[part], message(run["method"] + part.title())(), ignore_unknown_fields=True)
        for part in ("request", "response")
    )
    for name, array in _arrays(response):
        if not _has_elements(array) and all(array.shape):
            array.dataset_id = name

    def fetch(array: Any) -> NDArray[Any]:
        if not array.dataset_id:
            return from_message(array)
        # An earlier run may have left the other format.
        path = max(folder.glob(f"{array.dataset_id}.[nc][ps][yv]"), key=lambda p: p.stat().st_mtime)
        if path.suffix == ".npy":
            return np.asarray(np.load(path))
        if not array.dtype:
            with path.open(newline="", encoding="utf-8") as file:
                return np.array(list(csv.reader(file))).reshape(tuple(array.shape))
        values = np.loadtxt(path, int if array.dtype > 2 else float, delimiter=",")
        return values.reshape(tuple(array.shape))

    result: Result = from_response(response, fetch)
    result.inputs = {
        name: labels(name, from_message(array))
        if name in ("labels", "graph.edges")
        else Table(from_message(array), list(array.column_names))
        for name, array in _arrays(request)
        if _has_elements(array)
    }
    return result
