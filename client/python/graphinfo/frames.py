"""Results as DataFrames, under the names that their inputs had."""

from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Table
from .errors import InvalidInput


def _index(fields: dict[str, Any], inputs: dict[str, Table], name: str) -> Any:
    if name in _columns_after(fields, "nodes"):
        return pd.Index(fields["nodes"], name="node")
    table = inputs.get("queries") or inputs.get("x")
    if table is None or name == "ranking":
        return None
    if "ranking" in fields:
        return table.columns or None
    return (
        table.index
        if name in ("neighbors", "distances", "scaled_distances")
        and len(fields[name]) == len(table.values)
        else None
    )


def _frame(fields: dict[str, Any], inputs: dict[str, Table], name: str) -> pd.DataFrame:
    values = fields[name]
    if values.ndim > 2:
        raise InvalidInput(f"{name}: has {values.ndim} axes, so it is no table")
    if values.shape == (len(fields.get("classes", ())),) * 2:
        return pd.DataFrame(values, fields["classes"], fields["classes"])
    pairs = {"intervals": ["lower", "upper"], "edges": ["source", "target"]}
    columns = [name] if values.ndim == 1 else [f"{name}_{j}" for j in range(values.shape[1])]
    return pd.DataFrame(
        values, _index(fields, inputs, name), pairs.get(name.split(".")[-1], columns)
    )


def _travel_times(fields: dict[str, Any]) -> pd.DataFrame:
    """A row for each target, or else for each node; with a column for each front."""
    name = "target_times" if "target_times" in fields else "travel_time"
    d = 1 if name == "target_times" else len(fields["spacing"])
    times, columns = fields[name], {}
    if name == "travel_time":
        for j, index in enumerate(np.indices(times.shape[-d:])):
            columns[f"axis_{j}"] = fields["origin"][j] + fields["spacing"][j] * index.ravel()
        columns |= {k: fields[k].ravel() for k in ("density", "nearest_source") if k in fields}
    fronts = {f"_{i}": t for i, t in enumerate(times)} if times.ndim > d else {"": times}
    return pd.DataFrame(columns | {name + suffix: t.ravel() for suffix, t in fronts.items()})


def _columns_after(fields: dict[str, Any], step: str) -> list[str]:
    """The arrays with a row for each element of that one."""
    arrays = [key for key, value in fields.items() if isinstance(value, np.ndarray)]
    others = (
        "degree_profiles",
        "pooled_limit",
        "weights",
        "spectrum",
        "block_counts",
        "edge_probabilities",
        "history",
    )
    later = arrays[arrays.index(step) + 1 :] if step in arrays else []
    return list(takewhile(lambda name: name not in others and "." not in name, later))


def _by_step(fields: dict[str, Any], step: str) -> pd.DataFrame:
    """A row for each depth, size, deformation, motif, covariate or node."""
    columns = {}
    for name in _columns_after(fields, step):
        values = fields[name]
        parts: Any = range(values.shape[-1])
        if name == "probabilities" and "classes" in fields:
            parts = fields["classes"]
        elif step not in ("nodes", "names"):
            parts = ("lower", "upper") if "interval" in name else ("kernel", "positions", "signal")
        if values.ndim == 1:
            columns[name] = values
        else:
            columns |= {f"{name}_{part}": own for part, own in zip(parts, values.T, strict=True)}
    return pd.DataFrame(columns, pd.Index(fields[step], name=step.removesuffix("s")))


def to_frame(fields: dict[str, Any], inputs: dict[str, Table], name: str | None) -> pd.DataFrame:
    arrays = [key for key, value in fields.items() if isinstance(value, np.ndarray)]
    if name is not None:
        if name not in arrays:
            raise InvalidInput(f"{name!r} is not one of the arrays: {', '.join(arrays) or 'none'}")
        return _frame(fields, inputs, name)
    if "travel_time" in fields:
        return _travel_times(fields)
    for step in "depths", "sizes", "deformations", "motifs", "covariates", "nodes", "names":
        if step in arrays:
            return _by_step(fields, step)
    if "graph.edges" in fields:
        return _frame(fields, inputs, "graph.edges")
    if "value" in fields or not arrays:
        return pd.DataFrame([{key: v for key, v in fields.items() if np.isscalar(v)}])
    rows = len(fields[arrays[0]])
    aligned = [key for key in arrays if len(fields[key]) == rows and key != "ranking"]
    frame = pd.concat([_frame(fields, inputs, key) for key in aligned], axis=1)
    return frame.iloc[fields["ranking"]] if "ranking" in fields else frame
